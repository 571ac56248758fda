import { ignoring } from '../../kube/errors.js';
import { describeRef, secrets } from '../../kube/resources.js';
import type { Secret } from '../../kube/types.js';
import { waitForObject } from '../../kube/watch.js';
import { patched } from '../fields.js';
import type { EntryOf } from '../journal.js';
import { receiptFor } from '../receipt.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';
import { awaitDeletion, deleteObject } from './deletion.js';
import { currentOwners } from './owners.js';

function isFilled(token: Secret | undefined): boolean {
  return Boolean(token?.data?.token);
}

/** Has the token controller fill a token Secret again, in a new one if the old is gone or immutable. */
export async function refill(context: UndoContext, { ref, uid, shell }: EntryOf<'token'>): Promise<Undone | undefined> {
  const { client, options, deadline } = context;
  const current = await readCurrent(context, ref);
  const isSpent = current?.metadata.uid === uid && Boolean(current.immutable || current.metadata.deletionTimestamp);
  if (isFilled(current) && !isSpent) return undefined;
  if (isSpent) {
    await deleteObject(context, ref, current);
    await awaitDeletion(context, ref, uid);
  }
  let created: Secret | undefined;
  if (isSpent || !current) {
    const ownerReferences = await currentOwners(context, ref, shell.metadata.ownerReferences ?? []);
    context.announce?.('create', ref);
    created = await client
      .create(secrets, patched(shell, { metadata: { ownerReferences } }), options)
      .catch(ignoring(409));
  } else {
    // The token controller gives up after some failed tries. Removing an empty token, or adding one, wakes it again.
    const token = current.data?.token === undefined ? '' : null;
    const patch = { metadata: { resourceVersion: current.metadata.resourceVersion }, data: { token } };
    await client.patch(ref, patch, options).catch(ignoring(404, 409));
  }
  if (!(await waitForObject(client, ref, isFilled, deadline, options.signal)))
    throw new Error('the token controller has not refilled it');
  if (!isSpent && current) return undefined;
  const note = `Replaced ${describeRef(ref)}, and the token controller filled it`;
  return { outcome: 'repaired', note, receipt: created && receiptFor(ref, created) };
}
