import pLimit from 'p-limit';
import pRetry from 'p-retry';
import { waitForObject } from '../../core/kube/watch.js';
import { formatDuration } from '../../core/base/durations.js';
import { pause } from '../../core/base/pause.js';
import { copyOf } from '../../core/faults/copy.js';
import type { Footprint } from './writes.js';
import { ignoring, hasStatus } from '../../core/kube/errors.js';
import { describeRef, pathOf, type Ref } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { LabApi } from '../api/lab-api.js';

/** In milliseconds: how long a deletion may take, and how long an object stays away before it is made anew. */
const LONGEST_DELETION = 120_000;
const ABSENCE = 2000;

const isGone = (uid: string | undefined) => (object: KubeObject | undefined) => object?.metadata.uid !== uid;

async function awaitDeletion({ client, signal }: LabApi, ref: Ref, uid: string | undefined): Promise<void> {
  if (!(await waitForObject(client, ref, isGone(uid), LONGEST_DELETION, signal)))
    throw new Error(`${describeRef(ref)} is still there, ${formatDuration(LONGEST_DELETION)} after its deletion.`);
}

/** Deletes an object, and makes it anew unless someone else has. What went with it is the operator's to bring back. */
export async function recreate(cluster: LabApi, ref: Ref): Promise<void> {
  const { client, signal } = cluster;
  const object = await client.get(ref);
  if (!object) throw new Error(`There is no ${describeRef(ref)}.`);
  await cluster.delete(ref.resource, object);
  await awaitDeletion(cluster, ref, object.metadata.uid);
  await pause(ABSENCE, signal);
  const copy = copyOf(object);
  const made = await client
    .create(ref.resource, { ...copy, metadata: { ...copy.metadata, finalizers: undefined } })
    .catch(ignoring(409));
  // Its fields are still their managers', and not the lab's.
  if (made)
    await client.patch(ref, { metadata: { managedFields: object.metadata.managedFields } }).catch(ignoring(404));
}

async function revert({ client }: LabApi, ref: Ref, original: KubeObject): Promise<void> {
  for (const part of ['', '/status']) {
    const put = async () => {
      const { uid, resourceVersion } = (await client.get(ref))?.metadata ?? {};
      if (!uid) return undefined;
      return client.json('PUT', pathOf(ref) + part, {
        ...original,
        metadata: { ...original.metadata, uid, resourceVersion },
      });
    };
    // Not every kind has a status, and some fields can never be unset.
    await pRetry(put, { retries: 5, minTimeout: 50, shouldRetry: ({ error }) => hasStatus(error, 409) }).catch(
      ignoring(404, 405, 422),
    );
  }
}

async function remove(cluster: LabApi, ref: Ref): Promise<void> {
  const object = await cluster.client.get(ref);
  if (!object) return;
  if (object.metadata.finalizers?.length)
    await cluster.client.patch(ref, { metadata: { finalizers: null } }).catch(ignoring(404));
  await cluster.delete(ref.resource, object);
  await awaitDeletion(cluster, ref, object.metadata.uid);
}

/** Takes back what an operator has made and changed. What has been deleted since stays so. */
export async function uninstall(cluster: LabApi, footprints: Footprint[]): Promise<void> {
  await pLimit(8).map(footprints.toReversed(), ({ ref, original }) =>
    original ? revert(cluster, ref, original) : remove(cluster, ref),
  );
}
