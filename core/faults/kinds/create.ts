import { hasStatus, ApiError } from '../../kube/errors.js';
import { describeRef } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import type { Action } from '../action.js';
import { adoptedBy } from '../adoption.js';
import { isOurs, type WriteContext } from '../backups.js';
import { patched } from '../fields.js';
import { runsHostPod } from '../host-access.js';
import { CREATED_BY, isCreationOf, type EntryOf } from '../journal.js';
import type { FaultKind } from '../kind.js';
import { commandFor } from '../oc.js';
import { toPerform } from '../permissions.js';
import { receiptFor } from '../receipt.js';
import { readCurrent, type UndoContext, type Undone } from '../remedies/context.js';
import { deleteObject, dropFinalizers } from '../remedies/deletion.js';
import { NoUndo } from '../remedy.js';
import { whatStays } from '../side-effects.js';

type Creation = Action & { verb: 'create' };

async function remove(context: UndoContext, entry: EntryOf<'remove'>): Promise<Undone | undefined> {
  const { ref, finalizers = [] } = entry;
  const current = await readCurrent(context, ref);
  if (!current || !isCreationOf(entry, current)) return undefined;
  const { uid = '' } = current.metadata;
  await deleteObject(context, ref, current);
  if (finalizers.length > 0) await dropFinalizers(context, ref, uid, (each) => finalizers.includes(each));
  return {
    outcome: 'reset',
    note: `Removed ${describeRef(ref)}`,
    command: commandFor({ verb: 'delete', ref }, context.scrubber),
    receipt: { ref, uid, changed: true },
    removedUid: uid,
  };
}

/** Undo deletes the new object, and with it whatever its controller has taken over. */
async function refuseAdoption(fault: Creation, created: KubeObject, context: WriteContext): Promise<void> {
  for (const { ref, object } of await adoptedBy(context.client, fault.ref, created)) {
    if (isOurs(context, ref, object) || context.journal.find(ref, 'recreate', object.metadata.uid)) continue;
    throw new NoUndo(fault, `it may take over ${describeRef(ref)}, which would be lost when it is removed`);
  }
}

export const creation: FaultKind<Creation> = {
  describe: (fault, redactor) => ({
    title: `Create ${describeRef(fault.ref)}`,
    command: commandFor(redactor.scrubAction(fault), redactor.scrubber),
  }),

  permissions: async (fault, current, guard) => toPerform(fault, await guard.admit(fault, current)),

  needsExec: ({ object }) => runsHostPod(object),

  async prepare(fault, context) {
    const { client, options, guard, journal, run, clientWrite } = context;
    const { ref, object } = fault;
    const isUndone = (await guard.admit(fault, undefined)) === 'remove';
    const known = journal.find(ref, 'remove');
    const finalizers = [...new Set([...(known?.finalizers ?? []), ...(object.metadata.finalizers ?? [])])];
    const removal = { ref, remedy: 'remove', run, uid: known?.uid, finalizers } as const;
    // A client's object goes as it is, without our mark. Until its UID is known, its time and manager identify it.
    const foreseen = await clientWrite?.foresee(undefined);
    if (isUndone) await refuseAdoption(fault, foreseen ?? object, context);
    const sent = clientWrite && { manager: clientWrite.manager, at: foreseen?.metadata.creationTimestamp ?? '' };

    function send(): Promise<KubeObject> {
      if (clientWrite) return clientWrite.send(undefined, options);
      const marked = patched(object, { metadata: { annotations: { [CREATED_BY]: run } } });
      return client.create(ref.resource, marked, options);
    }

    async function recover(error: unknown): Promise<KubeObject> {
      const existing = hasStatus(error, 409) && error.afterLostReply ? await client.get(ref) : undefined;
      if (existing && isCreationOf({ run, sent }, existing)) return existing;
      // The server has said no, so an object of that name is someone else's.
      if (isUndone && error instanceof ApiError && !error.afterLostReply) await journal.record(removal);
      throw error;
    }

    return {
      entries: isUndone ? [{ ...removal, sent }] : [],
      lasting: await whatStays(client, fault, undefined, object),
      async apply() {
        const created = await send().catch(recover);
        return {
          receipt: { ...receiptFor(ref, created), reply: created },
          // Whoever replaces the annotations takes our mark away.
          entries: isUndone ? [{ ...removal, uid: created.metadata.uid }] : [],
        };
      },
    };
  },

  remedies: { remove },
};
