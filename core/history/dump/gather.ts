import type { KubeEvent, KubeObject, Pod } from '../../kube/types.js';
import { containersOf } from '../../openshift/pods.js';
import {
  unhealthyConditions,
  conditionOf,
  degradedConditions,
  type WithConditions,
} from '../../openshift/resources.js';
import type { LogExcerpt } from './logs.js';

/** How much an object shows to be wrong. It only ranks copies of one object. */
function symptomsIn(object: WithConditions): number {
  const containers = object.kind === 'Pod' ? containersOf(object as Pod) : [];
  return (
    unhealthyConditions(object).length +
    degradedConditions(object).length +
    Number(conditionOf(object, 'Failing')?.status === 'True') +
    Number(object.kind === 'Node' && conditionOf(object, 'Ready')?.status !== 'True') +
    containers.filter(({ ready }) => ready === false).length +
    Number(object.kind === 'Pod' && conditionOf(object, 'Ready')?.status === 'False') +
    containers.filter(({ state }) => state?.waiting?.reason === 'CrashLoopBackOff').length +
    containers.reduce((sum, { restartCount }) => sum + restartCount, 0) +
    ((object as KubeEvent).count ?? 0)
  );
}

/** A gather holds many objects twice. The copy that shows trouble is never given up for one that does not. */
function better(kept: KubeObject, other: KubeObject): KubeObject {
  const newer = Number(other.metadata.resourceVersion) - Number(kept.metadata.resourceVersion);
  return (symptomsIn(other) - symptomsIn(kept) || newer) > 0 ? other : kept;
}

function timesIn(object: KubeObject): (string | null | undefined)[] {
  const { lastTimestamp, status } = object as KubeEvent & {
    status?: { conditions?: { lastTransitionTime?: string; lastHeartbeatTime?: string }[] };
  };
  const containers = object.kind === 'Pod' ? containersOf(object as Pod) : [];
  return [
    object.metadata.creationTimestamp,
    lastTimestamp,
    ...(status?.conditions ?? []).flatMap((each) => [each.lastTransitionTime, each.lastHeartbeatTime]),
    ...containers.flatMap(({ state, lastState }) => [
      state?.running?.startedAt,
      state?.terminated?.finishedAt,
      lastState?.terminated?.finishedAt,
    ]),
  ];
}

export type DumpLayout = 'must-gather' | 'Insights archive' | 'lists' | 'logs';

/** What was collected of one cluster at one time, or a part of that. */
export class Gather {
  readonly objects = new Map<string, KubeObject>();
  /** The path in the dump of the file that each object is from. */
  readonly files = new WeakMap<KubeObject, string>();
  readonly logs = new Map<string, LogExcerpt>();
  /** From the nearest `timestamp` file. */
  startedAt: number | undefined;
  /** The gather is one file, which no layout names. */
  isLoose = false;
  /** All of it is quoted in a text, such as a bug report. That can show trouble, but not its absence. */
  isQuoted = false;

  constructor(
    readonly layout: DumpLayout,
    /** The gather's folder in the dump. */
    readonly root: string,
    /** The gather's folder, or its file if it is one list. */
    readonly path: string,
    /** The paths of the archives that it is in, outermost first. */
    readonly archives: string[],
  ) {}

  addObject(object: KubeObject, file = ''): void {
    this.files.set(object, file);
    const { apiVersion, kind, metadata } = object;
    const key = `${apiVersion} ${kind} ${metadata.namespace ?? ''}/${metadata.name}`;
    const kept = this.objects.get(key);
    this.objects.set(key, kept ? better(kept, object) : object);
  }

  /** Two copies of a log must not be added up, so the longer one stands for both. */
  addLog(log: LogExcerpt): void {
    const { namespace, pod, container, run } = log.place;
    const key = `${namespace} ${pod} ${container} ${run}`;
    if (log.lines > (this.logs.get(key)?.lines ?? 0)) this.logs.set(key, log);
  }

  absorb(other: Gather): void {
    for (const object of other.objects.values()) this.addObject(object, other.files.get(object));
    for (const log of other.logs.values()) this.addLog(log);
    this.startedAt ??= other.startedAt;
    this.isQuoted &&= other.isQuoted;
  }

  ofKind<T extends KubeObject>(kind: string): T[] {
    return [...this.objects.values()].filter((object) => object.kind === kind) as T[];
  }

  /** The latest time in any object or log, or 0. */
  latestSeen(): number {
    let latest = 0;
    for (const object of this.objects.values())
      for (const stamp of timesIn(object)) latest = Math.max(latest, Date.parse(stamp ?? '') || 0);
    for (const log of this.logs.values()) latest = Math.max(latest, log.endsAt ?? 0);
    return latest;
  }
}
