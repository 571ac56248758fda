import type { Ref, Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Operator } from './operators/operator.js';
import type { OperatorConfig } from './resources.js';

/** What is known of a cluster at one moment. */
export interface ClusterState {
  get<T extends KubeObject>(ref: Ref<T>): T | undefined;
  list<T extends KubeObject>(scope: Scope<T>): T[];
}

/** Whether something holds of a cluster, and what was seen either way. */
export interface Observation {
  holds: boolean;
  seen: string;
  /** A quiet period starts again whenever this changes. */
  mark?: string;
}

/** An operator's configuration resource, if it has one. */
export function configIn(state: ClusterState, { config }: Operator): OperatorConfig | undefined {
  return config && state.get(config);
}
