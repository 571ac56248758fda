import type { KubeObject } from '../../core/kube/types.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { MergePatch } from './patch.js';

/**
 * Returns whether the API server would store every field of this merge patch. It asks by a dry run, so nothing changes.
 *
 * @example
 * const hasAesGcm = await disrupt.wouldAccept(cluster.apiServerConfig, { spec: { encryption: { type: 'aesgcm' } } });
 * cluster.notApplicableIf(!hasAesGcm, 'This release has no aesgcm.');
 */
export async function wouldAccept<T extends KubeObject>(
  this: OnCluster,
  object: ObjectHandle<T>,
  patch: NoInfer<MergePatch<T>>,
): Promise<boolean> {
  return this.driver.accepts(await object.ref(), patch);
}
