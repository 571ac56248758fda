import { ContentChanges, nameOf } from '../checks/content-changes.js';
import { announcedWrite, announcementIn } from '../history/announcements.js';
import type { Entry } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import type { Operator } from '../openshift/operators/operator.js';
import { isLeaderLock } from '../openshift/names.js';
import { isReport } from '../sweep/targets/choose.js';
import { belongsToRevision } from '../sweep/targets/exclusions.js';
import type { SweepTarget } from '../sweep/targets/target.js';
import { PROBE } from './nudger.js';

/** What tells of work, or is touched to provoke some, and is none itself. */
const NO_WORK = /^(Event|Lease|Pod) /;
/** An object that changes this often with nothing to cause it is a status report, or in a loop. */
const RESTLESS_FROM = 3;

/** Tells when an operator last did something: when one of its objects changed, or it said that it had written one. */
export class Activity {
  private readonly changes = new ContentChanges(() => undefined);
  private readonly seenAt = new Map<string, number>();
  private readonly stirs = new Map<string, { at: number; times: number }>();
  private readonly restless = new Set<string>();
  private readonly names: Set<string>;
  private last = { at: 0, object: 'nothing' };

  constructor(
    private readonly history: History,
    private readonly operator: Operator,
    targets: SweepTarget[],
  ) {
    this.names = new Set(targets.filter(({ ref }) => !isReport(ref, operator)).map(({ name }) => name));
    history.listen((entry) => this.observe(entry));
  }

  /** For how long nothing has stirred, counting from `since` at the earliest. */
  stillFor(since = 0): number {
    return this.history.now() - Math.max(since, this.last.at);
  }

  lastStirred(): string {
    return this.last.object;
  }

  /** When the watch last told of this object. */
  lastSeen(object: string): number {
    return this.seenAt.get(object) ?? 0;
  }

  /** What has kept changing so far will never be still, and is not waited for from now on. */
  excuseRestless(): void {
    for (const [object, { times }] of this.stirs) if (times >= RESTLESS_FROM) this.excuse(object);
  }

  excuse(restless: string): void {
    this.restless.add(restless);
    const others = [...this.stirs].filter(([object]) => !this.restless.has(object));
    const [object = 'nothing', stir] = others.sort(([, a], [, b]) => b.at - a.at)[0] ?? [];
    this.last = { at: stir?.at ?? 0, object };
  }

  private observe(entry: Entry): void {
    if ('log' in entry && entry.namespace === this.operator.home) {
      const write = announcedWrite(announcementIn(entry.log)?.message ?? '');
      if (write && (entry.at ?? entry.t) >= 0) this.stir(write.object, entry.t);
    }
    if (!('resource' in entry)) return;
    const object = nameOf(entry);
    if (this.names.has(object) || !NO_WORK.test(object)) this.seenAt.set(object, entry.t);
    const isChange = this.changes.observe(entry) || entry.type !== 'MODIFIED';
    const isOperators =
      this.names.has(object) || this.operator.namespaces.includes(entry.object.metadata.namespace ?? '');
    // Old revisions are pruned long after the work that made them old.
    const isPruning = entry.type === 'DELETED' && belongsToRevision(entry.object);
    if (isChange && isOperators && !entry.initial && !isPruning) this.stir(object, entry.t);
  }

  private stir(object: string, at: number): void {
    if (NO_WORK.test(object) || object.endsWith(`/${PROBE}`) || isLeaderLock(object) || this.restless.has(object))
      return;
    this.stirs.set(object, { at, times: (this.stirs.get(object)?.times ?? 0) + 1 });
    this.last = { at, object };
  }
}
