import { pods } from '../../core/kube/resources.js';
import type { Condition } from '../../core/kube/types.js';
import { MANAGED_CONFIG } from '../api/names.js';
import { apiServers, secret } from '../api/resources.js';
import { condition, decode, encode, isTrue } from '../api/values.js';
import { apply, mirror } from './apply.js';
import type { Controller, SyncContext } from './controller.js';
import {
  createKey,
  listKeys,
  PROTECTION,
  qualified,
  renderConfig,
  type EncryptionKey,
  type GroupResource,
} from './encryption-keys.js';
import { migrate, NOT_MIGRATING, unmigrated } from './encryption-migration.js';

export const ENCRYPTION_CONFIG = 'encryption-config';

const MODES = ['identity', 'aescbc', 'aesgcm', 'KMS'];

export interface Encryption {
  resources: GroupResource[];
  /** How many API server pods there are when all is well. */
  replicas: number;
  /** In place of the step that has the stored data rewritten. */
  migrate?: typeof migrate;
  /** In place of reading the reason for a forced rotation. */
  forcedReason?: () => string;
}

/** The revision that every API server runs. Nothing moves on while they differ. */
function commonRevision({ cluster, component }: SyncContext, replicas: number): string | undefined {
  const servers = cluster.list(pods, component.operandNamespace).filter((pod) => pod.metadata.labels?.apiserver);
  const revisions = new Set(servers.map(({ metadata }) => metadata.labels?.revision));
  const ready = servers.length === replicas && servers.every((pod) => isTrue(pod, 'Ready'));
  // A real pod lingers while it stops, so there is no moment in a rollout at which all are ready.
  const templates = new Set(servers.map(({ metadata }) => metadata.labels?.['pod-template-hash']));
  return ready && revisions.size === 1 && templates.size === 1 ? [...revisions][0] : undefined;
}

/** The three configs that bring a key in: all can read it; all write with it; what is no longer needed goes. */
function stagesOf(resources: GroupResource[], keys: EncryptionKey[]) {
  const [key, previous] = keys;
  return {
    read: renderConfig(resources, keys.slice(0, 3), previous),
    write: renderConfig(resources, keys.slice(0, 3), key),
    final: renderConfig(resources, keys.slice(0, key?.mode === 'identity' ? 1 : 2), key),
  };
}

/** The condition `Encrypted` stays True throughout a rotation, and until the first rollout when encryption is being turned off. */
function encrypted(
  resources: GroupResource[],
  [key, previous]: EncryptionKey[],
  stage: 'none' | 'read' | 'write',
): Condition {
  const say = (holds: boolean, reason: string, message: string) => condition('Encrypted', holds, reason, message);
  const [pending] = key ? unmigrated(resources, key) : resources;
  const wasEncrypted = previous !== undefined && previous.mode !== 'identity';
  if (key?.mode === 'identity' && !(pending && stage === 'none')) {
    return pending
      ? say(false, 'DecryptionInProgress', 'Encryption mode set to identity and decryption is not finished')
      : say(false, 'DecryptionCompleted', 'Encryption mode set to identity and everything is decrypted');
  }
  if (!pending || wasEncrypted) {
    const names = resources.map(qualified).sort().reverse();
    return say(true, 'EncryptionCompleted', `All resources encrypted: ${names.join(', ')}`);
  }
  const state = stage === 'write' ? 'is being encrypted' : 'is not encrypted';
  return say(false, 'EncryptionInProgress', `Resource ${qualified(pending)} ${state}`);
}

async function publish(context: SyncContext, config: string, announce: () => void): Promise<void> {
  const { operandNamespace } = context.component;
  const managed = secret(MANAGED_CONFIG, `${ENCRYPTION_CONFIG}-${operandNamespace}`);
  const changes = decode(context.cluster.get(managed), ENCRYPTION_CONFIG) !== config;
  await apply(context, managed, { metadata: PROTECTION, data: encode({ [ENCRYPTION_CONFIG]: config }) });
  if (changes) announce();
  await mirror(context, managed, secret(operandNamespace, ENCRYPTION_CONFIG));
}

async function rotateIfAsked(
  context: SyncContext,
  encryption: Encryption,
  key: EncryptionKey | undefined,
): Promise<void> {
  const { cluster, status } = context;
  const mode = cluster.get({ resource: apiServers, name: 'cluster' })?.spec?.encryption?.type || 'identity';
  if (!MODES.includes(mode)) throw new Error(`unknown encryption mode configured: ${mode}`);
  const externalReason =
    encryption.forcedReason?.() ?? status.spec.unsupportedConfigOverrides?.encryption?.reason ?? '';
  const next = { id: (key?.id ?? 0) + 1, mode, externalReason };
  if (!key) {
    if (mode === 'identity') return status.setConditions(condition('Encrypted', false), NOT_MIGRATING);
    await status.setConditions(condition('Encrypted', false, 'EncryptionDisabled', 'Encryption is not enabled'));
    return createKey(context, next, 'key-does-not-exist');
  }
  if (mode !== key.mode) return createKey(context, next, 'encryption-mode-changed');
  // library-go makes no key for a changed reason under KMS, whose keys the provider rotates.
  const forced =
    mode !== 'identity' && mode !== 'KMS' && externalReason !== '' && externalReason !== key.externalReason;
  if (forced) await createKey(context, next, 'external-reason-changed');
}

/** library-go's key, state, migration and condition controllers, as one. */
export function encryptionController(encryption: Encryption): Controller {
  const { resources, replicas } = encryption;
  return {
    name: 'EncryptionStateController',
    async sync(context) {
      const { cluster, component, status, events } = context;
      const revision = commonRevision(context, replicas);
      if (revision === undefined) return;
      const keys = listKeys(context);
      const [key] = keys;
      if (!key) return rotateIfAsked(context, encryption, key);

      const copy = cluster.get(secret(component.operandNamespace, `${ENCRYPTION_CONFIG}-${revision}`));
      const deployed = decode(copy, ENCRYPTION_CONFIG);
      const stages = stagesOf(resources, keys);
      const pending = unmigrated(resources, key);
      const stage = deployed === stages.write ? 'write' : deployed === stages.read ? 'read' : 'none';
      const announce = (reason: string, message: (resource: string) => string) => () => {
        for (const resource of resources) events.record(reason, message(qualified(resource)));
      };

      if (pending.length === 0) {
        await publish(context, stages.final, () => undefined);
        await status.setConditions(encrypted(resources, keys, stage), NOT_MIGRATING);
        if (deployed === stages.final) await rotateIfAsked(context, encryption, key);
        return;
      }
      await status.setConditions(encrypted(resources, keys, stage));
      if (stage === 'none') {
        const added = (name: string) => `Resource "${name}" was added to encryption config without write key`;
        await publish(
          context,
          stages.read,
          key.id === 1 ? announce('EncryptionResourceAdded', added) : () => undefined,
        );
      } else if (stage === 'read') {
        const promoted = (name: string) => `Promoting key "${key.id}" for resource "${name}" to write key`;
        await publish(context, stages.write, announce('EncryptionKeyPromoted', promoted));
      } else await (encryption.migrate ?? migrate)(context, pending, key);
    },
  };
}
