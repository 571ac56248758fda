import type { LabApi } from '../api/lab-api.js';
import { configMap } from '../api/resources.js';
import type { Program } from '../node/container.js';
import type { Kubelet } from '../node/kubelet.js';
import { mirrorPod } from '../node/static-pod.js';
import type { Component } from './component.js';

/** What pod `installer-<revision>-<node>` does: it hands that revision's static pod to its node. */
export function installer({ client, signal }: LabApi, kubelet: Kubelet, component: Component): Program {
  const namespace = component.operandNamespace;
  return async ({ pod, log }) => {
    const revision = pod.metadata.name.split('-')[1] ?? '';
    const source = configMap(namespace, `${component.name}-pod-${revision}`);
    log.klog('I', 'cmd.go:413', `Getting pod configmaps/${source.name} -n ${namespace}`);
    // Not from the cache, which may be behind the operator that made this pod.
    const data = (await client.get(source, { signal }))?.data ?? {};
    if (!data['pod.yaml']) throw new Error(`failed to copy: configmaps "${source.name}" not found`);
    log.klog('I', 'cmd.go:620', `Writing static pod manifest "/etc/kubernetes/manifests/${component.name}-pod.yaml"`);
    // On a single node, a startup monitor comes with it.
    for (const [file, manifest] of Object.entries(data)) {
      if (!file.endsWith('pod.yaml')) continue;
      await kubelet.setStaticPod(mirrorPod(manifest.replaceAll('REVISION', revision), pod.spec?.nodeName ?? ''));
    }
  };
}
