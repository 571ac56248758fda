import type { OnObject, Within } from '../subject.js';
import { waitForObject } from './wait-for-object.js';

/**
 * Waits until the object exists again, under a new UID. The deadline runs from its deletion.
 *
 * @example
 * const signer = cluster.controllerManager.secret('csr-signer');
 * await disrupt.delete(signer);
 * await expect(signer).toBeRecreated();
 */
export async function toBeRecreated(this: OnObject, { within = 'recreate' }: Within = {}): Promise<void> {
  const { only: ref } = await this.watched();
  await waitForObject(
    this,
    'to be recreated',
    { within, sinceWrite: true, mustLast: true },
    ({ metadata: { uid } }, state) => {
      const old = state.lastWriteTo(ref)?.deletedUid ?? state.before.get(ref)?.metadata.uid;
      if (uid === old) return { holds: false, seen: 'it has not been replaced' };
      return { holds: true, seen: `it is back with UID ${uid}, after ${old ?? 'none'}` };
    },
  );
}
