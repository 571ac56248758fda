import type { StepOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

/** Undoes now all that the scenario has done to these objects, and lifts a hold. */
export function undo(
  this: OnCluster,
  objects: ObjectHandle | ObjectHandle[],
  options: StepOptions = {},
): Promise<void> {
  return this.driver.undo(Promise.all([objects].flat().map((object) => object.ref())), options);
}
