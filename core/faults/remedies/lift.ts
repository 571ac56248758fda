import { describeRef, type Ref } from '../../kube/resources.js';
import { revisionOfCopy } from '../../openshift/names.js';
import { HOLD_FINALIZER, isHeld } from '../hold.js';
import type { EntryOf } from '../journal.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';
import { awaitDeletion, deleteObject, dropFinalizers } from './deletion.js';

/** An operator that makes its replacement from the held object copies our finalizer too, so that one goes as well. */
const MOST_HELD_OBJECTS = 5;

/** An operator could never prune a copy that has inherited our finalizer. */
async function releaseCopies(context: UndoContext, { resource, namespace, name: held }: Ref): Promise<void> {
  const { items } = await context.client.list({ resource, namespace }, { signal: context.options.signal });

  for (const {
    metadata: { name, uid = '' },
  } of items.filter((each) => isHeld(each) && revisionOfCopy(each.metadata.name, held)))
    await dropFinalizers(context, { resource, namespace, name }, uid, (each) => each === HOLD_FINALIZER);
}

/** Lifts a hold. An immutable object cannot be made mutable, so it is deleted. */
export async function lift(context: UndoContext, { ref, uid }: EntryOf<'hold'>): Promise<Undone | undefined> {
  let undone: Undone | undefined;
  for (let lifted = 0; lifted <= MOST_HELD_OBJECTS; lifted++) {
    const current = await readCurrent(context, ref);
    if (!current || !(isHeld(current) || (current.metadata.uid === uid && current.immutable))) {
      await releaseCopies(context, ref);
      return undone;
    }
    const heldUid = current.metadata.uid ?? '';
    await deleteObject(context, ref, current);
    await dropFinalizers(context, ref, heldUid, (each) => each === HOLD_FINALIZER);
    await awaitDeletion(context, ref, heldUid);
    const receipt = { ref, uid: heldUid, changed: true };
    undone = { outcome: 'reset', note: `Lifted the hold on ${describeRef(ref)}`, receipt };
  }
  throw new Error(`it keeps coming back with the finalizer ${HOLD_FINALIZER}`);
}
