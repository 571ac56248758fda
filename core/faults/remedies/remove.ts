import { describeRef } from '../../kube/resources.js';
import { CREATED_BY, type EntryOf } from '../journal.js';
import { commandFor } from '../oc.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';
import { deleteObject, dropFinalizers } from './deletion.js';

export async function remove(context: UndoContext, entry: EntryOf<'remove'>): Promise<Undone | undefined> {
  const { ref, run, finalizers = [] } = entry;
  const current = await readCurrent(context, ref);
  if (!current) return undefined;
  const { uid = '', annotations } = current.metadata;
  if (uid !== entry.uid && annotations?.[CREATED_BY] !== run) return undefined;
  await deleteObject(context, ref, current);
  if (finalizers.length > 0) await dropFinalizers(context, ref, uid, (each) => finalizers.includes(each));
  return {
    outcome: 'reset',
    note: `Removed ${describeRef(ref)}`,
    command: commandFor({ verb: 'delete', ref }, context.scrubber),
    receipt: { ref, uid, changed: true },
  };
}
