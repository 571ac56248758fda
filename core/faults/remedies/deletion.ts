import { ignoring } from '../../kube/errors.js';
import { describeRef, namespaces, pathOf, type Ref } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { waitForObject } from '../../kube/watch.js';
import { readCurrent, type UndoContext, type Undone } from './context.js';

export async function deleteObject(context: UndoContext, ref: Ref, { metadata }: KubeObject): Promise<void> {
  if (metadata.deletionTimestamp) return;
  context.announce?.('delete', ref);
  // Without a policy, the server orphans the pods of a Job or a ReplicationController.
  const deleteOptions = { propagationPolicy: 'Background', preconditions: { uid: metadata.uid } };
  await context.client.json('DELETE', pathOf(ref), deleteOptions, context.options).catch(ignoring(404, 409));
}

/** Takes those finalizers off the object of this UID. A conflict is for the caller to retry. */
export async function dropFinalizers(
  context: UndoContext,
  ref: Ref,
  uid: string | undefined,
  isDropped: (finalizer: string) => boolean,
): Promise<void> {
  const { metadata } = (await readCurrent(context, ref)) ?? {};
  if (!metadata || metadata.uid !== uid || !metadata.finalizers?.some(isDropped)) return;
  const finalizers = metadata.finalizers.filter((each) => !isDropped(each));
  context.announce?.('patch', ref);
  await context.client
    .patch(ref, { metadata: { finalizers, resourceVersion: metadata.resourceVersion } }, context.options)
    .catch(ignoring(404));
}

/** A deletion cannot be called off, and a finalizer is for its own controller to take off. */
export async function awaitDeletion(context: UndoContext, ref: Ref, uid: string | undefined): Promise<void> {
  const { client, options, deadline } = context;
  const isGone = (now: KubeObject | undefined) => now?.metadata.uid !== uid;
  const current = await readCurrent(context, ref);
  if (isGone(current) || (await waitForObject(client, ref, isGone, deadline, options.signal))) return;
  const finalizers = current?.metadata.finalizers ?? [];
  throw new Error(`it is still being deleted${finalizers.length > 0 ? `, and held by ${finalizers.join(', ')}` : ''}`);
}

/** Waits until an object that undo has removed is gone, so that the next run can use its name. Never throws. */
export async function awaitRemoval(context: UndoContext, ref: Ref, uid: string): Promise<Undone | undefined> {
  const { deadline, rolloutDeadline = deadline } = context;
  // A namespace goes only after all that it holds.
  const within = ref.resource.id === namespaces.id ? Math.min(rolloutDeadline, deadline * 5) : deadline;
  try {
    await awaitDeletion({ ...context, deadline: within }, ref, uid);
    return undefined;
  } catch {
    return { outcome: 'left', note: `${describeRef(ref)} was deleted, but is still terminating`, ref };
  }
}
