import { ContentChanges, nameOf } from '../checks/content-changes.js';
import { Repairs } from '../checks/repairs.js';
import type { QueueState } from './fault-protocol.js';
import { announcedWrite, announcementIn } from '../history/announcements.js';
import type { Entry, ObjectEntry, Purpose, WriteOutcome } from '../history/entries.js';
import { isAtLeast } from '../kube/resources.js';
import type { Deadlines } from '../openshift/deadlines.js';
import { isLeaderLock, PROBE } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { belongsToRevision } from '../openshift/revisions.js';

/** Changes to these kinds do not count as the operator's writes: they are status, or our nudges cause them. */
const NO_WORK = /^(Event|Lease|Pod|Endpoints|EndpointSlice) /;
/** An operator follows these in its status, so any change of one gives it work. */
const WORKLOAD = /^(Deployment|DaemonSet|StatefulSet) /;
/** An object that changes this often is a status report or in a loop, and the checks tell which. */
const RESTLESS_FROM = 6;
/** Only the latest writes matter, and a long wait on a busy cluster sees any number of objects come and go. */
const REMEMBERED = 2000;

/** How long ago things last happened, in milliseconds. What has not happened since our last write is Infinity. */
export interface Pulse {
  /** Our last fault or undo. */
  sinceWrite: number;
  sinceNudge: number;
  /** The operator's last write, and what it wrote. */
  stillFor: number;
  lastWritten: string;
  /** Whether it has shown any sign of a sync since our last write. */
  hasSynced: boolean;
  /** Whether a workload has changed since our last write. */
  hasRollout?: boolean;
  /**
   * What a lab sees in the operator's workqueues: `done` once it has dealt with everything so far, and `busy` until then.
   * Without it, or if the operator has `put off` some work, only time can tell.
   */
  queues?: 'busy' | 'done' | 'put off' | undefined;
}

/** Tells when an operator last wrote: when one of its objects changed, or it said that it had written one. */
export class Activity {
  private readonly changes = new ContentChanges(() => undefined);
  /** Since our last write. */
  private writes: { object: string; namespace: string | undefined; at: number }[] = [];
  private readonly counts = new Map<string, number>();
  private readonly ours = new Map<string, Purpose>();
  /** The resourceVersion that our last write gave each object. */
  private readonly versions = new Map<string, string | undefined>();
  private wroteAt = 0;
  private rolledAt = -Infinity;
  /** When each operator was last nudged, since our last write. */
  private readonly nudgedAt = new Map<string, number>();
  private lastNudged: string | undefined;
  /** Counts all that may have given an operator new work: our writes and nudges, its own writes, and rollouts. */
  changeCount = 0;
  /** What the lab last said of each operator's workqueues, and up to which change that holds. */
  private readonly queues = new Map<string, { state: QueueState; changeCount: number }>();

  constructor(private readonly repairs: Repairs) {}

  observe(entry: Entry): void {
    if ('wrote' in entry) this.observeOurs(entry.wrote, entry.t);
    else if ('labFault' in entry || ('phase' in entry && entry.phase === 'baseline')) this.restart(entry.t);
    else if ('log' in entry && (entry.at ?? entry.t) >= this.wroteAt) {
      const write = announcedWrite(announcementIn(entry.log)?.message ?? '');
      if (write) this.add(write.object, entry.namespace, entry.t);
    } else if ('resource' in entry) {
      const isChange = this.changes.observe(entry) || entry.type !== 'MODIFIED';
      // Old revisions are pruned long after the work that made them old.
      const isPruning = entry.type === 'DELETED' && belongsToRevision(entry.object);
      const isOurs = entry.type === 'DELETED' ? this.ours.has(nameOf(entry)) : this.isOurVersion(entry);
      if (!entry.initial && WORKLOAD.test(nameOf(entry))) this.noteRollout(entry.t);
      if (isChange && !entry.initial && !isPruning && !isOurs)
        this.add(nameOf(entry), entry.object.metadata.namespace, entry.t);
    }
  }

  noteNudge(operator: string, t: number): void {
    this.nudgedAt.set(operator, t);
    this.lastNudged = operator;
    this.changeCount++;
  }

  noteQueues(operator: string, state: QueueState, changeCount: number): void {
    this.queues.set(operator, { state, changeCount });
  }

  pulseOf({ name, namespaces }: Operator, now: number): Pulse {
    const last = this.writes.findLast(
      ({ object, namespace = '' }) => namespaces.includes(namespace) || this.ours.has(object),
    );
    return {
      sinceWrite: now - this.wroteAt,
      sinceNudge: now - (this.nudgedAt.get(name) ?? -Infinity),
      stillFor: now - (last?.at ?? -Infinity),
      lastWritten: last?.object ?? 'nothing',
      hasSynced: last !== undefined || this.repairs.hasSynced(name, this.wroteAt),
      hasRollout: this.rolledAt >= this.wroteAt,
      queues: this.queuesOf(name),
    };
  }

  private noteRollout(t: number): void {
    this.rolledAt = t;
    this.changeCount++;
  }

  private queuesOf(operator: string): Pulse['queues'] {
    const said = this.queues.get(operator);
    if (said && said.changeCount !== this.changeCount) return 'busy';
    return said?.state === 'unknown' ? undefined : said?.state;
  }

  /** A version that the watch shows before the server's reply is counted, and forgotten again at that reply. */
  private isOurVersion(entry: ObjectEntry): boolean {
    const ours = this.versions.get(nameOf(entry));
    return ours !== undefined && isAtLeast(ours, entry.object.metadata.resourceVersion);
  }

  private observeOurs({ object, purpose, resourceVersion }: WriteOutcome, t: number): void {
    this.changeCount++;
    this.versions.set(object, resourceVersion);
    if (this.ours.get(object) !== 'fault') this.ours.set(object, purpose);
    if (purpose !== 'nudge') this.restart(t);
    // On a busy machine a nudge takes seconds to land, and wakes nobody until then.
    else if (this.lastNudged !== undefined) this.nudgedAt.set(this.lastNudged, t);
  }

  private restart(t: number): void {
    this.changeCount++;
    this.wroteAt = t;
    this.nudgedAt.clear();
    this.lastNudged = undefined;
    this.writes = [];
    this.counts.clear();
  }

  private add(object: string, namespace: string | undefined, at: number): void {
    if (
      NO_WORK.test(object) ||
      object.endsWith(`/${PROBE}`) ||
      isLeaderLock(object) ||
      this.ours.get(object) === 'nudge'
    )
      return;
    if (this.counts.size >= REMEMBERED) {
      this.counts.clear();
      this.writes = this.writes.slice(-REMEMBERED);
    }
    // The watch and the log both tell of one write.
    const key = `${object} ${namespace}`;
    const times = (this.counts.get(key) ?? 0) + 1;
    this.counts.set(key, times);
    if (times > RESTLESS_FROM) return;
    this.writes.push({ object, namespace, at });
    this.changeCount++;
  }
}

/** The cluster-version operator watches nothing that it applies, and makes a pass every few minutes. */
export function worksInPasses(operator: Operator): boolean {
  return operator.source === 'ClusterVersion';
}

/** While a repair is awaited. One that comes without a nudge shows that the operator watches the object. */
export function needsNudgeToRepair(
  { sinceWrite, sinceNudge, stillFor, hasRollout, queues }: Pulse,
  operator: Operator,
  { nudge, relapse }: Deadlines,
): boolean {
  if (worksInPasses(operator)) return sinceNudge === Infinity;
  // A retry is mostly for a write that met a conflict, or to look at a rollout again. Without either, it may be the repair.
  const hasRetried =
    queues === 'put off' && (stillFor < sinceWrite || hasRollout === true) && Math.min(stillFor, sinceWrite) >= relapse;
  return ((queues === 'done' || hasRetried) && sinceNudge === Infinity) || Math.min(sinceWrite, sinceNudge) >= nudge;
}

/** The checks put a write down to the last change for 2 s, so quicker nudges would hide a loop. */
export function gapBetweenNudges({ queues }: Pulse, { syncInterval, relapse }: Deadlines): number {
  return (queues === 'done' || queues === 'put off' ? Math.min(syncInterval, relapse) : syncInterval) / 2;
}

/** An idle operator hardly syncs, so a loop of one write per sync shows only if each write is answered with a nudge. */
export function needsNudgeToRest(pulse: Pulse, deadlines: Deadlines): boolean {
  const { sinceNudge, stillFor } = pulse;
  // A write in the same millisecond as the nudge counts as after it, as it does in `isAtRest`.
  return sinceNudge === Infinity || (stillFor <= sinceNudge && sinceNudge >= gapBetweenNudges(pulse, deadlines));
}

/** Whether the operator has been woken, and has had nothing to write. */
export function isAtRest(
  { sinceWrite, sinceNudge, stillFor, queues }: Pulse,
  { stillness, recreate }: Deadlines,
): boolean {
  if (sinceNudge === Infinity) return false;
  if (queues === 'done') return stillFor > sinceNudge;
  // A throttled operator may read for a minute without a write. A sync that hangs must not hold up every wait.
  if (queues === 'busy' && sinceWrite < recreate) return false;
  return Math.min(sinceNudge, stillFor) >= stillness;
}
