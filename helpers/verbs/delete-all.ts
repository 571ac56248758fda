import type { ActionOptions } from '../../core/engine/driver.js';
import type { Collection } from '../handles.js';
import type { OnCluster } from '../subject.js';

/**
 * Deletes every member of a collection, as one step. If the collection is empty, the scenario is inconclusive.
 *
 * @example
 * await disrupt.deleteAll(cluster.operator('dns').pods);
 */
export function deleteAll(this: OnCluster, collection: Collection, options: ActionOptions = {}): Promise<void> {
  return this.driver.deleteAll(collection.scope(), collection.selector, options);
}
