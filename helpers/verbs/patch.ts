import type { KubeObject } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

/** Null removes a field. */
export type MergePatch<T> = T extends unknown[]
  ? T
  : T extends object
    ? { [K in keyof T]?: MergePatch<T[K]> | null } & Record<string, unknown>
    : T;

export type JsonPatch = { op: 'add' | 'remove' | 'replace' | 'test'; path: string; value?: unknown }[];

/** A merge patch, or a JSON patch if it is an array. */
export function patch<T extends KubeObject>(
  this: OnCluster,
  object: ObjectHandle<T>,
  change: NoInfer<MergePatch<T>> | JsonPatch,
  options: ActionOptions = {},
): Promise<void> {
  const { irreversible } = options;
  return this.driver.act(
    async () => ({ verb: 'patch', ref: await object.ref(), patch: change, irreversible }),
    options,
  );
}
