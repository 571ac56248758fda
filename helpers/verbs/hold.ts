import type { ConfigMap, Secret } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { MergePatch } from './patch.js';

/**
 * Patches a Secret or ConfigMap, and keeps everyone else from repairing or replacing it until `disrupt.undo` or the end
 * of the scenario. Use it when a bug shows only if the operator reads a bad value before someone repairs it: the hold
 * turns that race into a certainty.
 *
 * @example
 * const token = cluster.controllerManager.secret('localhost-recovery-client-token');
 * await disrupt.hold(token, { data: { token: '' } });
 */
export function hold<T extends Secret | ConfigMap>(
  this: OnCluster,
  object: ObjectHandle<T>,
  patch: NoInfer<MergePatch<T>>,
  options: ActionOptions = {},
): Promise<void> {
  const { irreversible } = options;
  return this.driver.act(
    async () => ({ verb: 'patch', hold: true, ref: await object.ref(), patch, irreversible }),
    options,
  );
}
