import type { StepOptions } from '../../core/engine/driver.js';
import type { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';
import { deleteAll } from './delete-all.js';

/**
 * Restarts an operator, by deleting its own pods.
 *
 * @example
 * await disrupt.restart(cluster.controllerManager);
 * await expect(cluster.controllerManager).toLeadFromNewPod();
 */
export function restart(this: OnCluster, operator: OperatorHandle, options: StepOptions = {}): Promise<void> {
  return deleteAll.call(this, operator.ownPods, { title: `Restart the ${operator.name} operator`, ...options });
}
