import {
  emptyKeyIsRefused,
  nextKeyIsActive,
  nextKeyIsPublished,
  nextKeySigns,
} from '../../core/openshift/key-rotation.js';
import type { OnOperator } from '../subject.js';
import { waitForOperator } from './wait-for-operator.js';

/** For kube-apiserver: the next signing key is appended to the public keys, and the old ones stay. */
export function toPublishNextSigningKey(this: OnOperator): Promise<void> {
  return waitForOperator(
    this,
    'to publish the new signing key beside the old ones',
    { within: 'recreate' },
    ({ now, before }) => nextKeyIsPublished(now, before),
  );
}

/** For kube-apiserver: the next signing key becomes the active one, and the history shows that every node had it first. */
export async function toPromoteNextSigningKey(this: OnOperator): Promise<void> {
  await waitForOperator(this, 'to promote the new key', { within: 'settle' }, ({ now, before }) =>
    nextKeyIsActive(now, before),
  );
  await this.driver.keep(['signing-key-order'], 'now');
}

/** For kube-apiserver: a fresh token is signed by the new key. A server reads the active key only when it starts. */
export async function toSignWithNextSigningKey(this: OnOperator): Promise<void> {
  const keyId = await this.driver.signingKeyId();
  await waitForOperator(this, 'to have tokens signed with the new key', { within: '0s' }, ({ now, before }) =>
    nextKeySigns(now, before, keyId),
  );
}

/** For kube-apiserver: it meets the empty next key, and publishes nothing for a quiet period. Silence would prove nothing. */
export function toRefuseEmptySigningKey(this: OnOperator): Promise<void> {
  const options = { within: 'recreate', steadyFor: 'quiet', otherwise: 'inconclusive' } as const;
  return waitForOperator(this, 'to refuse to publish the empty key', options, (state) =>
    emptyKeyIsRefused(state.now, state.before, state.logged(this.operator).lines),
  );
}
