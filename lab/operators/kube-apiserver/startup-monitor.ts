import { pause } from '../../../core/base/pause.js';
import { pods } from '../../../core/kube/resources.js';
import type { LabApi } from '../../api/lab-api.js';
import { isTrue } from '../../api/values.js';
import type { Program } from '../../node/container.js';
import type { Kubelet } from '../../node/kubelet.js';
import { KUBE_APISERVER } from './component.js';

const { name: NAME, operandNamespace: OPERAND, config } = KUBE_APISERVER;

/**
 * On a single node the real operator leaves it to this static pod to say that a revision works, after which the pod
 * removes itself. The real one also falls back to the last good revision, and this one does not.
 */
export function startupMonitor(cluster: LabApi, kubelet: Kubelet): Program {
  return async ({ pod, signal }) => {
    const { nodeName } = pod.spec ?? {};
    const revision = pod.metadata.labels?.revision;
    const works = () => {
      const server = cluster.get({ resource: pods, namespace: OPERAND, name: `${NAME}-${nodeName}` });
      return server?.metadata.labels?.revision === revision && isTrue(server, 'Ready');
    };
    while (!signal.aborted && !works()) await pause(250, signal);
    const object = await cluster.client.get({ resource: config, name: 'cluster' }, { signal });
    if (!object) throw new Error('Failed to get static pod operator status.nodeStatus');
    const nodeStatuses = object.status?.nodeStatuses?.map((node) =>
      node.nodeName === nodeName && String(node.targetRevision) === revision
        ? { ...node, currentRevision: node.targetRevision, targetRevision: 0 }
        : node,
    );
    const { resourceVersion } = object.metadata;
    await cluster.patch(config, object, { metadata: { resourceVersion }, status: { nodeStatuses } });
    await kubelet.removeStaticPod(pod);
  };
}
