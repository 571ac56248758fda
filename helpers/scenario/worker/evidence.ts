import type { History } from '../../history/live/history.js';
import type { Client } from '../../kube/client.js';
import { messageOf } from '../../base/errors.js';
import { readLog } from '../../kube/log.js';
import { events, pods } from '../../kube/resources.js';
import type { Pod } from '../../kube/types.js';
import { OPERATORS, type Operator } from '../../openshift/operators/known.js';
import { containersOf, describePod, isOperatorPod } from '../../openshift/pods.js';
import { clusterOperators, describeCondition } from '../../openshift/resources.js';
import { latestRevision, nodesOf } from '../../openshift/revisions.js';
import type { ScenarioResult } from '../../report/results.js';

type Exhibit = ScenarioResult['evidence'][number];

const MOST = { characters: 48_000, events: 80, logLines: 200, logBytes: 1_000_000, logs: 8 };

function statusOf({ view }: History, name: string, operator: Operator | undefined): string[] {
  const summary = view.get({ resource: clusterOperators, name })?.status?.conditions ?? [];
  const lines = [`ClusterOperator ${name}`, ...summary.map((condition) => `  ${describeCondition(condition)}`)];
  if (!operator) return lines;
  const config = view.get(operator.config);
  return [
    ...lines,
    `${operator.config.resource.kind} cluster: latest revision ${latestRevision(config)}, log level "${config?.spec?.operatorLogLevel ?? ''}"`,
    ...nodesOf(config).map(
      (node) =>
        `  node ${node.nodeName}: revision ${node.currentRevision ?? 0}, target ${node.targetRevision || 'none'}`,
    ),
    ...(config?.status?.conditions ?? []).map((condition) => `  ${describeCondition(condition)}`),
    'Pods',
    ...podsOf(view, operator)
      .filter((pod) => pod.status?.phase !== 'Succeeded')
      .map((pod) => `  ${describePod(pod)}`),
  ];
}

function podsOf(view: History['view'], { home, namespace }: Operator): Pod[] {
  return [home, namespace].flatMap((each) => view.list({ resource: pods, namespace: each }));
}

function eventsOf({ view, startedAt }: History, { home, namespace }: Operator): string[] {
  const all = [home, namespace].flatMap((each) => view.list({ resource: events, namespace: each }));
  // Timestamps are cut to whole seconds.
  const recent = all.filter(({ lastTimestamp }) => Date.parse(lastTimestamp ?? '') > startedAt - 1000);
  return recent
    .map((event) => `${event.lastTimestamp} ${event.type} ${event.reason} x${event.count ?? 1}: ${event.message}`)
    .sort()
    .slice(-MOST.events);
}

/** The operator's own log, and that of any container that has restarted or is not ready. */
function logsOf(client: Client, { view }: History, operator: Operator, signal: AbortSignal): Promise<Exhibit>[] {
  const wanted = podsOf(view, operator).flatMap((pod) =>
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
  names: string[],
  signal: AbortSignal,
): Promise<Exhibit[]> {
  const exhibits = names.flatMap((name): (Exhibit | Promise<Exhibit>)[] => {
    const operator = OPERATORS.find((each) => each.name === name);
    const status = { name: `Status of ${name}`, text: statusOf(history, name, operator).join('\n') };
    if (!operator) return [status];
    return [
      status,
      { name: `Events of ${name}`, text: eventsOf(history, operator).join('\n') },
      ...logsOf(client, history, operator, signal),
    ];
  });
  const gathered = await Promise.all(exhibits.map((exhibit) => Promise.resolve(exhibit)));
  return gathered
    .filter(({ text }) => text)
    .map(({ name, text }) => ({ name, text: history.scrubber.scrub(text).slice(-MOST.characters) }));
}
