import { ignoring } from '../../core/kube/errors.js';
import { pathOf, pods } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';

/** A DaemonSet's pod names its node in this way. */
function requiredNode({ spec }: Pod): string | undefined {
  const terms = spec?.affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  return terms?.[0]?.matchFields?.find(({ key }) => key === 'metadata.name')?.values?.[0];
}

/** Binds each pod that has no node. Replicas go to different nodes where they can. */
export function schedule({ client, signal }: LabApi, all: Pod[], nodes: string[]): Promise<unknown>[] {
  const placed = new Map(all.map((pod) => [pod, pod.spec?.nodeName]));
  const load = (node: string, namespace: string | undefined) =>
    all.filter(
      (pod) => placed.get(pod) === node && pod.metadata.namespace === namespace && !pod.metadata.deletionTimestamp,
    ).length;
  return all
    .filter((pod) => !pod.spec?.nodeName)
    .map((pod) => {
      const { namespace, name, uid } = pod.metadata;
      const node = requiredNode(pod) ?? nodes.toSorted((a, b) => load(a, namespace) - load(b, namespace))[0];
      placed.set(pod, node);
      const binding = {
        apiVersion: 'v1',
        kind: 'Binding',
        metadata: { name, uid },
        target: { kind: 'Node', name: node },
      };
      const path = `${pathOf({ resource: pods, namespace, name })}/binding`;
      return client.json('POST', path, binding, { signal }).catch(ignoring(404, 409));
    });
}
