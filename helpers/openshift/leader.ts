import { configMaps, leases, pods } from '../kube/resources.js';
import type { Lease, Pod } from '../kube/types.js';
import type { Operator } from './operators/known.js';
import { describePod, isOperatorPod, isReady } from './pods.js';
import type { ClusterState, Observation } from './state.js';

type LeaderRecord = NonNullable<Lease['spec']>;

/** The lock is a ConfigMap up to 4.9, a Lease from 4.13, and both in between. */
export function leaderIn(lock: Lease | undefined): LeaderRecord | undefined {
  const annotation = lock?.metadata.annotations?.['control-plane.alpha.kubernetes.io/leader'];
  if (annotation === undefined) return lock?.spec;
  try {
    return JSON.parse(annotation) as LeaderRecord;
  } catch {
    return undefined;
  }
}

function leaderOf(state: ClusterState, operator: Operator): LeaderRecord | undefined {
  const lock = { namespace: operator.home, name: operator.lock };
  return leaderIn(state.get({ resource: leases, ...lock }) ?? state.get({ resource: configMaps, ...lock }));
}

function newPods(now: ClusterState, before: ClusterState, operator: Operator): Pod[] {
  const scope = { resource: pods, namespace: operator.home };
  const old = new Set(before.list(scope).map((pod) => pod.metadata.uid));
  return now.list(scope).filter((pod) => isOperatorPod(pod, operator) && !old.has(pod.metadata.uid));
}

export function runsInNewPod(now: ClusterState, before: ClusterState, operator: Operator): Observation {
  const fresh = newPods(now, before, operator);
  return { holds: fresh.some(isReady), seen: fresh.map(describePod).join('; ') || 'there is no new pod' };
}

/** A dead operator's ClusterOperator stays green, so only the lock can prove that its successor is at work. */
export function leadsFromNewPod(now: ClusterState, before: ClusterState, operator: Operator): Observation {
  const { holderIdentity: holder, acquireTime = '' } = leaderOf(now, operator) ?? {};
  if (!holder) return { holds: false, seen: `nobody holds ${operator.lock}` };
  // Early releases name the holder by a bare UUID, and then only the time ties it to a pod.
  const isHolder = ({ metadata }: Pod) =>
    holder.startsWith(operator.deployment)
      ? holder.startsWith(`${metadata.name}_`)
      : holder !== leaderOf(before, operator)?.holderIdentity &&
        Date.parse(acquireTime) >= Date.parse(metadata.creationTimestamp ?? '');
  return {
    holds: newPods(now, before, operator).filter(isReady).some(isHolder),
    seen: `${operator.lock} is held by ${holder}`,
  };
}
