import type { ConfigMap, Secret } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { MergePatch } from './patch.js';

/** Patches a Secret or ConfigMap so that nobody can repair or replace it, until `undo` or the end of the scenario. */
export function hold<T extends Secret | ConfigMap>(
  this: OnCluster,
  object: ObjectHandle<T>,
  patch: NoInfer<MergePatch<T>>,
  options: ActionOptions = {},
): Promise<void> {
  const { irreversible } = options;
  return this.driver.act(
    async () => ({ verb: 'patch', hold: true, ref: await object.ref(), patch, irreversible }),
    options,
  );
}
