import { Stop } from '../../core/base/verdict.js';
import { latestRevision } from '../../core/openshift/revisions.js';
import { unfinishedRevision } from '../../core/openshift/settled.js';
import { configIn } from '../../core/openshift/state.js';
import type { OnOperator, Within } from '../subject.js';
import { waitForOperator } from './wait-for-operator.js';

/**
 * Waits until the operator has created a new revision since the scenario's latest writes, and its operand runs on that
 * revision everywhere. By default the first part gets the deadline `revision`.
 *
 * @example
 * await disrupt.patch(cluster.controllerManager.config, { spec: { logLevel: 'Debug' } });
 * await expect(cluster.controllerManager).toRollOutNewRevision();
 */
export async function toRollOutNewRevision(this: OnOperator, { within = 'settle' }: Within = {}): Promise<void> {
  const { operator } = this;
  if (!operator.revisions) throw new Stop('inconclusive', `The ${operator.name} operator cuts no revisions.`);
  await waitForOperator(
    this,
    'to cut a new revision',
    { within: within === 'settle' ? 'revision' : within },
    ({ now, beforeDisturbance }) => {
      const latest = latestRevision(configIn(now, operator));
      const holds = latest > latestRevision(configIn(beforeDisturbance, operator));
      return { holds, seen: `its latest revision is ${holds ? '' : 'still '}${latest}` };
    },
  );
  await waitForOperator(this, 'to roll that revision out', { within }, ({ now }) => {
    const lag = unfinishedRevision(now, operator);
    return { holds: !lag, seen: lag ?? `revision ${latestRevision(configIn(now, operator))} runs everywhere` };
  });
}
