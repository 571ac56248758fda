import type { ActionOptions } from '../../core/engine/driver.js';
import type { Collection } from '../handles.js';
import type { OnCluster } from '../subject.js';

export function deleteAll(this: OnCluster, collection: Collection, options: ActionOptions = {}): Promise<void> {
  return this.driver.deleteAll(collection.scope(), collection.selector, options);
}
