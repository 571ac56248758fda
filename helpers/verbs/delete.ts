import type { DeleteOptions } from '../../core/faults/action.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

export interface DeleteStepOptions extends ActionOptions, DeleteOptions {
  /** Evicts a pod instead, so that it goes only if its PodDisruptionBudget allows that. */
  evict?: boolean;
}

/**
 * Deletes an object, as `oc delete` does.
 *
 * @example
 * await disrupt.delete(cluster.controllerManager.secret('csr-signer'));
 */
export function deleteObject(this: OnCluster, object: ObjectHandle, options: DeleteStepOptions = {}): Promise<void> {
  const { irreversible, evict, gracePeriodSeconds, propagationPolicy } = options;
  const how = { irreversible, evicts: evict, options: { gracePeriodSeconds, propagationPolicy } };
  return this.driver.act(async () => ({ verb: 'delete', ref: await object.ref(), ...how }), options);
}
