import { ignoring } from '../../kube/errors.js';
import type { Ref } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { waitForObject } from '../../kube/watch.js';
import { readCurrent, type UndoContext } from './context.js';

export async function deleteObject(context: UndoContext, ref: Ref, { metadata }: KubeObject): Promise<void> {
  if (metadata.deletionTimestamp) return;
  context.announce?.('delete', ref);
  await context.client.delete(ref, { ...context.options, uid: metadata.uid }).catch(ignoring(404, 409));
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
