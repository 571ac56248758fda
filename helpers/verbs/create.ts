import type { KubeObject } from '../../core/kube/types.js';
import type { ActionOptions } from '../../core/engine/driver.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';
import type { MergePatch } from './patch.js';

/**
 * Creates an object. `object` gives its kind, namespace and name, and `content` gives the rest.
 *
 * @example
 * const config = cluster.operator('monitoring').configMap('cluster-monitoring-config');
 * await disrupt.create(config, { data: { 'config.yaml': 'prometheusK8s: [' } });
 */
export function create<T extends KubeObject>(
  this: OnCluster,
  object: ObjectHandle<T>,
  content: NoInfer<MergePatch<T>>,
  options: ActionOptions = {},
): Promise<void> {
  return this.driver.act(async () => {
    const ref = await object.ref();
    const metadata = { ...(content as Partial<KubeObject>).metadata, name: ref.name, namespace: ref.namespace };
    return { verb: 'create', ref, object: { ...(content as object), metadata }, irreversible: options.irreversible };
  }, options);
}
