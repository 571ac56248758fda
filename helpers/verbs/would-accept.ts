import type { KubeObject } from '../../core/kube/types.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { MergePatch } from './patch.js';

/** Whether the server would store every field of this patch. It is asked by a dry run. */
export async function wouldAccept<T extends KubeObject>(
  this: OnCluster,
  object: ObjectHandle<T>,
  patch: NoInfer<MergePatch<T>>,
): Promise<boolean> {
  return this.driver.accepts(await object.ref(), patch);
}
