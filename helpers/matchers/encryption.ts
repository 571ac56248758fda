import { hasEncryptionRevision, hasNewKey, isMigrated, KEY_SCOPE } from '../../core/openshift/encryption.js';
import { rolloutUnderWay } from '../../core/openshift/settled.js';
import type { Wait } from '../../core/engine/driver.js';
import type { OnOperator } from '../subject.js';
import { waitForOperator } from './wait-for-operator.js';

/** An operator makes no key and no config while its pods roll, so the deadline for those begins only afterwards. */
async function waitAfterRollout(on: OnOperator, expected: string, test: Wait['test']): Promise<void> {
  const { operator } = on;
  const within = operator.staticPods ? 'settle' : 'operandRollout';
  await waitForOperator(on, 'to finish any rollout that is under way', { within, scopes: [KEY_SCOPE] }, (state) => {
    if (test(state).holds) return { holds: true, seen: 'it has gone on to the next step' };
    const rollout = rolloutUnderWay(state.now, operator);
    return { holds: !rollout, seen: rollout ?? 'none is under way' };
  });
  await waitForOperator(on, expected, { within: 'revision', scopes: [KEY_SCOPE] }, test);
}

/**
 * Waits until an API server's operator has created a new etcd encryption key. The deadline is `revision`, and begins
 * once any rollout that is under way has ended.
 *
 * @example
 * await expect(cluster.kubeApiServer).toCreateEncryptionKey();
 */
export function toCreateEncryptionKey(this: OnOperator): Promise<void> {
  return waitAfterRollout(this, 'to create a new encryption key', ({ now, before }) =>
    hasNewKey(now, before, this.operator),
  );
}

/**
 * Waits until an API server's operator has created a new revision that holds its `encryption-config`. The deadline is
 * `revision`, and begins once any rollout that is under way has ended.
 *
 * @example
 * await expect(cluster.kubeApiServer).toCutEncryptionRevision();
 */
export function toCutEncryptionRevision(this: OnOperator): Promise<void> {
  return waitAfterRollout(this, 'to cut a revision with its encryption-config', ({ now, before }) =>
    hasEncryptionRevision(now, before, this.operator),
  );
}

/**
 * Waits until the operator's newest encryption key lists every resource as migrated, and its condition `Encrypted` is
 * True. The deadline is `encryption`.
 *
 * @example
 * await expect(cluster.kubeApiServer).toFinishEncrypting();
 */
export function toFinishEncrypting(this: OnOperator): Promise<void> {
  const expected = `to migrate ${this.operator.encrypts.join(' and ')} to its newest key`;
  return waitForOperator(this, expected, { within: 'encryption', scopes: [KEY_SCOPE] }, ({ now }) =>
    isMigrated(now, this.operator),
  );
}
