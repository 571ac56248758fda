import {
  emptyKeyIsRefused,
  nextKeyIsActive,
  nextKeyIsPublished,
  nextKeySigns,
} from '../../core/openshift/key-rotation.js';
import type { OnOperator } from '../subject.js';
import { waitForOperator } from './wait-for-operator.js';

/**
 * For kube-apiserver: waits until the next service account signing key has been added to the public keys, beside the
 * old ones. The deadline is `recreate`.
 *
 * @example
 * await expect(cluster.kubeApiServer).toPublishNextSigningKey();
 */
export function toPublishNextSigningKey(this: OnOperator): Promise<void> {
  return waitForOperator(
    this,
    'to publish the new signing key beside the old ones',
    { within: 'recreate' },
    ({ now, before }) => nextKeyIsPublished(now, before),
  );
}

/**
 * For kube-apiserver: waits until the next signing key has become the active one, and requires that every node had its
 * public key first. The deadline is `settle`.
 *
 * @example
 * await expect(cluster.kubeApiServer).toPromoteNextSigningKey();
 */
export async function toPromoteNextSigningKey(this: OnOperator): Promise<void> {
  await waitForOperator(this, 'to promote the new key', { within: 'settle' }, ({ now, before }) =>
    nextKeyIsActive(now, before),
  );
  await this.driver.keep(['signing-key-order'], 'now');
}

/**
 * For kube-apiserver: requests a token, and expects the new key to have signed it. It does not wait. A server reads the
 * active key only when it starts, so assert a rollout first.
 *
 * @example
 * await expect(cluster.kubeApiServer).toRollOutNewRevision();
 * await expect(cluster.kubeApiServer).toSignWithNextSigningKey();
 */
export async function toSignWithNextSigningKey(this: OnOperator): Promise<void> {
  const keyId = await this.driver.signingKeyId();
  await waitForOperator(this, 'to have tokens signed with the new key', { within: '0s' }, ({ now, before }) =>
    nextKeySigns(now, before, keyId),
  );
}

/**
 * For kube-apiserver: waits until the operator shows that it has met an empty next signing key, and expects it to
 * publish nothing for a quiet period. If it shows nothing within `recreate`, the scenario is inconclusive.
 *
 * @example
 * await expect(cluster.kubeApiServer).toRefuseEmptySigningKey();
 */
export function toRefuseEmptySigningKey(this: OnOperator): Promise<void> {
  const options = { within: 'recreate', steadyFor: 'quiet', otherwise: 'inconclusive' } as const;
  return waitForOperator(this, 'to refuse to publish the empty key', options, (state) =>
    emptyKeyIsRefused(state.now, state.before, state.logged(this.operator).lines),
  );
}
