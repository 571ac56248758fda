import type { StepOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

/**
 * Undoes all that the scenario has done to an object, or to an array of objects, without waiting for the scenario's
 * end. It also lifts a hold.
 *
 * @example
 * const config = cluster.operator('monitoring').configMap('cluster-monitoring-config');
 * await disrupt.create(config, { data: { 'config.yaml': 'prometheusK8s: [' } });
 * await disrupt.undo(config);
 */
export function undo(
  this: OnCluster,
  objects: ObjectHandle | ObjectHandle[],
  options: StepOptions = {},
): Promise<void> {
  return this.driver.undo(Promise.all([objects].flat().map((object) => object.ref())), options);
}
