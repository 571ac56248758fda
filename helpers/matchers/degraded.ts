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
  /** A text or regular expression that the condition's reason or message must contain. */
  because?: Pattern;
  /** A condition type of the operator's `config` resource to wait for, since the ClusterOperator may lag by minutes. */
  condition?: string;
  /** Lets the operator be unavailable for as long as it may be Degraded. */
  mayBeUnavailable?: boolean;
}

function degradedIn(state: ClusterState, operator: Operator, type: string | undefined): Condition[] {
  const summary = state.get({ resource: clusterOperators, name: operator.name });
  if (summary && !type)
    return [conditionOf(summary, 'Degraded') ?? []].flat().filter(({ status }) => status === 'True');
  return degradedConditions(configIn(state, operator)).filter((each) => !type || each.type === type);
}

/**
 * Waits until the operator reports `Degraded=True`. Make this the first assertion after the writes, since it is what
 * excuses the condition from the checks. Follow it with `toClearDegraded()` or `toGoQuiet()`.
 *
 * @example
 * const monitoring = cluster.operator('monitoring');
 * const config = monitoring.configMap('cluster-monitoring-config');
 * await disrupt.create(config, { data: { 'config.yaml': 'prometheusK8s: [' } });
 * await expect(monitoring).toTurnDegraded({ because: /config/i });
 * await disrupt.undo(config);
 * await expect(monitoring).toClearDegraded();
 */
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

/**
 * Waits until the operator is neither Degraded nor unavailable, after `toTurnDegraded()`. From then on, the checks
 * excuse neither.
 *
 * @example
 * await expect(cluster.operator('monitoring')).toClearDegraded();
 */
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
