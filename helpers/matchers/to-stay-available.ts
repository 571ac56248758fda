import { InputError } from '../../core/base/errors.js';
import { describeDowntime } from '../../core/openshift/downtime.js';
import { allowedDowntime, BACKENDS, type BackendName } from '../../core/openshift/backends.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import type { OnCluster } from '../subject.js';

export interface AvailabilityOptions {
  /** The downtime that each backend may have. The default is origin's allowance for a cluster of this topology. */
  atMost?: Duration;
  /** The backends that the limit is for, such as `['kube-api']`. The default is all that could be measured. */
  backends?: BackendName[];
}

/**
 * Limits the downtime of the cluster's APIs and routes. The limit covers the whole scenario, from before its first fault
 * to the end of its quiet period, wherever this line stands. If a backend that it names could not be measured, the
 * scenario is inconclusive. It can only keep a scenario from passing: each fault still needs an outcome of its own.
 *
 * @example
 * await disrupt.restart(cluster.kubeApiServer);
 * await expect(cluster).toStayAvailable({ atMost: '5s' });
 */
export async function toStayAvailable(this: OnCluster, { atMost, backends }: AvailabilityOptions = {}): Promise<void> {
  const { driver } = this;
  const known = BACKENDS.map(({ name }) => name);
  if (backends?.length === 0 || backends?.some((name) => !known.includes(name)))
    throw new InputError(`toStayAvailable() takes one or more of these backends: ${known.join(', ')}.`);
  const seconds = atMost === undefined ? allowedDowntime(driver.cluster) : driver.ms(atMost) / 1000;
  const limit = { seconds, backends, line: driver.calls.currentLine() };
  driver.note({ availabilityLimit: limit });
  await driver.wait({
    subject: backends?.join(', ') ?? 'the cluster',
    expected: `to be down for ${seconds} s at most`,
    scopes: [],
    within: '0s',
    // The API stays up under an operator that does nothing, so this resolves no fault.
    proves: 'nothing',
    test({ availability }) {
      const beyond = availability.beyond(limit);
      // An outage that is still going on is judged at the end, when its whole length is known.
      if (beyond.length === 0 || availability.isDown(backends))
        return { holds: true, seen: 'it is measured until the end' };
      return { holds: false, seen: `the downtime was ${describeDowntime(beyond)}` };
    },
  });
}
