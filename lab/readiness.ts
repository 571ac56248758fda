import { deployments, describeRef, groupOf, type Ref, type Resource } from '../core/kube/resources.js';
import type { Condition, KubeObject } from '../core/kube/types.js';
import { conditionId, leavingOut, type LeftOutCondition } from '../core/openshift/left-out-conditions.js';
import type { LabApi } from './api/lab-api.js';
import {
  clusterOperators,
  clusterVersions,
  configMap,
  describeManifest,
  type OperatorResource,
  type PublishedStatus,
} from './api/resources.js';
import { isTrue } from './api/values.js';
import type { Component } from './library-go/component.js';
import type { ContainerLogLine } from './node/container-log.js';
import type { PodWorker } from './node/pod-worker.js';
import { isMirror } from './node/static-pod.js';
import type { Checkout } from './payload/checkout.js';
import { definedResource, isDefinition } from './payload/definitions.js';
import type { PayloadEntry } from './payload/installation.js';

/** An operator's container that has failed this often will not come up. */
const CRASH_LOOP_RESTARTS = 7;
/** What an operand logs later than this is its daily work. */
const LONGEST_START = 90_000;
const LAST_LINES = { crashed: 12, running: 3 };

/** The ids of the conditions that have stayed bad, and are no longer waited for. */
type LeftOut = ReadonlySet<string>;

function badConditionsOf(object: PublishedStatus): Condition[] {
  return (object.status?.conditions ?? []).filter(({ type, status }) =>
    status === 'True'
      ? /(Degraded|Progressing|Failing)$/.test(type)
      : status === 'False' && /(Available|ReleaseAccepted)$/.test(type),
  );
}

function unhealthyConditions(object: PublishedStatus | undefined, leftOut: LeftOut): string[] {
  return (object ? badConditionsOf(object).filter(({ type }) => !leftOut.has(conditionId(object, type))) : []).map(
    ({ type, status, reason, message }) => `${type}=${status}: ${message || reason || ''}`,
  );
}

/** From an operator's own resource, which shows at once what its ClusterOperator hides for minutes. */
function unfinishedWork(cluster: LabApi, config: Ref<OperatorResource>, leftOut: LeftOut): string[] {
  const bad = unhealthyConditions(cluster.get(config), leftOut);
  return bad.length > 0 ? bad : unfinishedRollout(cluster, config);
}

function unfinishedRollout(cluster: LabApi, config: Ref<OperatorResource>): string[] {
  const { latestAvailableRevision: latest, nodeStatuses = [] } = cluster.get(config)?.status ?? {};
  return nodeStatuses.some((node) => node.currentRevision !== latest) ? [`it is rolling out revision ${latest}`] : [];
}

function unhealthy(cluster: LabApi, ref: Ref<PublishedStatus>, leftOut: LeftOut): string[] {
  const object = cluster.get(ref);
  const bad = unhealthyConditions(object, leftOut);
  const isExcused = object !== undefined && leftOut.has(conditionId(object, 'Available'));
  return bad.length > 0 || isExcused || isTrue(object, 'Available')
    ? bad
    : [`${describeRef(ref)} is not Available yet`];
}

function unavailable(cluster: LabApi, { metadata: { namespace, name } }: KubeObject): string[] {
  const { metadata, spec, status = {} } = cluster.get({ resource: deployments, namespace, name }) ?? {};
  const counts = [status.replicas, status.updatedReplicas, status.availableReplicas];
  if (
    metadata &&
    status.observedGeneration === metadata.generation &&
    counts.every((count = 0) => count === spec?.replicas)
  )
    return [];
  const refusal = status.conditions?.find(({ type }) => type === 'ReplicaFailure')?.message;
  return [`Deployment ${namespace}/${name} is not available yet${refusal ? `: ${refusal}` : ''}`];
}

/** Where an operator's manifests say that it runs and reports. */
function placesIn(entries: PayloadEntry[]) {
  const refsOf = (isWanted: (resource: Resource) => boolean) =>
    entries
      .filter(({ resource }) => isWanted(resource))
      .map(({ resource, manifest: { metadata } }) => ({
        resource,
        namespace: metadata.namespace,
        name: metadata.name,
      }));
  return {
    workloads: entries.filter(({ resource }) => resource.kind === 'Deployment').map(({ manifest }) => manifest),
    configs: refsOf(({ apiVersion }) =>
      groupOf(apiVersion).endsWith('operator.openshift.io'),
    ) as Ref<OperatorResource>[],
    summaries: refsOf(({ kind }) => kind === clusterOperators.kind) as Ref<PublishedStatus>[],
  };
}

/** What keeps an operator from being settled, as far as its manifests tell where to look. Empty once it is. */
export function unreadyReasons(cluster: LabApi, entries: PayloadEntry[], leftOut: LeftOut = new Set()): string[] {
  const { workloads, configs, summaries } = placesIn(entries);
  const down = workloads.flatMap((manifest) => unavailable(cluster, manifest));
  if (down.length > 0) return down;
  const work = configs.flatMap((config) => unfinishedWork(cluster, config, leftOut));
  return work.length > 0 ? work : summaries.flatMap((summary) => unhealthy(cluster, summary, leftOut));
}

/** The bad conditions of an operator that runs, and has no rollout of static pods to finish. */
export function badConditions(cluster: LabApi, entries: PayloadEntry[], operator: string): LeftOutCondition[] {
  const { workloads, configs, summaries } = placesIn(entries);
  const isRunning = workloads.every((manifest) => unavailable(cluster, manifest).length === 0);
  if (!isRunning || configs.some((config) => unfinishedRollout(cluster, config).length > 0)) return [];
  return [...summaries, ...configs]
    .flatMap((ref) => cluster.get<PublishedStatus>(ref) ?? [])
    .flatMap((object) => badConditionsOf(object).flatMap((condition) => leavingOut(object, condition, operator)));
}

export function clusterVersionReasons(cluster: LabApi): string[] {
  return unhealthy(cluster, { resource: clusterVersions, name: 'version' }, new Set());
}

/** Stand-ins are so quick that a lab could be called settled between a revision's start and its announcement. */
export function unbuiltRevision(cluster: LabApi, { config, operandNamespace }: Component): string[] {
  const latest = cluster.get({ resource: config, name: 'cluster' })?.status?.latestAvailableRevision ?? 0;
  if (latest === 0) return ['it has no revision yet'];
  return cluster.get(configMap(operandNamespace, `revision-status-${latest + 1}`))
    ? [`it is building revision ${latest + 1}`]
    : [];
}

/**
 * When an operator's binary last showed that it is starting as its operand, as the service-ca operator's does. No probe
 * is run, so such a pod is Ready well before it has begun to work.
 */
export function operandActiveAt(workers: PodWorker[], { deployment, image }: Checkout): number {
  const times = workers
    .filter(
      ({ pod }) => pod.metadata.namespace !== deployment.metadata.namespace && pod.spec?.restartPolicy === 'Always',
    )
    .flatMap(({ containers }) => containers.filter(({ spec }) => spec.image === image))
    .flatMap(({ log, status }) => {
      const startedAt = Date.parse(status.state?.running?.startedAt ?? '');
      return startedAt ? Math.min(log?.lines.at(-1)?.at ?? startedAt, startedAt + LONGEST_START) : [];
    });
  return Math.max(0, ...times);
}

const textOf = (lines: ContainerLogLine[] = []) => lines.map(({ text }) => text.slice(0, 600));

/** The last output of a container of this pod and image that keeps dying. */
export function crashOf(workers: PodWorker[], { deployment, image }: Checkout): string | undefined {
  const container = workers
    .filter(({ pod }) => pod.metadata.namespace === deployment.metadata.namespace)
    .flatMap(({ containers, initContainers }) => [...initContainers, ...containers])
    .find(
      ({ spec, status }) => spec.image === image && status.restartCount >= CRASH_LOOP_RESTARTS && status.state?.waiting,
    );
  if (!container) return undefined;
  const all = textOf(container.previousLog?.lines);
  // A Go program's stack trace follows its last output.
  const cause = all.findLastIndex((line) => /^(F\d{4} |panic: |Error: )/.test(line));
  const words = cause < 0 ? all.slice(-LAST_LINES.crashed) : all.slice(cause, cause + LAST_LINES.crashed);
  const code = container.status.lastState?.terminated?.exitCode;
  return `its container ${container.spec.name} keeps exiting, with code ${code}. Its last output:\n  ${words.join('\n  ')}`;
}

/** What any pod waits for. The operand's matter as much as the operator's own. */
export function pendingPods(workers: PodWorker[]): string[] {
  return workers.flatMap(({ pod: { metadata }, waitingFor }) =>
    waitingFor.map(({ message }) => `pod ${metadata.namespace}/${metadata.name}: ${message}`),
  );
}

/** The conditions of the kinds that an operator defines. They often name a cause that its ClusterOperator only sums up. */
export async function ownConditions({ client, signal }: LabApi, { manifests }: Checkout): Promise<string[]> {
  const kinds = manifests.filter(isDefinition).map((definition) => definedResource(definition).resource);
  const lists = await Promise.allSettled(kinds.map((resource) => client.list({ resource }, { signal, retryFor: 0 })));
  return lists
    .flatMap((list) => (list.status === 'fulfilled' ? (list.value.items as PublishedStatus[]) : []))
    .flatMap((object) => {
      return Array.isArray(object.status?.conditions)
        ? unhealthyConditions(object, new Set()).map((text) => `${describeManifest(object)} ${text}`)
        : [];
    });
}

/** The latest errors in the logs of an operator's image. */
export function recentErrors(workers: PodWorker[], image: string): string[] {
  const isError = (line: string) => /^[WEF]\d{4} |\b(error|waiting|fail)/i.test(line);
  return workers.toReversed().flatMap(({ pod, containers }) => {
    const own = containers.filter(({ spec }) => spec.image === image);
    if (own.length === 0 || isMirror(pod)) return [];
    const logged = own
      .filter(({ status }) => status.state?.terminated?.exitCode !== 0)
      .flatMap(({ log }) => {
        const lines = textOf(log?.lines.slice(-200));
        const errors = lines.filter(isError);
        return errors.length > 0 ? errors.slice(-LAST_LINES.running) : lines.slice(-1);
      });
    return logged.map((line) => `pod ${pod.metadata.name}: ${line}`);
  });
}
