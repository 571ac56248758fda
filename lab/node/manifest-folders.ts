import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pods } from '../../core/kube/resources.js';
import type { LabApi } from '../api/lab-api.js';
import { SyncLoop, together } from '../api/loop.js';
import type { ContainerHost } from './isolation/container-host.js';
import type { Kubelet } from './kubelet.js';
import { mirrorPod } from './static-pod.js';

export const STATIC_POD_FOLDER = '/etc/kubernetes/manifests';

/** Takes up the static pods that real installers write. `folders` has each node's, by the node's name. */
export function followManifestFolders(cluster: LabApi, kubelet: Kubelet, folders: Map<string, string>): Promise<void> {
  const scan = async ([nodeName, folder]: [string, string]) => {
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      if (name.startsWith('.') || !/\.(ya?ml|json)$/.test(name)) continue;
      const manifest = readFileSync(join(folder, name), 'utf8');
      const key = `${nodeName}/${name}`;
      if (kubelet.manifestFiles.get(key) === manifest) continue;
      await kubelet.setStaticPod(mirrorPod(manifest, nodeName));
      kubelet.manifestFiles.set(key, manifest);
    }
  };
  // An installer's pod changes when it has finished.
  return new SyncLoop(
    cluster,
    () => together([...folders].map(scan)),
    (resource) => resource === pods,
  ).run(cluster.signal);
}

/** The nodes are as if no installer had run in these namespaces. */
export async function forgetStaticPods(kubelet: Kubelet, host: ContainerHost, namespaces: string[]): Promise<void> {
  for (const [key, manifest] of kubelet.manifestFiles) {
    const [nodeName = '', name = ''] = key.split('/');
    const mirror = mirrorPod(manifest, nodeName);
    if (!namespaces.includes(mirror.metadata.namespace ?? '')) continue;
    rmSync(join(host.pathOnNode(nodeName, STATIC_POD_FOLDER), name), { force: true });
    kubelet.manifestFiles.delete(key);
    await kubelet.removeStaticPod(mirror);
  }
}
