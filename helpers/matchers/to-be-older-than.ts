import { formatDuration } from '../../core/base/durations.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import type { OnObject } from '../subject.js';
import { waitForObject } from './wait-for-object.js';

/**
 * Waits until the object is at least this old, going by the start of its certificate if it has one. This is a
 * precondition for bugs that spare young objects. If the object is still younger after twice that time, the scenario is
 * inconclusive.
 *
 * @example
 * await expect(cluster.controllerManager.home.secret('csr-signer')).toBeOlderThan('signerAge');
 */
export function toBeOlderThan(this: OnObject, age: Duration): Promise<void> {
  const wanted = this.driver.ms(age);
  const options = { within: `${wanted * 2}ms`, otherwise: 'inconclusive' } as const;
  return waitForObject(this, `to be at least ${formatDuration(wanted)} old`, options, ({ metadata }, { time }) => {
    const born = metadata.annotations?.['auth.openshift.io/certificate-not-before'] ?? metadata.creationTimestamp;
    const actual = time - Date.parse(born ?? '');
    return { holds: actual >= wanted, seen: `it is ${formatDuration(actual)} old` };
  });
}
