import { createHash } from 'node:crypto';
import { configMaps, secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { ACTIVE_SIGNING_KEY, BOUND_SIGNING_KEYS, PUBLIC_KEY } from './names.js';
import { kubeApiServer } from './operators/overrides.js';
import type { ClusterState, Observation } from './state.js';

const { namespace, home } = kubeApiServer;

function keysIn(state: ClusterState, name: string): [string, string][] {
  return Object.entries(state.get({ resource: configMaps, namespace, name })?.data ?? {});
}

export function publicKeyOf(secret: Secret | undefined): string | undefined {
  return Buffer.from(secret?.data?.[PUBLIC_KEY] ?? '', 'base64').toString() || undefined;
}

export const NEXT_KEY = { resource: secrets, namespace: home, name: `next-${ACTIVE_SIGNING_KEY}` };

function nextKey(state: ClusterState): string | undefined {
  return publicKeyOf(state.get(NEXT_KEY));
}

function activeKey(state: ClusterState): string | undefined {
  return publicKeyOf(state.get({ resource: secrets, namespace, name: ACTIVE_SIGNING_KEY }));
}

/** The new public key stands beside the old ones, which tokens in use still need. */
export function nextKeyIsPublished(now: ClusterState, before: ClusterState): Observation {
  const [keys, old] = [new Map(keysIn(now, BOUND_SIGNING_KEYS)), new Map(keysIn(before, BOUND_SIGNING_KEYS))];
  const lost = [...old].find(([file, key]) => keys.get(file) !== key);
  if (lost) return { holds: false, seen: `${lost[0]} has gone from ConfigMap ${BOUND_SIGNING_KEYS}, or has changed` };
  const added = [...keys].find(([file, key]) => !old.has(file) && key === nextKey(now));
  return {
    holds: added !== undefined,
    seen: `ConfigMap ${BOUND_SIGNING_KEYS} ${added ? `has it as ${added[0]}` : 'lacks it'}, and keeps its ${old.size} earlier`,
  };
}

export function nextKeyIsActive(now: ClusterState, before: ClusterState): Observation {
  const holds = activeKey(now) !== activeKey(before) && activeKey(now) === nextKey(now);
  return { holds, seen: `Secret bound-service-account-signing-key ${holds ? 'holds' : 'does not hold'} the new key` };
}

/** As a token's header names a key: the SHA-256 of its SPKI bytes. */
export function keyIdOf(pem: string | undefined): string | undefined {
  return (
    pem &&
    createHash('sha256')
      .update(Buffer.from(pem.replaceAll(/-----[^-]+-----/g, ''), 'base64'))
      .digest('base64url')
  );
}

/** `keyId` is that of a token which has just been issued. */
export function nextKeySigns(now: ClusterState, before: ClusterState, keyId: string | undefined): Observation {
  if (keyId === undefined) return { holds: false, seen: 'a fresh token names no key' };
  if (keyId === keyIdOf(activeKey(before)))
    return { holds: false, seen: `a fresh token is still signed by the old key, ${keyId}` };
  const holds = keyId === keyIdOf(nextKey(now));
  return { holds, seen: `a fresh token is signed by ${holds ? 'the new' : 'another'} key, ${keyId}` };
}

/** The operator has met the empty key: it says so, or has tried to replace the Secret. It has published nothing. */
export function emptyKeyIsRefused(now: ClusterState, before: ClusterState, log: string[]): Observation {
  const old = new Map(keysIn(before, BOUND_SIGNING_KEYS));
  const [added] = keysIn(now, BOUND_SIGNING_KEYS).find(([file]) => !old.has(file)) ?? [];
  if (added) return { holds: false, seen: `it has published ${added}` };
  if (log.some((line) => line.includes(`no current ${PUBLIC_KEY} found`)))
    return { holds: true, seen: `it logs "no current ${PUBLIC_KEY} found", and has published nothing` };
  const holds = now.get(NEXT_KEY)?.metadata.deletionTimestamp !== undefined;
  return {
    holds,
    seen: holds ? 'it has tried to replace the Secret, and has published nothing' : 'it has shown no sign of trying',
  };
}
