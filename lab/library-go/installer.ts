import { createHash } from 'node:crypto';
import { load } from 'js-yaml';
import type { Pod } from '../../helpers/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { KUBE_APISERVER, type Component } from '../api/names.js';
import { configMap, secret } from '../api/resources.js';
import { decode } from '../api/values.js';
import type { Restarts } from '../control-plane/restarts.js';
import type { Program } from '../node/container.js';
import { CONFIG_HASH, type Kubelet } from '../node/kubelet.js';

export interface Installation {
  cluster: LabApi;
  kubelet: Kubelet;
  restarts: Restarts;
}

/** Only names and labels are kept: nothing here mounts a volume or runs a command. */
function mirrorPod({ name, operandNamespace }: Component, manifest: string, nodeName: string): Pod {
  const { metadata, spec } = load(manifest) as Pod;
  const hash = createHash('sha256').update(manifest).update(nodeName).digest('hex').slice(0, 32);
  const annotations = {
    [CONFIG_HASH]: hash,
    'kubernetes.io/config.mirror': hash,
    'kubernetes.io/config.source': 'file',
    'kubectl.kubernetes.io/default-container': name,
  };
  const containers = (spec?.containers ?? []).map((container) => ({ name: container.name, image: container.image }));
  return {
    metadata: { namespace: operandNamespace, name: `${name}-${nodeName}`, labels: metadata.labels, annotations },
    spec: { nodeName, hostNetwork: true, containers },
  };
}

/** What pod `installer-<revision>-<node>` does: it hands that revision's static pod to its node. */
export function installer({ cluster, kubelet, restarts }: Installation, component: Component): Program {
  const { client, signal } = cluster;
  const namespace = component.operandNamespace;
  return async ({ pod, log }) => {
    const revision = pod.metadata.name.split('-')[1] ?? '';
    const source = configMap(namespace, `${component.name}-pod-${revision}`);
    log.klog('I', 'cmd.go:413', `Getting pod configmaps/${source.name} -n ${namespace}`);
    // Not from the cache, which may be behind the operator that made this pod.
    const manifest = (await client.get(source, { signal }))?.data?.['pod.yaml'];
    if (!manifest) throw new Error(`failed to copy: configmaps "${source.name}" not found`);
    if (component === KUBE_APISERVER) {
      const encryption = await client.get(secret(namespace, `encryption-config-${revision}`), { signal });
      await restarts.install(Number(revision), decode(encryption, 'encryption-config'));
    }
    log.klog('I', 'cmd.go:620', `Writing static pod manifest "/etc/kubernetes/manifests/${component.name}-pod.yaml"`);
    kubelet.setStaticPod(mirrorPod(component, manifest.replaceAll('REVISION', revision), pod.spec?.nodeName ?? ''));
  };
}
