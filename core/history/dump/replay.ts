import { describeObject } from '../../kube/resources.js';
import type { KubeEvent } from '../../kube/types.js';
import { resourceOf } from '../../openshift/known-resources.js';
import { OperatorIndex } from '../../openshift/operators/operator-index.js';
import type { OperatorDescription } from '../../openshift/operators/operator.js';
import { SHARED_NAMESPACES } from '../../openshift/operators/overrides.js';
import { announcedWrite } from '../announcements.js';
import { RECORDING_FORMAT } from '../entries.js';
import { overviewOf } from '../overview.js';
import type { Consumer, FileFinder } from '../recording/reader.js';
import { operatorsOf } from './dump-operators.js';
import type { Gather } from './gather.js';
import type { LogPlace } from './layout.js';

/** Whether an operator has a hand in a namespace. */
export function isJudged(namespace: string | undefined, index: OperatorIndex): boolean {
  return namespace === undefined || SHARED_NAMESPACES.includes(namespace) || index.in(namespace) !== undefined;
}

/**
 * An operand's own log is of use only for its last words before a crash. Its controllers write as operators do.
 * Without the Deployments, as in an Insights archive, we may not know in which namespace an operator itself runs.
 */
export function isJudgedLog({ namespace, container, run }: LogPlace, index: OperatorIndex): boolean {
  const operators = index.allIn(namespace);
  if (operators.length === 0) return namespace === undefined;
  return (
    operators.some(({ home = namespace }) => home === namespace) ||
    run === 'previous' ||
    /-(controller|operator)$/.test(container ?? '')
  );
}

export interface Replayed {
  index: OperatorIndex;
  /** The files with a panic that were not judged, since nothing says whose logs they are. */
  strayPanics: string[];
}

/** The log that has the line, or else the file of the Event that announces the object's updates, or of the object. */
function fileHolding(
  gather: Gather,
  { check, object, proof: [line] = [] }: Parameters<FileFinder>[0],
): string | undefined {
  const log = line === undefined ? undefined : [...gather.logs.values()].find((one) => one.holds(line));
  if (log || object === undefined) return log?.file;
  const isHolder = (one: KubeEvent) =>
    check === 'no-hot-loop'
      ? announcedWrite(one.message ?? '')?.object === object
      : describeObject({ kind: one.kind ?? '', ...one.metadata }) === object;
  const holder = [...gather.objects.values()].find(isHolder);
  return holder && gather.files.get(holder);
}

/** Turns a gather into a history: each object as found, the log lines that were kept, and one tick at its time. */
export function replay(gather: Gather, descriptions: OperatorDescription[], consumer: Consumer): Replayed {
  const operators = operatorsOf(gather, descriptions);
  const index = new OperatorIndex(operators);
  const objects = [...gather.objects.values()].filter(
    ({ kind, metadata }) => kind === 'HostedCluster' || isJudged(metadata.namespace, index),
  );
  const allLogs = [...gather.logs.values()].filter(({ place }) => isJudgedLog(place, index));
  const podLogs = allLogs.filter(({ place }) => place.namespace !== undefined);
  // Beside the logs of pods, those that lie by themselves are of nodes and of tests.
  const logs = podLogs.length > 0 ? podLogs : allLogs;
  logs.sort((a, b) => Number(a.place.run === 'current') - Number(b.place.run === 'current'));

  const known = gather.startedAt ?? (gather.latestSeen() || undefined);
  const lines = logs.flatMap((log) => [...log.entries(known ?? Date.now())]);
  const tick = gather.startedAt ?? lines.reduce((latest, { at }) => Math.max(latest, at || 0), known ?? 0);
  const logLines = logs.reduce((sum, log) => sum + log.lines, 0);
  const { missing = [], ...overview } = overviewOf(objects, logLines);
  // A misspelt kind in the config file would otherwise go unnoticed.
  const unfound = descriptions.flatMap(({ config }) =>
    !config || objects.some(({ kind, metadata }) => kind === config.kind && metadata.name === config.name)
      ? []
      : `${config.kind} ${config.name}`,
  );
  const observe = consumer(
    {
      t: 0,
      startedAt: new Date(0).toISOString(),
      format: RECORDING_FORMAT,
      snapshot: true,
      operators,
      overview: {
        layout: gather.layout,
        path: gather.path,
        ...overview,
        missing: [...missing, ...unfound],
        time: tick === 0 ? undefined : new Date(tick).toISOString().replace(/\.\d+/, ''),
        timeIsGuessed: gather.startedAt === undefined,
        ...(gather.isQuoted && { isExcerpt: true }),
      },
    },
    (problem) => fileHolding(gather, problem),
  );
  // The checks count an object's updates as they come, so its Events come in order.
  const lastSeen = (object: KubeEvent) => Date.parse(object.lastTimestamp ?? '') || 0;
  const dated = objects.map((object) => ({ object, at: lastSeen(object) })).sort((a, b) => a.at - b.at);
  for (const { object } of dated) {
    const resource = resourceOf(object.apiVersion ?? '', object.kind ?? '').id;
    observe({ t: 0, resource, type: 'ADDED', initial: true, object });
  }
  for (const line of lines) observe(line);
  observe({ t: tick, tick });
  return { index, strayPanics: allLogs.filter((log) => log.hasPanic && !logs.includes(log)).map(({ file }) => file) };
}
