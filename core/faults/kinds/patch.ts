import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/errors.js';
import { valueAt } from '../../base/tree.js';
import { learnSecret } from '../../history/redact.js';
import { ApiError, hasStatus } from '../../kube/errors.js';
import { describeRef, secrets } from '../../kube/resources.js';
import type { KubeObject, Secret } from '../../kube/types.js';
import type { PatchAction } from '../action.js';
import { backupsOf, isOurs, read, type WriteContext } from '../backups.js';
import { withPrecondition, type Precondition } from '../client-write.js';
import { shellOf } from '../copy.js';
import { changedContent, patched, withChanges, withManagersHeeded, type FieldChange } from '../fields.js';
import { refuseHarm } from '../harm.js';
import { withHold } from '../hold.js';
import { runsHostPod } from '../host-access.js';
import type { Undo } from '../journal.js';
import { Overtaken, type FaultKind, type Prepared } from '../kind.js';
import { commandFor } from '../oc.js';
import { toPerform } from '../permissions.js';
import { receiptFor, Vanished } from '../receipt.js';
import { lift } from '../remedies/lift.js';
import { revert } from '../remedies/revert.js';
import { startsKeyRotation } from '../remedy.js';
import { whatStays } from '../side-effects.js';

function send(fault: PatchAction, precondition: Precondition, context: WriteContext): Promise<KubeObject> {
  const { client, options, clientWrite } = context;
  const { ref, patch, subresource } = fault;
  if (clientWrite) return clientWrite.send(precondition, options);
  return client.patch(ref, withPrecondition(patch, precondition), { ...options, subresource });
}

function asOvertaken(error: unknown): never {
  throw hasStatus(error, 404, 409) ? new Overtaken(error) : error;
}

/** What the server would make of `current`, with its defaults and whatever its webhooks add. */
async function foresee(fault: PatchAction, current: KubeObject, context: WriteContext): Promise<Secret> {
  const { options, clientWrite } = context;
  const { resourceVersion } = current.metadata;
  if (!clientWrite) {
    const dryRun = { ...context, options: { ...options, query: { dryRun: 'All' } } };
    return send(fault, { field: 'resourceVersion', value: resourceVersion }, dryRun).catch(asOvertaken);
  }
  const foreseen = await clientWrite.foresee(current);
  if (foreseen.metadata.resourceVersion === resourceVersion) return foreseen;
  throw new Overtaken(new ApiError(409, `${describeRef(fault.ref)} keeps being changed by someone else`));
}

function revertEntry(fault: PatchAction, current: KubeObject, changes: FieldChange[], context: WriteContext): Undo {
  const { journal, clientWrite } = context;
  const { ref, subresource } = fault;
  const uid = current.metadata.uid ?? '';
  const latest = journal.find(ref, 'revert', uid);
  const managers = latest?.managers ?? current.metadata.managedFields;
  const writers = clientWrite ? [...new Set([...(latest?.writers ?? []), clientWrite.manager])] : latest?.writers;
  const earlier = journal.revertOf(fault, uid)?.fields ?? [];
  const fields = withChanges(withManagersHeeded({ fields: earlier, managers, writers }, current), changes);
  return { ref, remedy: 'revert', uid, subresource, managers, writers, fields };
}

/** The journal holds what the server says it would change, and not what the patch names. */
async function entriesFor(fault: PatchAction, current: Secret, after: Secret, context: WriteContext): Promise<Undo[]> {
  const { journal, guard, clientWrite } = context;
  const { ref } = fault;
  const uid = current.metadata.uid ?? '';
  const removal = isOurs(context, ref, current) ? journal.find(ref, 'remove') : undefined;
  if (removal) {
    await guard.admit({ ...fault, irreversible: true }, current, after);
    const added = after.metadata.finalizers?.filter((each) => !current.metadata.finalizers?.includes(each)) ?? [];
    return [{ ...removal, finalizers: [...new Set([...(removal.finalizers ?? []), ...added])] }];
  }
  const remedy = await guard.admit(fault, current, after);
  const changes = changedContent(current, after);
  const entries: Undo[] = [];
  if (startsKeyRotation(ref) && changes.some(({ path }) => path[0] === 'data'))
    entries.push({ ref, remedy: 'rotation', uid });
  if (remedy === 'token') entries.push({ ref, remedy, uid, shell: shellOf(current) });
  // A server-side apply of the values that are there already still makes its manager their owner.
  const takesOver = clientWrite && !isDeepStrictEqual(current.metadata.managedFields, after.metadata.managedFields);
  if (remedy === 'revert' && (changes.length > 0 || takesOver))
    entries.push(revertEntry(fault, current, changes, context));
  if (remedy === 'hold') {
    if (!fault.irreversible) entries.push(...(await backupsOf(context, ref, current)).backups);
    entries.push({ ref, remedy, uid });
  }
  return entries;
}

/** Both the dry run and the write are bound to the version that was read, so the journal holds their very change. */
async function prepareAfresh(fault: PatchAction, context: WriteContext): Promise<Prepared> {
  const { client, scrubber, patches, clientWrite } = context;
  const { ref, hold } = fault;
  const current: Secret | undefined = await read(context, ref);
  if (!current) throw new Vanished(ref);
  // What may not be written at all is not sent as a dry run either.
  refuseHarm(fault);
  if (hold && current.immutable) throw new InputError(`Cannot hold ${describeRef(ref)}: it is immutable already.`);
  const { resourceVersion, finalizers } = current.metadata;
  const whole = hold ? { ...fault, patch: withHold(fault.patch, finalizers) } : fault;
  const foreseen = await foresee(whole, current, context);
  if (ref.resource.id === secrets.id) learnSecret(foreseen, scrubber);
  if (hold && !foreseen.immutable)
    throw new InputError(`Cannot hold ${describeRef(ref)}: this cluster has no immutable ${ref.resource.kind}s.`);
  const changes = changedContent(current, foreseen);
  const entries = await entriesFor(fault, current, foreseen, context);

  async function recover(error: unknown): Promise<KubeObject> {
    // After a lost reply, the conflict may be with our own first attempt.
    const now = hasStatus(error, 409) && error.afterLostReply ? await client.get(ref) : undefined;
    const hasLanded = now && changes.every(({ path, after }) => isDeepStrictEqual(valueAt(now, path), after));
    return hasLanded ? now : asOvertaken(error);
  }

  const isOwn = isOurs(context, ref, current);
  return {
    entries,
    lasting: await whatStays(client, isOwn ? { ...fault, irreversible: false } : fault, current, foreseen),
    async apply() {
      const reply = await send(whole, { field: 'resourceVersion', value: resourceVersion }, context).catch(recover);
      const changed = reply.metadata.resourceVersion !== resourceVersion && changes.length > 0;
      const receipt = { ...receiptFor(ref, reply), changed, before: current, after: reply };
      patches.remember(fault, clientWrite?.manager, receipt);
      // A dry run cannot foresee what the server allocates, such as a node port.
      const surprises = changedContent(foreseen, reply).filter(({ path }) =>
        changes.some((change) => isDeepStrictEqual(change.path, path)),
      );
      const isAmended = surprises.length > 0 && entries.some(({ remedy }) => remedy === 'revert');
      return { receipt, entries: isAmended ? [revertEntry(fault, reply, surprises, context)] : [] };
    },
  };
}

/** The journal covers this patch, so it only has to meet the same object. */
function prepareRepeat(fault: PatchAction, uid: string, context: WriteContext): Prepared {
  const { patches, clientWrite } = context;
  return {
    async apply() {
      const unchanged = patches.latestVersions(fault.ref);
      const reply = await send(fault, { field: 'uid', value: uid }, context);
      const changed = !unchanged.includes(reply.metadata.resourceVersion);
      const receipt = { ...receiptFor(fault.ref, reply), changed, after: reply };
      patches.remember(fault, clientWrite?.manager, receipt);
      return { receipt };
    },
  };
}

export const patching: FaultKind<PatchAction> = {
  describe(fault, redactor) {
    const object = describeRef(fault.ref);
    const part = fault.subresource ? `the ${fault.subresource} of ` : '';
    return {
      title: fault.hold ? `Hold a fault in ${object}` : `Patch ${part}${object}`,
      command: commandFor(redactor.scrubAction(fault), redactor.scrubber),
    };
  },

  permissions: async (fault, current, guard) => toPerform(fault, await guard.admit(fault, current)),

  needsExec: ({ patch }, current) =>
    current !== undefined && !runsHostPod(current) && runsHostPod(patched(current, patch)),

  async prepare(fault, context) {
    const known = context.patches.covering(fault, context.clientWrite?.manager);
    return known ? prepareRepeat(fault, known.uid, context) : prepareAfresh(fault, context);
  },

  remedies: { revert, hold: lift },
};
