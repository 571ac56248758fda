import type { KubeObject } from '../../core/kube/types.js';
import type { Observation } from '../../core/openshift/state.js';
import type { ScenarioState, Wait } from '../../core/engine/driver.js';
import type { OnObject } from '../subject.js';
import { describeDeletion, neverSeen } from './predicate.js';

/** Waits until `test` holds of an object that exists and is not being deleted. */
export async function waitForObject<T extends KubeObject>(
  on: OnObject<T>,
  expected: string,
  options: Pick<Wait, 'within'> & Partial<Wait>,
  test: (object: T, state: ScenarioState) => Observation,
): Promise<void> {
  const watched = await on.watched();
  const { subject, only } = watched;
  await on.driver.wait({
    subject,
    expected,
    scopes: [only],
    only,
    ...options,
    test(state) {
      const object = state.now.get(only);
      if (!object)
        return { holds: false, seen: neverSeen(watched, state) ? 'it has never existed' : 'it is still missing' };
      const observed = test(object, state);
      return object.metadata.deletionTimestamp ? { holds: false, seen: describeDeletion(object) } : observed;
    },
  });
}
