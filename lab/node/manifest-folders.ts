import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pods } from '../../helpers/kube/resources.js';
import type { LabApi } from '../api/lab-api.js';
import { SyncLoop, together } from '../api/loop.js';
import type { Kubelet } from './kubelet.js';
import { mirrorPod } from './static-pod.js';

export const STATIC_POD_FOLDER = '/etc/kubernetes/manifests';

/** Takes up the static pods that real installers write. `folders` has each node's, by the node's name. */
export function followManifestFolders(cluster: LabApi, kubelet: Kubelet, folders: Map<string, string>): Promise<void> {
  const taken = new Map<string, string>();
  const scan = async ([nodeName, folder]: [string, string]) => {
    for (const name of existsSync(folder) ? readdirSync(folder) : []) {
      const file = join(folder, name);
      if (name.startsWith('.') || !/\.(ya?ml|json)$/.test(name)) continue;
      const manifest = readFileSync(file, 'utf8');
      if (taken.get(file) === manifest) continue;
      await kubelet.setStaticPod(mirrorPod(manifest, nodeName));
      taken.set(file, manifest);
    }
  };
  // An installer's pod changes when it has finished.
  return new SyncLoop(
    cluster,
    () => together([...folders].map(scan)),
    (resource) => resource === pods,
  ).run(cluster.signal);
}
