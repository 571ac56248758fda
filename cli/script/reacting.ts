// For a script whose writes concern no known operator: which operator may have reacted to them?
import type { LiveDriver } from '../../core/engine/live-driver.js';
import { METADATA_ONLY } from '../../core/faults/dependents.js';
import { isKubernetes, isPerson, lastWriteOf } from '../../core/kube/managed-fields.js';
import { configMaps, deployments, describeRef, resource, secrets } from '../../core/kube/resources.js';
import { isLeaderLock } from '../../core/openshift/names.js';

const MOST_SUGGESTED = 3;
/** What an operator renders its inputs into. */
const OUTPUTS = [configMaps, secrets, deployments, resource('apps/v1', 'DaemonSet')];

/**
 * A line of advice for each operator that has written since `since`, the earliest first. The time of a write is all that
 * links it to the script, so this is never evidence.
 */
export async function suggestOperators({ relay, operators }: LiveDriver, since: number): Promise<string[]> {
  const writes: { operator: string; object: string; at: number }[] = [];
  for (const kind of OUTPUTS) {
    const options = { accept: METADATA_ONLY, signal: relay.stopped };
    const { items } = await relay.client.list({ resource: kind }, options).catch(() => ({ items: [] }));
    for (const item of items) {
      const { manager, time = '' } = lastWriteOf(item) ?? {};
      const object = describeRef({ resource: kind, namespace: item.metadata.namespace, name: item.metadata.name });
      const operator = (operators.managing(manager) ?? operators.of(item))?.name;
      // These times are in whole seconds.
      const isLater = Date.parse(time) > since - 1000;
      if (operator && isLater && !isPerson(manager) && !isKubernetes(manager) && !isLeaderLock(object))
        writes.push({ operator, object, at: Date.parse(time) });
    }
  }
  return writes
    .sort((a, b) => a.at - b.at)
    .filter(({ operator }, index) => writes.findIndex((other) => other.operator === operator) === index)
    .slice(0, MOST_SUGGESTED)
    .map(
      ({ operator, object }) =>
        `The ${operator} operator then wrote ${object}. If that was its reaction, begin the script with: # disturbs: ${operator}`,
    );
}
