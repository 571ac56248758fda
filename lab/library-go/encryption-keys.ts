import { randomBytes } from 'node:crypto';
import { secrets } from '../../core/kube/resources.js';
import type { Secret } from '../../core/kube/types.js';
import { MANAGED_CONFIG } from '../api/names.js';
import type { SyncContext } from './controller.js';

export const PREFIX = 'encryption.apiserver.operator.openshift.io';
const KEY_FIELD = `${PREFIX}-key`;

/** What every Secret that holds key material carries. */
export const PROTECTION = {
  finalizers: [`${PREFIX}/deletion-protection`],
  annotations: { 'kubernetes.io/description': 'Do not edit: without this key, the data in etcd cannot be read.' },
};

/** Capitalised, as in the annotation `migrated-resources`. */
export interface GroupResource {
  Group: string;
  Resource: string;
}

export interface EncryptionKey {
  id: number;
  mode: string;
  externalReason: string;
  migrated: GroupResource[];
  secret: Secret;
}

export function qualified({ Group, Resource }: GroupResource): string {
  return Group ? `${Resource}.${Group}` : Resource;
}

/** The newest first. */
export function listKeys({ cluster, component }: SyncContext): EncryptionKey[] {
  return cluster
    .list(secrets, MANAGED_CONFIG)
    .filter(({ metadata }) => metadata.name.startsWith(`encryption-key-${component.operandNamespace}-`))
    .map((secret) => {
      const annotation = (name: string) => secret.metadata.annotations?.[`${PREFIX}/${name}`] ?? '';
      const { resources = [] } = JSON.parse(annotation('migrated-resources') || '{}') as {
        resources?: GroupResource[];
      };
      const id = Number(secret.metadata.name.split('-').at(-1));
      return {
        id,
        mode: annotation('mode'),
        externalReason: annotation('external-reason'),
        migrated: resources,
        secret,
      };
    })
    .sort((a, b) => b.id - a.id);
}

export async function createKey(
  { cluster, component, events }: SyncContext,
  { id, mode, externalReason }: Pick<EncryptionKey, 'id' | 'mode' | 'externalReason'>,
  internalReason: string,
): Promise<void> {
  const name = `encryption-key-${component.operandNamespace}-${id}`;
  const annotations = {
    ...PROTECTION.annotations,
    [`${PREFIX}/mode`]: mode,
    [`${PREFIX}/internal-reason`]: internalReason,
    [`${PREFIX}/external-reason`]: externalReason,
  };
  const labels = { [`${PREFIX}/component`]: component.operandNamespace };
  await cluster.create(secrets, {
    metadata: { ...PROTECTION, namespace: MANAGED_CONFIG, name, labels, annotations },
    data: { [KEY_FIELD]: (mode === 'identity' ? Buffer.alloc(16) : randomBytes(32)).toString('base64') },
  });
  events.record('EncryptionKeyCreated', `Secret "${name}" successfully created: ["${internalReason}"]`);
}

/** An EncryptionConfiguration that reads with all `keys` and writes with `write`; without one, in the clear. */
export function renderConfig(
  resources: GroupResource[],
  keys: EncryptionKey[],
  write: EncryptionKey | undefined,
): string {
  const entry = (mode: string, { id, secret }: EncryptionKey) => ({
    // The lab has no KMS provider, so a local key does its work.
    [mode === 'KMS' ? 'aesgcm' : mode]: { keys: [{ name: String(id), secret: secret.data?.[KEY_FIELD] }] },
  });
  const ciphers = keys.filter(({ mode }) => mode !== 'identity');
  const writer = ciphers.filter((key) => key === write).map((key) => entry(key.mode, key));
  const readers = ciphers.filter((key) => key !== write).map((key) => entry(key.mode, key));
  // The identity provider has no name, so library-go records such a key in an aesgcm entry that is never used.
  const placeholders = keys.filter(({ mode }) => mode === 'identity').map((key) => entry('aesgcm', key));
  const identity = { identity: {} };
  const providers = writer.length > 0 ? [...writer, ...readers, identity] : [identity, ...readers];
  return JSON.stringify({
    apiVersion: 'apiserver.config.k8s.io/v1',
    kind: 'EncryptionConfiguration',
    resources: resources.map((one) => ({ resources: [qualified(one)], providers: [...providers, ...placeholders] })),
  });
}
