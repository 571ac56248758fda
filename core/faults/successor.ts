import { isDeepStrictEqual } from 'node:util';
import { valueAt, withValueAt } from '../base/tree.js';
import { dataOf } from '../kube/data.js';
import { validKeyMaterial } from '../kube/key-material.js';
import { isKubernetes, managersOf } from '../kube/managed-fields.js';
import type { KubeObject } from '../kube/types.js';
import { LEADER_ANNOTATION } from '../openshift/leader-record.js';
import { changedFields } from './fields.js';
import type { EntryOf } from './journal.js';
import { isSameItem } from './lists.js';

/** Objects of these kinds say who is at work where, so any successor is as good as the original. */
const MADE_ANEW = ['Pod', 'Lease'];

/** What a backup holds that can be written to an object that exists. */
function writableContent(object: KubeObject): object {
  const { metadata, status: _status, ...content } = object as KubeObject & { status?: unknown };
  return { ...content, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
}

/**
 * `successor`, with whatever it lacks of the backup. A value that differs stays the successor's, unless whoever had set
 * the old one has not written the successor: an administrator's setting is not the operator's to take back.
 */
export function completed<T extends KubeObject>(successor: T, { copy, managers }: EntryOf<'recreate'>): T {
  const isLock = LEADER_ANNOTATION in (copy.metadata.annotations ?? {});
  if (MADE_ANEW.includes(copy.kind ?? '') || isLock) return successor;

  const writers = successor.metadata.managedFields?.map(({ manager }) => manager) ?? [];
  const renewed = validKeyMaterial(copy, successor, Date.now());
  const isRenewed = renewed.some((key) => dataOf(copy)[key] !== dataOf(successor)[key]);
  let result = successor;
  for (const { path, before, after } of changedFields(writableContent(copy), writableContent(successor))) {
    const owners = managersOf(managers, path);
    if (before === undefined || (owners.length > 0 && owners.every((each) => isKubernetes(each)))) continue;
    const absentOwners = owners.filter((each) => !writers.includes(each));
    if (after === undefined || after === '') result = withValueAt(result, path, before);
    else if (absentOwners.length === 0 || isRenewed) continue;
    else if (!Array.isArray(before) || !Array.isArray(after)) result = withValueAt(result, path, before);
    else result = withValueAt(result, path, withMissingItems(after, before));
  }

  // Half of the old pair is of no use beside half of a new one.
  const pair = validKeyMaterial(copy, copy, Date.now());
  const isMixed = validKeyMaterial(copy, result, Date.now()).length < pair.length;
  if (!isMixed || isDeepStrictEqual(dataOf(result), dataOf(successor))) return result;
  return pair.reduce((each, key) => withValueAt(each, ['data', key], valueAt(copy, ['data', key])), result);
}

function withMissingItems(present: unknown[], original: unknown[]): unknown[] {
  return [...present, ...original.filter((item) => !present.some((each) => isSameItem(item, each)))];
}
