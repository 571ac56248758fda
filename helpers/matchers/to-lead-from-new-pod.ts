import { leadsFromNewPod, runsInNewPod } from '../../core/openshift/leader.js';
import type { OnOperator } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { waitForOperator } from './wait-for-operator.js';

/**
 * Waits until the operator is Ready in a pod that is newer than the baseline, within `podStart`. If the operator elects
 * a leader, that pod must then hold the leader Lease, within `leaderTakeover`.
 *
 * @example
 * await disrupt.restart(cluster.operator('dns'));
 * await expect(cluster.operator('dns')).toLeadFromNewPod();
 */
export async function toLeadFromNewPod(this: OnOperator): Promise<void> {
  const { operator } = this;
  if (!operator.deployment) throw notDiscovered(operator, 'Deployment');
  await waitForOperator(this, 'to be Ready in a new pod', { within: 'podStart' }, ({ now, before }) =>
    runsInNewPod(now, before, operator),
  );
  if (!operator.lock) return;
  await waitForOperator(
    this,
    'to take its leader lock from that pod',
    { within: 'leaderTakeover' },
    ({ now, before }) => leadsFromNewPod(now, before, operator),
  );
}
