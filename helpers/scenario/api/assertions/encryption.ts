import { hasEncryptionRevision, hasNewKey, isMigrated, KEY_SCOPE } from '../../../openshift/encryption.js';
import type { OnOperator } from '../subject.js';
import { waitForOperator } from './wait-for-operator.js';

export function toCreateEncryptionKey(this: OnOperator): Promise<void> {
  return waitForOperator(
    this,
    'to create a new encryption key',
    { within: 'revision', scopes: [KEY_SCOPE] },
    ({ now, before }) => hasNewKey(now, before, this.operator),
  );
}

export function toCutEncryptionRevision(this: OnOperator): Promise<void> {
  return waitForOperator(
    this,
    'to cut a revision with its encryption-config',
    { within: 'revision' },
    ({ now, before }) => hasEncryptionRevision(now, before, this.operator),
  );
}

/** Its newest key lists every resource as migrated, and `Encrypted` is True. */
export function toFinishEncrypting(this: OnOperator): Promise<void> {
  const expected = `to migrate ${this.operator.encrypts.join(' and ')} to its newest key`;
  return waitForOperator(this, expected, { within: 'encryption', scopes: [KEY_SCOPE] }, ({ now }) =>
    isMigrated(now, this.operator),
  );
}
