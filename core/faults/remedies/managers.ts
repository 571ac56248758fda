import { isDeepStrictEqual } from 'node:util';
import { hasStatus } from '../../kube/errors.js';
import { handedBack } from '../../kube/managed-fields.js';
import type { KubeObject } from '../../kube/types.js';
import type { JournalEntry } from '../journal.js';
import { readCurrent, type UndoContext } from './context.js';

/**
 * A write makes us the manager of what it sets. Left so, a field would no longer count as its operator's, neither for
 * server-side apply nor for the next sweep. Returns the object as it is then.
 */
export async function restoreManagers(
  context: UndoContext,
  entry: JournalEntry,
  object: KubeObject,
): Promise<KubeObject> {
  const { ref, managers, writers } = entry;
  const { managedFields = [], resourceVersion } = object.metadata;
  const restored = handedBack(managedFields, managers ?? [], writers);
  if (!(managers ?? writers) || isDeepStrictEqual(restored, managedFields)) return object;
  // The server ignores an empty list, and takes a list of one empty entry to mean none.
  const patch = { metadata: { resourceVersion, managedFields: restored.length > 0 ? restored : [{}] } };
  try {
    return await context.client.patch(ref, patch, context.options);
  } catch (error) {
    if (hasStatus(error, 404)) return object;
    const now = hasStatus(error, 409) ? await readCurrent(context, ref) : undefined;
    if (!now || now.metadata.resourceVersion === resourceVersion) throw error;
    return now.metadata.uid === object.metadata.uid ? restoreManagers(context, entry, now) : object;
  }
}
