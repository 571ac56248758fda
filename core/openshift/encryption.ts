import { secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { CONFIG_MANAGED, ENCRYPTION_CONFIG } from './names.js';
import type { Operator } from './operators/operator.js';
import { conditionOf, describeCondition } from './resources.js';
import { latestRevision } from './revisions.js';
import { configIn, type ClusterState, type Observation } from './state.js';

const PREFIX = 'encryption.apiserver.operator.openshift.io/';

export const KEY_SCOPE = { resource: secrets, namespace: CONFIG_MANAGED };

export function isEncryptionKey({ metadata }: Secret): boolean {
  return metadata.name.startsWith('encryption-key-');
}

function newestKey(state: ClusterState, operator: Operator): Secret | undefined {
  const number = ({ metadata }: Secret) => Number(metadata.name.split('-').at(-1));
  const keys = state
    .list(KEY_SCOPE)
    .filter((key) => isEncryptionKey(key) && key.metadata.labels?.[`${PREFIX}component`] === operator.namespace);
  return keys.sort((a, b) => number(a) - number(b)).at(-1);
}

function migratedResources(key: Secret): string[] {
  try {
    const { resources } = JSON.parse(key.metadata.annotations?.[`${PREFIX}migrated-resources`] ?? '') as {
      resources: { Resource: string }[];
    };
    return resources.map(({ Resource }) => Resource);
  } catch {
    return [];
  }
}

export function hasNewKey(now: ClusterState, before: ClusterState, operator: Operator): Observation {
  const name = newestKey(now, operator)?.metadata.name;
  const holds = name !== undefined && name !== newestKey(before, operator)?.metadata.name;
  return { holds, seen: name ? `its newest key is ${holds ? '' : 'still '}${name}` : 'it has no key Secret' };
}

export function hasEncryptionRevision(now: ClusterState, before: ClusterState, operator: Operator): Observation {
  const latest = latestRevision(configIn(now, operator));
  const name = `${ENCRYPTION_CONFIG}-${latest}`;
  const copy = now.get({ resource: secrets, namespace: operator.namespace, name });
  const isNew = latest > latestRevision(configIn(before, operator));
  return {
    holds: isNew && copy !== undefined,
    seen: `its latest revision is ${isNew ? '' : 'still '}${latest}, ${copy ? 'with' : 'without'} ${name}`,
  };
}

/** `Encrypted` stays True all through a rotation, so the key's own list of migrated resources is the proof. */
export function isMigrated(state: ClusterState, operator: Operator): Observation {
  const key = newestKey(state, operator);
  if (!key) return { holds: false, seen: 'it has no key Secret' };
  const migrated = migratedResources(key);
  const encrypted = conditionOf(configIn(state, operator), 'Encrypted');
  return {
    holds: operator.encrypts.every((each) => migrated.includes(each)) && encrypted?.status === 'True',
    seen: `Secret ${CONFIG_MANAGED}/${key.metadata.name} lists ${migrated.join(' and ') || 'nothing'} as migrated; ${encrypted ? describeCondition(encrypted) : 'no Encrypted condition'}`,
  };
}
