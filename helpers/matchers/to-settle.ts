import { settled } from '../../core/openshift/settled.js';
import type { OnOperator, Within } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { waitForOperator } from './wait-for-operator.js';

/**
 * Waits until, for a whole quiet period, the operator is running, has observed its latest `.spec`, is not Degraded, and
 * has its operand rolled out.
 *
 * @example
 * await expect(cluster.kubeApiServer).toSettle();
 */
export function toSettle(this: OnOperator, { within = 'settle' }: Within = {}): Promise<void> {
  const { operator } = this;
  // A dead operator's status stays as it left it.
  if (!operator.deployment) throw notDiscovered(operator, 'Deployment');
  return waitForOperator(this, 'to settle', { within, steadyFor: 'quiet' }, ({ now, time }) =>
    settled(now, operator, time),
  );
}
