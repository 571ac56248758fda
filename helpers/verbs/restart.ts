import type { StepOptions } from '../../core/engine/driver.js';
import type { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';
import { deleteAll } from './delete-all.js';

/** Deletes the operator's own pods. `toLeadFromNewPod` waits for their successor. */
export function restart(this: OnCluster, operator: OperatorHandle, options: StepOptions = {}): Promise<void> {
  return deleteAll.call(this, operator.ownPods, { title: `Restart the ${operator.name} operator`, ...options });
}
