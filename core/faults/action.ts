import type { Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';

export interface DeleteOptions {
  /** How long a pod gets to shut down, as in `oc delete --grace-period`. */
  gracePeriodSeconds?: number | undefined;
  /** What becomes of the object's dependents: `'Background'`, `'Foreground'` or `'Orphan'`. */
  propagationPolicy?: string | undefined;
}

/** One write to a cluster. */
export type Action = {
  ref: Ref;
  /** The scenario knows that this has no undo. */
  irreversible?: boolean | undefined;
} & (
  | {
      verb: 'delete';
      options?: DeleteOptions | undefined;
      /** Deletes a pod only if its disruption budget allows that. */
      evicts?: boolean | undefined;
    }
  | {
      verb: 'patch';
      patch: object;
      subresource?: 'status' | undefined;
      /** Also makes the Secret or ConfigMap immutable and gives it our finalizer, so that nobody can repair it. */
      hold?: boolean | undefined;
    }
  | { verb: 'create'; object: KubeObject }
);

export type PatchAction = Action & { verb: 'patch' };

/** Whether a fault is a write to one object, which the history can show and a saved spec can repeat. */
export function isAction(fault: { verb: string }): fault is Action {
  return ['create', 'patch', 'delete'].includes(fault.verb);
}
