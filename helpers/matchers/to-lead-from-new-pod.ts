import { leadsFromNewPod, runsInNewPod } from '../../core/openshift/leader.js';
import type { OnOperator } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { waitForOperator } from './wait-for-operator.js';

/** A pod that is newer than the baseline is Ready, and holds the leader lock if the operator has one. */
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
