import { isTree, valueAt } from '../base/tree.js';
import type { KubeObject } from '../kube/types.js';

/** Where a pod, a workload and a CronJob keep the description of a pod. */
const POD_PLACES = [[], ['spec', 'template'], ['spec', 'jobTemplate', 'spec', 'template']];

function listAt(value: unknown, ...path: string[]): unknown[] {
  const list = valueAt(value, path);
  return Array.isArray(list) ? list : [];
}

function isDebugPod(pod: unknown): boolean {
  const [labels, annotations] = ['labels', 'annotations'].map((key) => valueAt(pod, ['metadata', key]));
  const keys = [labels, annotations].filter(isTree).flatMap((map) => Object.keys(map));
  const creator = valueAt(labels, ['app.kubernetes.io/managed-by']);
  return creator === 'kubectl-debug' || keys.some((key) => key.startsWith('debug.openshift.io/'));
}

function reachesNode(spec: unknown): boolean {
  const containers = [...listAt(spec, 'containers'), ...listAt(spec, 'initContainers')];
  return (
    ['hostPID', 'hostIPC'].some((key) => valueAt(spec, [key]) === true) ||
    listAt(spec, 'volumes').some((volume) => valueAt(volume, ['hostPath']) !== undefined) ||
    containers.some((container) => valueAt(container, ['securityContext', 'privileged']) === true)
  );
}

/**
 * Whether the object is, or makes, a debug pod or a pod that can change its node. Deleting such a pod takes back nothing
 * of what its command did.
 */
export function runsHostPod(object: KubeObject | undefined): boolean {
  return POD_PLACES.map((place) => valueAt(object, place)).some(
    (pod) => listAt(pod, 'spec', 'containers').length > 0 && (isDebugPod(pod) || reachesNode(valueAt(pod, ['spec']))),
  );
}
