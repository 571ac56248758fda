import type { Allowances } from '../history/entries.js';
import { isBadCondition, statusRefsOf } from '../openshift/conditions.js';
import type { ClusterIdentity } from '../openshift/identify.js';
import { leavingOut, type LeftOutCondition } from '../openshift/left-out-conditions.js';
import type { Operator } from '../openshift/operators/operator.js';
import {
  degradedConditions,
  judgedConditions,
  unhealthyConditions,
  type WithConditions,
} from '../openshift/resources.js';
import type { Condition } from '../kube/types.js';
import type { ClusterState } from '../openshift/state.js';

/** The ids of the conditions that a scenario is not judged by: those that the lab has found bad, and those that a sweep has. */
export function conditionsToLeaveOut(
  { lab, leftOutConditions = [] }: ClusterIdentity,
  { findings = [] }: Allowances,
): string[] {
  return lab ? [...leftOutConditions.map(({ id }) => id), ...findings.filter((id) => id.startsWith('condition '))] : [];
}

/**
 * The conditions that keep an operator from being settled, and any other that has turned bad since the lab settled, such as
 * `CanaryChecksSucceeding=False`. One that was False all along, such as `DNSManaged`, only describes the cluster.
 */
function troubleIn(object: WithConditions, settledAt: number): Condition[] {
  const others = judgedConditions(object).filter((condition) =>
    condition.type === 'Progressing'
      ? condition.status === 'True'
      : isBadCondition(condition) && Date.parse(condition.lastTransitionTime ?? '') > settledAt,
  );
  return [...new Set([...degradedConditions(object), ...unhealthyConditions(object), ...others])];
}

/** The conditions of a lab's real operators that are bad now, and not yet left out. */
export function badConditionsIn(
  state: ClusterState,
  { realOperators = [], settledAt = '' }: ClusterIdentity,
  operators: Operator[],
): LeftOutCondition[] {
  return operators
    .filter(({ name }) => realOperators.includes(name))
    .flatMap((operator) =>
      statusRefsOf(operator)
        .flatMap((ref) => state.get(ref) ?? [])
        .flatMap((object) =>
          troubleIn(object, Date.parse(settledAt)).flatMap((condition) => leavingOut(object, condition, operator.name)),
        ),
    );
}
