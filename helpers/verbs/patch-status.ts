import type { KubeObject } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { JsonPatch, MergePatch } from './patch.js';

/**
 * Patches an object's `status` subresource, which `disrupt.patch` cannot change. It takes the same two forms of patch.
 *
 * @example
 * await disrupt.patchStatus(cluster.operator('dns').clusterOperator, { status: { conditions: [] } });
 */
export function patchStatus<T extends KubeObject>(
  this: OnCluster,
  object: ObjectHandle<T>,
  patch: NoInfer<MergePatch<T>> | JsonPatch,
  options: ActionOptions = {},
): Promise<void> {
  const { irreversible } = options;
  return this.driver.act(
    async () => ({ verb: 'patch', subresource: 'status', ref: await object.ref(), patch, irreversible }),
    options,
  );
}
