import type { Ref, Scope } from '../core/kube/resources.js';
import type { KubeObject } from '../core/kube/types.js';
import type { Duration } from '../core/openshift/deadlines.js';
import type { Operator } from '../core/openshift/operators/operator.js';
import type { ClusterState } from '../core/openshift/state.js';
import type { Driver } from '../core/engine/driver.js';

/** The method by which a handle gives `expect()` its assertions. */
export const EXPECTATIONS: unique symbol = Symbol.for('ocp-recovery.expectations');

export interface Subject<Expectations> {
  [EXPECTATIONS](): Expectations;
}

/** An object or a collection, once the server has said what it calls their kind. */
export interface Watched<Value> {
  /** "Secret some-namespace/some-name" */
  subject: string;
  scope: Scope;
  /** Absent for a collection. */
  only?: Ref;
  valueIn(state: ClusterState): Value | undefined;
  includes: (object: KubeObject) => boolean;
}

/** `this` in an assertion on an object or a collection. */
export interface OnValue<Value> {
  readonly driver: Driver;
  watched(): Promise<Watched<Value>>;
}

/** `this` in an assertion on an object. */
export interface OnObject<T extends KubeObject = KubeObject> extends OnValue<T> {
  watched(): Promise<Watched<T> & { only: Ref<T> }>;
}

/** `this` in an assertion on an operator. */
export interface OnOperator {
  readonly driver: Driver;
  readonly operator: Operator;
}

/** `this` in a verb, and in an assertion on the cluster. */
export interface OnCluster {
  readonly driver: Driver;
}

export interface Within {
  /** How long the cluster gets. The time stands still while the API is down or the operator is changing leader. */
  within?: Duration;
}

export interface Throughout {
  /** How long to keep watching, once `during` has finished. The default is `'quiet'`. */
  for?: Duration;
  /** A function whose steps are taken while the assertion is already watching. */
  during?: () => Promise<unknown>;
}
