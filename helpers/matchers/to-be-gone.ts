import type { KubeObject } from '../../core/kube/types.js';
import type { OnValue, Within } from '../subject.js';
import { describeDeletion, neverSeen } from './predicate.js';

/**
 * Waits until the object no longer exists, or the collection is empty. If it never existed, the scenario is
 * inconclusive, since the name may be mistyped.
 *
 * @example
 * await expect(cluster.namespace('openshift-user-workload-monitoring').pods).toBeGone({ within: '5m' });
 */
export async function toBeGone<Value>(this: OnValue<Value>, { within = 'recreate' }: Within = {}): Promise<void> {
  const watched = await this.watched();
  const { subject, scope, only } = watched;
  await this.driver.wait({
    subject,
    expected: 'to be gone',
    scopes: [scope],
    only,
    within,
    test({ now }) {
      const [left] = [watched.valueIn(now) ?? []].flat() as KubeObject[];
      if (!left) return { holds: true, seen: 'it has gone' };
      const { name, deletionTimestamp } = left.metadata;
      return { holds: false, seen: `${name} is still there${deletionTimestamp ? `: ${describeDeletion(left)}` : ''}` };
    },
    doubt: (state) => neverSeen(watched, state),
  });
}
