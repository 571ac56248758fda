import type { Ref } from '../kube/resources.js';
import type { Condition } from '../kube/types.js';
import type { Operator } from './operators/operator.js';
import { clusterOperators, clusterVersion, judgedConditions, type WithConditions } from './resources.js';
import { type ClusterState } from './state.js';

/** Whether the condition tells of work, and is neither good nor bad. */
export function isProgress({ type }: Condition): boolean {
  return /(Progressing|RollingOut|Updating|Upgrading)$|^(Reconciling|EvaluationConditionsDetected|ImplicitlyEnabledCapabilities)$/.test(
    type,
  );
}

/** Most conditions name what is good, and are bad when False. The others name the trouble. */
export function isBadCondition(condition: Condition): boolean {
  if (isProgress(condition) || condition.isLeftOut) return false;
  return (
    condition.status ===
    (/(Degraded|Failing|Failed|Failure|Error|Invalid|Stalled)$/.test(condition.type) ? 'True' : 'False')
  );
}

/** The objects in which an operator reports. */
export function statusRefsOf({ name, config, source }: Operator): Ref<WithConditions>[] {
  return [
    source === 'ClusterVersion' ? clusterVersion : { resource: clusterOperators, name },
    ...(config ? [config] : []),
  ];
}

/** The conditions by which an operator says that it has failed. */
export function degradedConditionsOf(state: ClusterState, operator: Operator): Condition[] {
  return statusRefsOf(operator)
    .flatMap((ref) => judgedConditions(state.get(ref)))
    .filter(({ type, status }) => status === 'True' && /(Degraded|^Failing)$/.test(type));
}
