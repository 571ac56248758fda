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

/**
 * Patches an object, as `oc patch` does. `change` is a merge patch, in which `null` removes a field. If it is an array,
 * it is a JSON patch.
 *
 * @example
 * const router = cluster.operator('ingress').deployment('router-default');
 * await disrupt.patch(router, { spec: { replicas: 0 } });
 * await disrupt.patch(router, [{ op: 'remove', path: '/spec/template/spec/nodeSelector' }]);
 */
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
