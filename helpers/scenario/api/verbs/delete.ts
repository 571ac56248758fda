import type { ActionOptions } from '../../../engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

export function deleteObject(this: OnCluster, object: ObjectHandle, options: ActionOptions = {}): Promise<void> {
  const { irreversible } = options;
  return this.driver.act(async () => ({ verb: 'delete', ref: await object.ref(), irreversible }), options);
}
