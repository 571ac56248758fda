import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../base/tree.js';
import { describeRef } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { boundPatch, changedContent, type Field, patched, reverted, withManagersHeeded } from '../fields.js';
import type { EntryOf } from '../journal.js';
import { commandForChange } from '../oc.js';
import { receiptFor } from '../receipt.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';
import { restoreManagers } from './managers.js';
import { currentOwners } from './owners.js';

/** A successor may have inherited a value of ours. That it lacks one says nothing of us. */
function inherited(fields: Field[], successor: KubeObject): Field[] {
  return fields.filter(({ path, wrote }) => {
    const value = valueAt(successor, path) ?? '';
    return value !== '' && wrote.some((each) => isDeepStrictEqual(each, value));
  });
}

export async function revert(context: UndoContext, entry: EntryOf<'revert'>): Promise<Undone | undefined> {
  const { client, options, scrubber } = context;
  const { ref, uid, subresource } = entry;
  const current = await readCurrent(context, ref);
  if (!current) return undefined;
  const fields = current.metadata.uid === uid ? withManagersHeeded(entry, current) : inherited(entry.fields, current);
  const { object: original, kept } = reverted(current, fields);
  const { ownerReferences = [] } = original.metadata;
  const object = isDeepStrictEqual(ownerReferences, current.metadata.ownerReferences ?? [])
    ? original
    : patched(original, { metadata: { ownerReferences: await currentOwners(context, ref, ownerReferences) } });
  const changes = changedContent(current, object);
  const left = `${kept.join(', ')} of ${describeRef(ref)} alone, since someone else has changed it`;
  if (changes.length === 0) {
    await restoreManagers(context, entry, current);
    return kept.length > 0 ? { outcome: 'left', note: `Left ${left}` } : undefined;
  }

  context.announce?.('patch', ref);
  const reply = await client.patch(ref, boundPatch(current, object), { ...options, subresource });
  const stuck = changes.filter(({ path, before }) => isDeepStrictEqual(valueAt(reply, path), before));
  if (stuck.length > 0)
    throw new Error(`the server kept our value of ${stuck.map(({ path }) => path.join('.')).join(', ')}`);
  return {
    outcome: kept.length > 0 ? 'left' : 'reset',
    note: `Set ${describeRef(ref)} back as it was${kept.length > 0 ? `, but left ${left}` : ''}`,
    paths: changes.map(({ path }) => path.join('.')),
    command: commandForChange(ref, current, object, scrubber, subresource),
    receipt: receiptFor(ref, await restoreManagers(context, entry, reply)),
  };
}
