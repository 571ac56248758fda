import { configMaps, daemonSets, deployments, pods } from '../kube/resources.js';
import type { DaemonSet, Deployment, KubeObject } from '../kube/types.js';
import { whyNotAtWork } from './leader.js';
import { REVISION_STATUS, revisionOfCopy } from './names.js';
import type { Operator } from './operators/operator.js';
import { describePod, isOperand, isReady, isSpent } from './pods.js';
import {
  unhealthyConditions,
  clusterOperators,
  conditionOf,
  degradedConditions,
  describeCondition,
} from './resources.js';
import { latestRevision, nodesBehind, nodesOf } from './revisions.js';
import { configIn, type ClusterState, type Observation } from './state.js';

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

function unfinishedDaemonSet({ metadata, status }: DaemonSet): string | undefined {
  // Its controller has not seen it yet. The quiet period starts again when it has.
  if (status?.observedGeneration === undefined) return undefined;
  const { desiredNumberScheduled: wanted, updatedNumberScheduled = 0, numberAvailable = 0 } = status;
  const done =
    status.observedGeneration >= (metadata.generation ?? 0) &&
    updatedNumberScheduled >= wanted &&
    numberAvailable >= wanted;
  return done
    ? undefined
    : `DaemonSet ${metadata.name} has ${updatedNumberScheduled} updated and ${numberAvailable} available of ${wanted}`;
}

/** An API server's operator puts its resource's generation into the pods, so that any change of its spec replaces them. */
const SPEC_GENERATION = 'operator.openshift.io/dep-desired.generation';

/** The operator reports a generation as seen some seconds before its Deployment follows. */
function unappliedSpec(state: ClusterState, operator: Operator): string | undefined {
  const generation = configIn(state, operator)?.metadata.generation ?? 0;
  const lagging = state
    .list({ resource: deployments, namespace: operator.namespace })
    .find(({ spec }) => Number(spec?.template?.metadata?.annotations?.[SPEC_GENERATION]) < generation);
  return lagging && `Deployment ${lagging.metadata.name} does not have generation ${generation} of its spec yet`;
}

/** The rollout of its operand that is under way, or that its latest spec is about to start. */
export function rolloutUnderWay(state: ClusterState, operator: Operator): string | undefined {
  const [behind] = nodesBehind(configIn(state, operator));
  if (behind)
    return `node ${behind.nodeName} is on revision ${behind.currentRevision ?? 0} of ${latestRevision(configIn(state, operator))}`;
  const workloads = state.list({ resource: deployments, namespace: operator.namespace });
  return unappliedSpec(state, operator) ?? workloads.map(unfinishedRollout).find(Boolean);
}

export function unfinishedWorkload(state: ClusterState, { namespaces }: Operator): string | undefined {
  return namespaces
    .flatMap((namespace) => [
      ...state.list({ resource: deployments, namespace }).map(unfinishedRollout),
      ...state.list({ resource: daemonSets, namespace }).map(unfinishedDaemonSet),
    ])
    .find(Boolean);
}

/** Why the operand does not run on the latest revision everywhere, if it does not. */
export function unfinishedRevision(state: ClusterState, operator: Operator): string | undefined {
  const config = configIn(state, operator);
  const latest = latestRevision(config);
  if (latest === 0) return 'it has no revision yet';
  const [behind] = nodesBehind(config);
  if (behind) return `node ${behind.nodeName} is on revision ${behind.currentRevision ?? 0} of ${latest}`;
  if (!operator.operandLabel) return undefined;

  const operands = state
    .list({ resource: pods, namespace: operator.namespace })
    .filter((pod) => isOperand(pod, operator) && !isSpent(pod));
  const lagging = operands.find((pod) => !isReady(pod) || pod.metadata.labels?.revision !== String(latest));
  if (lagging) return `${describePod(lagging)} on revision ${lagging.metadata.labels?.revision} of ${latest}`;
  const wanted = Math.max(1, nodesOf(config).length);
  return operands.length < wanted ? `only ${operands.length} of ${wanted} pods exist` : undefined;
}

function unseenSpec(state: ClusterState, operator: Operator): string | undefined {
  const config = configIn(state, operator);
  const mode = config?.spec?.managementState;
  if (mode === 'Unmanaged') return 'it is Unmanaged, and so acts on nothing';
  // Many operators never report a generation.
  const [generation = 0, observed] = [config?.metadata.generation, config?.status?.observedGeneration];
  return observed && observed < generation
    ? `it has seen generation ${observed} of its spec, not ${generation}`
    : undefined;
}

function reportedTrouble(state: ClusterState, operator: Operator): string | undefined {
  const summary = state.get({ resource: clusterOperators, name: operator.name });
  const [trouble] = [
    ...degradedConditions(configIn(state, operator)),
    ...(summary ? unhealthyConditions(summary) : []),
  ];
  if (trouble) return describeCondition(trouble);
  // With revisions, the nodes and pods say more, and sooner.
  const progressing = operator.revisions ? undefined : conditionOf(summary, 'Progressing');
  return progressing?.status === 'True' && !progressing.isLeftOut ? describeCondition(progressing) : undefined;
}

/**
 * The operator is at work on its latest spec, nothing is Degraded, and its operand is rolled out. Progressing stays
 * False while a revision is being built, so this means little until it has held for a quiet period. `time` is epoch ms.
 */
export function settled(state: ClusterState, operator: Operator, time: number, skipsRollout = false): Observation {
  const stirring =
    (operator.deployment && whyNotAtWork(state, operator, time)) ??
    unseenSpec(state, operator) ??
    unappliedSpec(state, operator) ??
    reportedTrouble(state, operator) ??
    (operator.revisions && !skipsRollout ? unfinishedRevision(state, operator) : undefined) ??
    unfinishedWorkload(state, operator);
  const config = configIn(state, operator);
  const latest = latestRevision(config);
  const begun = state
    .list({ resource: configMaps, namespace: operator.namespace })
    .map(({ metadata }) => revisionOfCopy(metadata.name, REVISION_STATUS) ?? 0);
  const generations = operator.namespaces
    .flatMap((namespace) =>
      [deployments, daemonSets].flatMap((resource) => state.list<KubeObject>({ resource, namespace })),
    )
    .map(({ metadata }) => metadata.generation);
  return {
    holds: !stirring,
    seen:
      stirring ??
      (operator.revisions ? `every pod is Ready on revision ${latest}` : 'it is running, healthy and rolled out'),
    mark: [latest, Math.max(0, ...begun), config?.metadata.generation, ...generations].join(),
  };
}
