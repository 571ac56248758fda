import type { Condition } from '../kube/types.js';
import type { Operator } from './operators/operator.js';
import { clusterOperators, clusterVersion, conditionOf, degradedConditions } from './resources.js';
import { configIn, type ClusterState } from './state.js';

/** The conditions by which an operator says that something is wrong. */
export function complaintsOf(state: ClusterState, operator: Operator): Condition[] {
  const summary = state.get({ resource: clusterOperators, name: operator.name });
  const failing = operator.source === 'ClusterVersion' ? conditionOf(state.get(clusterVersion), 'Failing') : undefined;
  return [
    ...degradedConditions(configIn(state, operator)),
    ...degradedConditions(summary),
    ...(failing?.status === 'True' ? [failing] : []),
  ];
}

/** It tells of work, and is neither good nor bad. */
export function isProgress({ type }: Condition): boolean {
  return /Progressing$|^(Reconciling|EvaluationConditionsDetected|ImplicitlyEnabledCapabilities)$/.test(type);
}

/** Most conditions name what is good, and are bad when False. The others name the trouble. */
export function isBadCondition(condition: Condition): boolean {
  if (isProgress(condition)) return false;
  return (
    condition.status ===
    (/(Degraded|Failing|Failed|Failure|Error|Invalid|Stalled)$/.test(condition.type) ? 'True' : 'False')
  );
}
