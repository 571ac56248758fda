import type { Condition } from '../../core/kube/types.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import {
  unhealthyConditions,
  clusterOperators,
  conditionOf,
  degradedConditions,
  describeCondition,
} from '../../core/openshift/resources.js';
import { configIn, type ClusterState } from '../../core/openshift/state.js';
import type { OnOperator, Within } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { describePattern, matches, type Pattern } from './pattern.js';
import { waitForOperator } from './wait-for-operator.js';

export interface DegradedOptions extends Within {
  /** What its reason or its message must say. */
  because?: Pattern;
  /** A condition of its configuration resource, in place of its ClusterOperator's, which may lag by minutes. */
  condition?: string;
  /** It may be unavailable meanwhile, too. */
  mayBeUnavailable?: boolean;
}

function degradedIn(state: ClusterState, operator: Operator, type: string | undefined): Condition[] {
  const summary = state.get({ resource: clusterOperators, name: operator.name });
  if (summary && !type)
    return [conditionOf(summary, 'Degraded') ?? []].flat().filter(({ status }) => status === 'True');
  return degradedConditions(configIn(state, operator)).filter((each) => !type || each.type === type);
}

/** It says that something is wrong. It may stay Degraded until `toClearDegraded`, which must follow. */
export function toTurnDegraded(
  this: OnOperator,
  { because, condition, mayBeUnavailable, within = 'turnDegraded' }: DegradedOptions = {},
): Promise<void> {
  const { driver, operator } = this;
  if (!operator.config && (condition || operator.source !== 'ClusterOperator'))
    throw notDiscovered(operator, 'configuration resource');
  driver.expectSymptoms(operator, mayBeUnavailable ? ['Degraded', 'unavailable'] : ['Degraded']);
  const expected = `to turn ${condition ?? 'Degraded'}${because ? `, saying ${describePattern(because)}` : ''}`;
  return waitForOperator(this, expected, { within }, ({ now }) => {
    const all = degradedIn(now, operator, condition);
    const wanted = all.find(({ reason = '', message = '' }) => matches(`${reason}: ${message}`, because));
    const seen = wanted ?? all[0];
    return { holds: wanted !== undefined, seen: seen ? `it is ${describeCondition(seen)}` : 'it is not Degraded' };
  });
}

/** Nothing of it is Degraded or unavailable any more, and from then on nothing may be. */
export async function toClearDegraded(this: OnOperator, { within = 'turnDegraded' }: Within = {}): Promise<void> {
  const { driver, operator } = this;
  const doubt = () =>
    driver.state.expected(operator).length > 0
      ? undefined
      : 'Nothing was there to clear: no toTurnDegraded() came before it.';
  await waitForOperator(this, 'to be Degraded no more', { within, doubt }, ({ now }) => {
    const summary = now.get({ resource: clusterOperators, name: operator.name });
    const [left] = [...(summary ? unhealthyConditions(summary) : []), ...degradedConditions(configIn(now, operator))];
    if (!summary && !configIn(now, operator)) return { holds: false, seen: 'its status has gone' };
    return { holds: !left, seen: left ? `it is ${describeCondition(left)}` : 'it is healthy' };
  });
  driver.expectSymptoms(operator, []);
}
