import { configMaps, secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { ACTIVE_SIGNING_KEY, BOUND_SIGNING_KEYS, PUBLIC_KEY } from './names.js';
import { kubeApiServer } from './operators/overrides.js';
import type { ClusterState, Observation } from './state.js';

const { namespace, home } = kubeApiServer;

function keysIn(state: ClusterState, name: string): [string, string][] {
  return Object.entries(state.get({ resource: configMaps, namespace, name })?.data ?? {});
}

function publicKeyOf(secret: Secret | undefined): string | undefined {
  return Buffer.from(secret?.data?.[PUBLIC_KEY] ?? '', 'base64').toString() || undefined;
}

function nextKey(state: ClusterState): string | undefined {
  return publicKeyOf(state.get({ resource: secrets, namespace: home, name: `next-${ACTIVE_SIGNING_KEY}` }));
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
