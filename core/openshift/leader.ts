import { formatDuration } from '../base/durations.js';
import { configMaps, leases, pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import { leaderIn, type LeaderRecord } from './leader-record.js';
import type { Operator } from './operators/operator.js';
import { describePod, isOperatorPod, isReady } from './pods.js';
import type { ClusterState, Observation } from './state.js';

const isNamed = (holder: string, pod: string) => `${holder}_`.startsWith(`${pod}_`);

function leaderOf(state: ClusterState, operator: Operator): LeaderRecord | undefined {
  if (!operator.lock) return undefined;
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
    holder.startsWith(`${operator.deployment}-`)
      ? isNamed(holder, metadata.name)
      : holder !== leaderOf(before, operator)?.holderIdentity &&
        Date.parse(acquireTime) >= Date.parse(metadata.creationTimestamp ?? '');
  return {
    holds: newPods(now, before, operator).filter(isReady).some(isHolder),
    seen: `${operator.lock} is held by ${holder}`,
  };
}

/** Why the operator is not at work at `time` (epoch ms), if it is not. A dead operator's status stays as it left it. */
export function whyNotAtWork(state: ClusterState, operator: Operator, time: number): string | undefined {
  const own = state.list({ resource: pods, namespace: operator.home }).filter((pod) => isOperatorPod(pod, operator));
  const ready = own.filter((pod) => isReady(pod) && !pod.metadata.deletionTimestamp);
  if (ready.length === 0)
    return `it is not running: ${own.map(describePod).join('; ') || `Deployment ${operator.deployment} has no pod`}`;

  const record = leaderOf(state, operator);
  if (!record) return undefined;
  const { holderIdentity: holder, renewTime = '', leaseDurationSeconds = Infinity } = record;
  if (!holder) return `nobody holds its lock ${operator.lock}`;
  if (holder.startsWith(`${operator.deployment}-`) && !ready.some(({ metadata }) => isNamed(holder, metadata.name)))
    return `its lock ${operator.lock} is held by ${holder}, which is not a Ready pod`;
  const idle = time - Date.parse(renewTime);
  return idle > leaseDurationSeconds * 1000
    ? `it has not renewed its lock ${operator.lock} for ${formatDuration(idle)}`
    : undefined;
}
