import { isDeepStrictEqual } from 'node:util';
import { learnSecret } from '../../history/redact.js';
import { describeRef, secrets, type Ref } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { isRolloutHistory } from '../dependents.js';
import { boundPatch, changedContent, patched } from '../fields.js';
import type { EntryOf } from '../journal.js';
import { receiptFor } from '../receipt.js';
import { completed } from '../successor.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';
import { awaitDeletion, deleteObject } from './deletion.js';
import { restoreManagers } from './managers.js';
import { currentOwners, type OwnerReference } from './owners.js';
import { restoreStatus } from './status.js';

/** A dependent that another owner has kept alive loses only its reference to the one that we deleted. */
async function restoreOwners(
  context: UndoContext,
  ref: Ref,
  { metadata }: KubeObject,
  owners: OwnerReference[],
): Promise<Undone | undefined> {
  const present = metadata.ownerReferences ?? [];
  const others = present.filter(
    ({ kind, name }) => !owners.some((owner) => owner.kind === kind && owner.name === name),
  );
  const ownerReferences = [...owners, ...others];
  if (isDeepStrictEqual(ownerReferences, present)) return undefined;
  context.announce?.('patch', ref);
  const patch = { metadata: { ownerReferences, resourceVersion: metadata.resourceVersion } };
  const receipt = receiptFor(ref, await context.client.patch(ref, patch, context.options));
  return { outcome: 'reset', note: `Gave ${describeRef(ref)} its owners back`, receipt };
}

/** The fields of the backup that the server did not store as they were. It may add others, such as defaults. */
function lostFields(copy: KubeObject, created: KubeObject): string[] {
  return changedContent(patched(copy, { status: null }), created)
    .filter(({ before }) => before !== undefined && typeof before !== 'object')
    .map(({ path }) => path.join('.'));
}

/** The cluster has made the object anew, but perhaps not with all that it held. */
async function complete(
  context: UndoContext,
  entry: EntryOf<'recreate'>,
  successor: KubeObject,
): Promise<Undone | undefined> {
  const { ref } = entry;
  const whole = completed(successor, entry);
  const lacking = changedContent(successor, whole).map(({ path }) => path.join('.'));
  if (lacking.length === 0) {
    await restoreManagers(context, entry, successor);
    return undefined;
  }
  context.announce?.('patch', ref);
  const reply = await context.client.patch(ref, boundPatch(successor, whole), context.options);
  const note = `Put ${lacking.join(', ')} of ${describeRef(ref)} back from its backup`;
  return { outcome: 'repaired', note, receipt: receiptFor(ref, await restoreManagers(context, entry, reply)) };
}

/** Creates the backup if the object is absent, and otherwise brings back what its successor lacks. */
export async function recreate(context: UndoContext, entry: EntryOf<'recreate'>): Promise<Undone | undefined> {
  const { client, options, scrubber } = context;
  const { ref, uid, copy, dependsOn } = entry;
  if (ref.resource.id === secrets.id) learnSecret(copy, scrubber);
  const current = await readCurrent(context, ref);
  const isAlive = current !== undefined && !current.metadata.deletionTimestamp;
  // No operator owes us a rollout's history, and the workload's controller decides what its current revision holds.
  const isHistory = dependsOn !== undefined && isRolloutHistory(ref);
  if (isAlive && current.metadata.uid !== uid) return isHistory ? undefined : complete(context, entry, current);
  if (isAlive && !dependsOn) return undefined;
  const named = copy.metadata.ownerReferences ?? [];
  const owners = await currentOwners(context, ref, named);
  if (isAlive) {
    const present = current.metadata.ownerReferences ?? [];
    const living = await currentOwners(context, ref, present);
    const isDoomed = present.length > 0 && !living.some((owner) => present.some((each) => each.uid === owner.uid));
    if (!isDoomed) return restoreOwners(context, ref, current, owners);
    // The garbage collector may have decided already, and would then delete it after we had mended it.
    await deleteObject(context, ref, current);
  }
  if (current) await awaitDeletion(context, ref, current.metadata.uid);

  const object = patched(copy, { metadata: { ownerReferences: owners.length > 0 ? owners : null } });
  context.announce?.('create', ref);
  // If someone else is quicker, the conflict brings us here again.
  const withStatus = await restoreStatus(context, entry, await client.create(ref.resource, object, options));
  const created = await restoreManagers(context, entry, withStatus);
  const lost = lostFields(object, created);
  const remarks = [
    ...(owners.length < named.length ? [', without an owner that no longer exists'] : []),
    ...(lost.length > 0 ? [`, but the server changed ${lost.join(', ')}`] : []),
  ];
  const note = `Put ${describeRef(ref)} back from its backup${remarks.join('')}`;
  return { outcome: isHistory ? 'reset' : 'repaired', note, receipt: receiptFor(ref, created) };
}
