import { configMaps, secrets } from '../kube/resources.js';
import { BOUND_SIGNING_KEYS } from './names.js';
import { kubeApiServer } from './operators/known.js';
import { nodesOf } from './revisions.js';
import type { ClusterState, Observation } from './state.js';

const { namespace, home, config } = kubeApiServer;
const PUBLIC_KEY = 'service-account.pub';

/** Recorded values are digests, and a ConfigMap's may have a note after it. */
function keysIn(state: ClusterState, name: string): [string, string][] {
  const { data = {} } = state.get({ resource: configMaps, namespace, name }) ?? {};
  return Object.entries(data).map(([file, value]) => [file, value.split(' ')[0] ?? '']);
}

function nextKey(state: ClusterState): string | undefined {
  return (
    state.get({ resource: secrets, namespace: home, name: 'next-bound-service-account-signing-key' })?.data?.[
      PUBLIC_KEY
    ] || undefined
  );
}

function activeKey(state: ClusterState): string | undefined {
  return state.get({ resource: secrets, namespace, name: 'bound-service-account-signing-key' })?.data?.[PUBLIC_KEY];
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

/** A token signed with a key that some node lacks is refused by that node. */
export function everyNodeHasActiveKey(now: ClusterState): Observation {
  const lacking = nodesOf(now.get(config)).find(
    ({ currentRevision }) =>
      !keysIn(now, `${BOUND_SIGNING_KEYS}-${currentRevision}`).some(([, key]) => key === activeKey(now)),
  );
  return {
    holds: !lacking,
    seen: lacking
      ? `node ${lacking.nodeName} is on revision ${lacking.currentRevision}, which lacks the key in use`
      : 'every node has the key in use',
  };
}
