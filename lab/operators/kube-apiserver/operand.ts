import { createPublicKey } from 'node:crypto';
import type { Pod } from '../../../core/kube/types.js';
import type { LabApi } from '../../api/lab-api.js';
import { configMap, secret } from '../../api/resources.js';
import { decode } from '../../api/values.js';
import type { Restarts } from '../../control-plane/restarts.js';
import { ENCRYPTION_CONFIG } from '../../library-go/encryption.js';
import { idle, type Program } from '../../node/container.js';
import { ACTIVE_KEY } from './bound-token-signer.js';
import { KUBE_APISERVER } from './component.js';

const KEY_FOLDERS = ['sa-token-signing-certs', 'bound-sa-token-signing-certs'];
const PEM_BLOCK = /-----BEGIN [A-Z ]+-----[^-]+-----END /;

/** Like the real server, it refuses to start if one file of its revision holds no key. */
export function kubeApiServerOperand(cluster: LabApi): Program {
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

function publicHalf(privateKey: string): string | undefined {
  try {
    const key = createPublicKey(privateKey);
    return ['rsa', 'ec'].includes(key.asymmetricKeyType ?? '')
      ? key.export({ format: 'pem', type: 'spki' }).toString()
      : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Has the lab's real server take up what a new kube-apiserver pod would read at its start: that revision's encryption
 * config, and the signing key. That key is in no revision, so promoting it restarts nothing.
 */
export async function loadRevision({ client, signal }: LabApi, restarts: Restarts, { metadata }: Pod): Promise<void> {
  const namespace = KUBE_APISERVER.operandNamespace;
  if (metadata.namespace !== namespace || !metadata.labels?.apiserver) return;
  const { revision } = metadata.labels;
  const encryption = await client.get(secret(namespace, `${ENCRYPTION_CONFIG}-${revision}`), { signal });
  const signingKey = decode(await client.get(ACTIVE_KEY, { signal }), 'service-account.key') ?? '';
  const publicKey = publicHalf(signingKey);
  await restarts.install(Number(revision), {
    encryptionConfig: decode(encryption, ENCRYPTION_CONFIG),
    ...(publicKey && { signingKey, publicKeys: [publicKey] }),
  });
}
