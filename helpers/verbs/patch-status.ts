import type { KubeObject } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { JsonPatch, MergePatch } from './patch.js';

/** As `patch`, but of the status subresource, which a plain patch cannot change. */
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
