import type { KubeObject } from '../../core/kube/types.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import type { OnObject, Within } from '../subject.js';
import { neverSeen } from './predicate.js';
import { describeValues, pathsThatDiffer } from './seen-values.js';
import { waitForObject } from './wait-for-object.js';
import { isAllocated } from '../../core/engine/drift.js';

function comparedPart(object: KubeObject): object {
  const { metadata, status: _status, ...content } = object as KubeObject & { status?: unknown };
  return { ...content, metadata: { labels: metadata.labels, annotations: metadata.annotations } };
}

/**
 * Waits until the whole object is as it was before the scenario first wrote to it, apart from its status and what the
 * API server allocates. The deadline runs from the write. Use `toHeal()` if some values may rightly differ.
 *
 * @example
 * const nodeCa = cluster.operator('image-registry').daemonSet('node-ca');
 * await disrupt.patch(nodeCa, { spec: { template: { spec: { hostNetwork: false } } } });
 * await expect(nodeCa).toBeRestored();
 */
export async function toBeRestored(this: OnObject, { within = 'recreate' }: Within = {}): Promise<void> {
  const { hidden } = this.driver;
  const watched = await this.watched();
  const { subject, only: ref } = watched;
  const doubt = (state: ScenarioState) =>
    state.original(ref)
      ? undefined
      : (neverSeen(watched, state) ?? `${subject} did not exist at first, so it cannot be restored.`);
  await waitForObject(this, 'to be restored', { within, sinceWrite: true, mustLast: true, doubt }, (object, state) => {
    const original = state.original(ref) ?? object;
    const [now, before] = [object, original].map((each) => {
      hidden.learn(each);
      return comparedPart(each);
    });
    const paths = pathsThatDiffer(now, before).filter((path) => !isAllocated(path.join('.')));
    return { holds: paths.length === 0, seen: describeValues(now, before, paths, hidden) || 'it is as it was' };
  });
}
