import { nextKeyIsActive, nextKeyIsPublished } from '../../../openshift/key-rotation.js';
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

/** For kube-apiserver: the next signing key comes into use, and the history shows that every node had it first. */
export async function toPromoteNextSigningKey(this: OnOperator): Promise<void> {
  await waitForOperator(this, 'to promote the new key', { within: 'settle' }, ({ now, before }) =>
    nextKeyIsActive(now, before),
  );
  await this.driver.keep(['signing-key-order'], true);
}
