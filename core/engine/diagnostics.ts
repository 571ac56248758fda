import type { History } from '../history/live/history.js';
import type { Client } from '../kube/client.js';
import { messageOf } from '../base/errors.js';
import { readLog } from '../kube/log.js';
import { describeRef, events, pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import { containersOf, describePod, isOperatorPod } from '../openshift/pods.js';
import { clusterOperators, describeCondition, type WithConditions } from '../openshift/resources.js';
import { latestRevision, nodesOf } from '../openshift/revisions.js';
import { configIn } from '../openshift/state.js';
import type { ScenarioResult } from '../report/results.js';

type Diagnostic = ScenarioResult['evidence'][number];

const MOST = { characters: 48_000, events: 80, logLines: 200, logBytes: 1_000_000, logs: 8 };

function statusOf({ view }: History, operator: Operator): string[] {
  const { name, revisions } = operator;
  const conditionsOf = (object: WithConditions | undefined) =>
    (object?.status?.conditions ?? []).map((condition) => `  ${describeCondition(condition)}`);
  const summary = view.get({ resource: clusterOperators, name });
  const config = configIn(view, operator);
  const lines = summary ? [`ClusterOperator ${name}`, ...conditionsOf(summary)] : [];
  if (operator.config) {
    const revision = revisions ? `latest revision ${latestRevision(config)}, ` : '';
    lines.push(
      `${describeRef(operator.config)}: ${revision}log level "${config?.spec?.operatorLogLevel ?? ''}"`,
      ...nodesOf(config).map(
        (node) =>
          `  node ${node.nodeName}: revision ${node.currentRevision ?? 0}, target ${node.targetRevision || 'none'}`,
      ),
      ...conditionsOf(config),
    );
  }
  const running = podsOf(view, operator).filter((pod) => pod.status?.phase !== 'Succeeded');
  return [...lines, 'Pods', ...running.map((pod) => `  ${describePod(pod)}`)];
}

function podsOf(view: History['view'], { namespaces }: Operator): Pod[] {
  return namespaces.flatMap((each) => view.list({ resource: pods, namespace: each }));
}

function eventsOf({ view, startedAt }: History, { namespaces }: Operator): string[] {
  const all = namespaces.flatMap((each) => view.list({ resource: events, namespace: each }));
  // Timestamps are cut to whole seconds.
  const recent = all.filter(({ lastTimestamp }) => Date.parse(lastTimestamp ?? '') > startedAt - 1000);
  return recent
    .map((event) => `${event.lastTimestamp} ${event.type} ${event.reason} x${event.count ?? 1}: ${event.message}`)
    .sort()
    .slice(-MOST.events);
}

/** The operator's own log, and that of any container that has restarted or is not ready. */
function logsOf(client: Client, { view }: History, operator: Operator, signal: AbortSignal): Promise<Diagnostic>[] {
  const isOwn = (pod: Pod) => Number(isOperatorPod(pod, operator));
  const ownFirst = podsOf(view, operator).sort((a, b) => isOwn(b) - isOwn(a));
  const wanted = ownFirst.flatMap((pod) =>
    containersOf(pod).flatMap(({ name: container, ready, restartCount }) => {
      const source = { namespace: pod.metadata.namespace ?? '', pod: pod.metadata.name, container };
      if (!isOperatorPod(pod, operator) && (ready || pod.status?.phase !== 'Running')) return [];
      return (restartCount > 0 ? [false, true] : [false]).map((previous) => ({ source, previous }));
    }),
  );
  return wanted.slice(0, MOST.logs).map(async ({ source, previous }) => {
    const query = { previous, tailLines: MOST.logLines, limitBytes: MOST.logBytes };
    const text = await readLog(client, source, { query, signal, retryFor: 0 }).catch(
      (error: unknown) => `Not read: ${messageOf(error)}`,
    );
    return { name: `${previous ? 'Previous log' : 'Log'} of ${source.pod}, container ${source.container}`, text };
  });
}

/** What a developer would ask for first. It is gathered before cleanup can change it; logs only until `signal` aborts. */
export async function gatherEvidence(
  client: Client,
  history: History,
  operators: Operator[],
  signal: AbortSignal,
): Promise<Diagnostic[]> {
  const diagnostics = operators.flatMap((operator): (Diagnostic | Promise<Diagnostic>)[] => [
    { name: `Status of ${operator.name}`, text: statusOf(history, operator).join('\n') },
    { name: `Events of ${operator.name}`, text: eventsOf(history, operator).join('\n') },
    ...logsOf(client, history, operator, signal),
  ]);
  const gathered = await Promise.all(diagnostics.map((diagnostic) => Promise.resolve(diagnostic)));
  return gathered
    .filter(({ text }) => text)
    .map(({ name, text }) => ({ name, text: history.scrubber.scrub(text).slice(-MOST.characters) }));
}
