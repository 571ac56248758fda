import { configMaps, deployments, pods } from '../kube/resources.js';
import type { Deployment } from '../kube/types.js';
import { REVISION_STATUS, revisionOfCopy } from './names.js';
import type { Operator } from './operators/known.js';
import { describePod, isOperand, isReady, isSpent } from './pods.js';
import { degradedConditions, describeCondition } from './resources.js';
import { latestRevision, nodesBehind, nodesOf } from './revisions.js';
import type { ClusterState, Observation } from './state.js';

export function unfinishedRollout({ metadata, spec, status = {} }: Deployment): string | undefined {
  const { replicas = 0, updatedReplicas = 0, availableReplicas = 0, observedGeneration = 0 } = status;
  const wanted = spec?.replicas ?? 1;
  const done =
    observedGeneration >= (metadata.generation ?? 0) &&
    [replicas, updatedReplicas, availableReplicas].every((count) => count === wanted);
  return done
    ? undefined
    : `Deployment ${metadata.name} has ${updatedReplicas} updated and ${availableReplicas} available of ${wanted}`;
}

function whatStirs(state: ClusterState, operator: Operator): string | undefined {
  const config = state.get(operator.config);
  const latest = latestRevision(config);
  if (latest === 0) return 'it has no revision yet';
  const [degraded] = degradedConditions(config);
  if (degraded) return describeCondition(degraded);
  const [behind] = nodesBehind(config);
  if (behind) return `node ${behind.nodeName} is on revision ${behind.currentRevision ?? 0} of ${latest}`;

  const operands = state
    .list({ resource: pods, namespace: operator.namespace })
    .filter((pod) => isOperand(pod, operator) && !isSpent(pod));
  const lagging = operands.find((pod) => !isReady(pod) || pod.metadata.labels?.revision !== String(latest));
  if (lagging) return `${describePod(lagging)} on revision ${lagging.metadata.labels?.revision} of ${latest}`;
  const wanted = Math.max(1, nodesOf(config).length);
  if (operands.length < wanted) return `only ${operands.length} of ${wanted} pods exist`;
  if (operator.staticPods) return undefined;
  return state.list({ resource: deployments, namespace: operator.namespace }).map(unfinishedRollout).find(Boolean);
}

/**
 * Every pod is Ready on the latest revision, and nothing is Degraded. Progressing stays False while a revision is
 * being built, so this means little until it has held for a quiet period.
 */
export function settled(state: ClusterState, operator: Operator): Observation {
  const stirring = whatStirs(state, operator);
  const latest = latestRevision(state.get(operator.config));
  const begun = state
    .list({ resource: configMaps, namespace: operator.namespace })
    .map(({ metadata }) => revisionOfCopy(metadata.name, REVISION_STATUS) ?? 0);
  return {
    holds: !stirring,
    seen: stirring ?? `every pod is Ready on revision ${latest}`,
    mark: `${latest}/${Math.max(0, ...begun)}`,
  };
}
