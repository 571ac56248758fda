import { isTree, valueAt } from '../../base/tree.js';
import { ignoring } from '../../kube/errors.js';
import { groupOf } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import type { EntryOf } from '../journal.js';
import type { UndoContext } from './context.js';

/** A status with one of these reports on a controller's work. The controller writes it again, and an old one would mislead. */
const SIGNS_OF_A_REPORT = ['conditions', 'observedGeneration', 'phase'];

/**
 * Creating an object empties its status. Some custom resources keep a record there, such as the number of their last
 * build, which nobody would write again. This puts such a status back, and returns the object as it is then.
 */
export async function restoreStatus(
  { client, options }: UndoContext,
  { ref, copy }: EntryOf<'recreate'>,
  created: KubeObject,
): Promise<KubeObject> {
  const group = groupOf(ref.resource.apiVersion);
  const status = valueAt(copy, ['status']);
  const isRecord = isTree(status) && !SIGNS_OF_A_REPORT.some((key) => key in status);
  const isCustom = group.includes('.') && !group.endsWith('.k8s.io');
  if (!isCustom || !isRecord || valueAt(created, ['status']) !== undefined) return created;
  // A conflict says that a controller is at work on the object, so its status is in good hands.
  const patch = { metadata: { resourceVersion: created.metadata.resourceVersion }, status };
  const reply = await client.patch(ref, patch, { ...options, subresource: 'status' }).catch(ignoring(404, 409));
  return reply ?? created;
}
