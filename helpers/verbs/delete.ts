import type { DeleteOptions } from '../../core/faults/action.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

export interface DeleteStepOptions extends ActionOptions, DeleteOptions {
  /** Deletes a pod only if its disruption budget allows that. */
  evict?: boolean;
}

export function deleteObject(this: OnCluster, object: ObjectHandle, options: DeleteStepOptions = {}): Promise<void> {
  const { irreversible, evict, gracePeriodSeconds, propagationPolicy } = options;
  const how = { irreversible, evicts: evict, options: { gracePeriodSeconds, propagationPolicy } };
  return this.driver.act(async () => ({ verb: 'delete', ref: await object.ref(), ...how }), options);
}
