import { formatDuration } from '../../core/base/durations.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import type { OnObject } from '../subject.js';
import { waitForObject } from './wait-for-object.js';

/** A precondition: waits for it to come of age, going by its certificate if it has one. */
export function toBeOlderThan(this: OnObject, age: Duration): Promise<void> {
  const wanted = this.driver.ms(age);
  const options = { within: `${wanted * 2}ms`, otherwise: 'inconclusive' } as const;
  return waitForObject(this, `to be at least ${formatDuration(wanted)} old`, options, ({ metadata }, { time }) => {
    const born = metadata.annotations?.['auth.openshift.io/certificate-not-before'] ?? metadata.creationTimestamp;
    const actual = time - Date.parse(born ?? '');
    return { holds: actual >= wanted, seen: `it is ${formatDuration(actual)} old` };
  });
}
