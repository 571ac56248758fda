import { hasStatus } from '../../kube/errors.js';
import { describeRef, pathOf } from '../../kube/resources.js';
import type { Action } from '../action.js';
import { backupsOf, isOurs, read, type WriteContext } from '../backups.js';
import type { Undo } from '../journal.js';
import type { FaultKind } from '../kind.js';
import { commandFor } from '../oc.js';
import { toPerform } from '../permissions.js';
import { Vanished } from '../receipt.js';
import { recreate } from '../remedies/recreate.js';
import { refill } from '../remedies/refill.js';
import { finishRotation } from '../remedies/rotation.js';
import { startsKeyRotation } from '../remedy.js';
import { whatStays } from '../side-effects.js';

type Deletion = Action & { verb: 'delete' };

/** Returns the server's reply, unless that was lost. */
async function send(fault: Deletion, uid: string, { client, options }: WriteContext): Promise<object | undefined> {
  const { ref } = fault;
  // Without a policy the server would orphan a Job's pods, which `oc delete` does not.
  const propagationPolicy = fault.options?.propagationPolicy ?? 'Background';
  const deleteOptions = { ...fault.options, propagationPolicy, preconditions: { uid } };
  const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: ref.name }, deleteOptions };
  try {
    if (!fault.evicts) return await client.json<object>('DELETE', pathOf(ref), deleteOptions, options);
    // A disruption budget answers 429, which is for the caller to wait out.
    return await client.json<object>('POST', `${pathOf(ref)}/eviction`, eviction, { ...options, retryFor: 0 });
  } catch (error) {
    if (!hasStatus(error, 404, 409)) throw error;
    // After a lost reply, these mean that our first attempt landed.
    if (!error.afterLostReply) throw new Vanished(ref);
    return undefined;
  }
}

export const deletion: FaultKind<Deletion> = {
  describe: (fault, { scrubber }) => ({
    title: `${fault.evicts ? 'Evict' : 'Delete'} ${describeRef(fault.ref)}`,
    command: commandFor(fault, scrubber),
  }),

  permissions: async (fault, current, guard) => toPerform(fault, await guard.admit(fault, current)),

  async prepare(fault, context) {
    const { ref } = fault;
    const current = await read(context, ref);
    if (!current) throw new Vanished(ref);
    const { uid = '', deletionTimestamp } = current.metadata;
    const isOwn = isOurs(context, ref, current);
    const remedy = isOwn ? 'none' : await context.guard.admit(fault, current);
    const rotation: Undo[] = startsKeyRotation(ref) ? [{ ref, remedy: 'rotation', uid }] : [];
    const { backups = [], losses = [] } = remedy === 'none' ? {} : await backupsOf(context, ref, current);
    return {
      entries: [...rotation, ...backups],
      lasting: isOwn ? [] : [...losses, ...(await whatStays(context.client, fault, current, undefined))],
      async apply() {
        context.patches.forget(ref);
        const reply = await send(fault, uid, context);
        return { receipt: { ref, uid, changed: deletionTimestamp === undefined, before: current, reply } };
      },
    };
  },

  remedies: { recreate, token: refill, rotation: finishRotation },
};
