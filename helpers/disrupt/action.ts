import type { Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';

/** One write to a cluster. */
export type Action = {
  ref: Ref;
  /** The scenario knows that this has no undo. */
  irreversible?: boolean | undefined;
} & (
  | { verb: 'delete' }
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
