import type { KubeObject } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { MergePatch } from './patch.js';

/** The handle gives the kind, namespace and name. */
export function create<T extends KubeObject>(
  this: OnCluster,
  object: ObjectHandle<T>,
  content: NoInfer<MergePatch<T>>,
  options: ActionOptions = {},
): Promise<void> {
  return this.driver.act(async () => {
    const ref = await object.ref();
    const metadata = { ...(content as Partial<KubeObject>).metadata, name: ref.name, namespace: ref.namespace };
    return { verb: 'create', ref, object: { ...(content as object), metadata }, irreversible: options.irreversible };
  }, options);
}
