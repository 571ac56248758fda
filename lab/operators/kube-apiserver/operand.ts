import type { LabApi } from '../../api/lab-api.js';
import { configMap } from '../../api/resources.js';
import { untilAborted, type Program } from '../../node/container.js';

const KEY_FOLDERS = ['sa-token-signing-certs', 'bound-sa-token-signing-certs'];
const PEM_BLOCK = /-----BEGIN [A-Z ]+-----[^-]+-----END /;

/** Any container that the lab has no part for. It finishes at once if its pod is meant to finish. */
export function idle(name: string): Program {
  return async ({ pod, log, signal }) => {
    log.klog('I', 'lab.go:1', `Starting a stand-in for ${name}`);
    if (pod.spec?.restartPolicy === 'Always') await untilAborted(signal);
  };
}

/** Like the real server, it refuses to start if one file of its revision holds no key. */
export function kubeApiServer(cluster: LabApi): Program {
  return async (run) => {
    const { namespace = '', labels } = run.pod.metadata;
    for (const folder of KEY_FOLDERS) {
      const files = cluster.get(configMap(namespace, `${folder}-${labels?.revision}`))?.data ?? {};
      const bad = Object.keys(files).find((file) => !PEM_BLOCK.test(files[file] ?? ''));
      if (bad === undefined) continue;
      const path = `/etc/kubernetes/static-pod-resources/configmaps/${folder}/${bad}`;
      throw new Error(
        `Error: error reading public key file ${path}: data does not contain any valid RSA or ECDSA public keys`,
      );
    }
    await idle('kube-apiserver')(run);
  };
}
