import type { Availability } from '../checks/availability.js';
import type { NodeAccount } from '../checks/ledger/node-account.js';
import type { Repair, Repairs } from '../checks/repairs.js';
import { announcementIn } from '../history/announcements.js';
import { isObject, type Entry, type LogEntry, type Symptom } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import { scopeKey, type View } from '../history/view.js';
import { describeRef, events, pathOf, type Ref, type Scope } from '../kube/resources.js';
import type { Condition, KubeObject } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { ClusterState } from '../openshift/state.js';
import { Activity, type Pulse } from './activity.js';
import type { ScenarioState } from './driver.js';
import { type OwnWrite, OwnWrites } from './own-writes.js';
import type { Judge } from '../checks/judge.js';
import type { Damage } from '../checks/ledger/damage.js';

const ANNOUNCEMENTS_KEPT = 500;

const MOST_DELETED = 2000;
const MOST_LINES = 20_000;
/** A node's clock, which dates its logs, may be this far behind the API server's. */
const SKEW = 2000;

interface Log {
  lines: string[];
  isCut: boolean;
}

/** What a scenario has seen and done so far. */
export class LiveState implements ScenarioState {
  readonly now: View;
  before: View;
  beforeDisturbance: View;
  /** When we last sent a write. */
  lastWriteAt: number | undefined;
  private disturbanceAt = 0;
  readonly writes: OwnWrites;
  readonly availability: Availability;
  readonly nodeFaults: readonly NodeAccount[];
  private readonly repairs: Repairs;
  readonly activity: Activity;
  private readonly deleted = new Map<string, { scope: string; object: KubeObject }>();
  private readonly announcements: { t: number; namespace: string | undefined; message: string }[] = [];
  /** By namespace and pod. */
  private readonly unreadLogs = new Map<string, string | undefined>();
  private logs = new Map<string, Log>();
  private readonly symptoms = new Map<string, Symptom[]>();

  constructor(
    private readonly history: History,
    private readonly judge: Judge,
  ) {
    this.now = this.before = this.beforeDisturbance = history.view;
    this.writes = new OwnWrites(history, judge.ledger, () => this.before);
    this.availability = judge.availability;
    this.nodeFaults = judge.ledger.nodeFaults;
    this.repairs = judge.ledger.repairs;
    this.activity = new Activity(this.repairs);
    history.listen((entry, real) => {
      this.activity.observe(entry);
      this.observe(real);
    });
  }

  get time(): number {
    return this.history.startedAt + this.history.now();
  }

  get startedAt(): number {
    return this.history.startedAt;
  }

  get isUndecided(): boolean {
    return this.judge.undecidedUntil() > this.history.now();
  }

  get logsSince(): number {
    return this.history.startedAt + this.disturbanceAt - SKEW;
  }

  readonly repairOf = (ref: Ref): Repair | undefined => this.repairs.of(describeRef(ref));

  damageIn(ref: Ref): Damage | undefined {
    return this.judge.ledger.damageIn(describeRef(ref));
  }

  saidSince(operator: Operator, ref: Ref): { condition: Condition; lasted: number }[] {
    return this.repairs
      .saidSince(operator.name, describeRef(ref))
      .map(({ condition, since }) => ({ condition, lasted: this.history.now() - since }));
  }

  /** Records the time of a nudge, even if none of its writes succeeded. */
  noteNudge(operator: Operator): void {
    this.activity.noteNudge(operator.name, this.history.now());
  }

  pulseOf(operator: Operator): Pulse {
    return this.activity.pulseOf(operator, this.history.now());
  }

  /** The same, with other objects. */
  at(now: ClusterState): ScenarioState {
    return Object.create(this, { now: { value: now } }) as ScenarioState;
  }

  /** The state as it would be with this version of one object. */
  with(ref: Ref, object: KubeObject): ScenarioState {
    const get = (other: Ref) => (pathOf(other) === pathOf(ref) ? object : this.now.get(other));
    return this.at({ get, list: (scope) => this.now.list(scope) } as ClusterState);
  }

  sawDeletionOf(uid: string): boolean {
    return this.deleted.has(uid);
  }

  disturbed(): Ref[] {
    return this.writes.refs();
  }

  lastWriteTo(ref: Ref): OwnWrite | undefined {
    return this.writes.to(ref);
  }

  original(ref: Ref): KubeObject | undefined {
    return this.lastWriteTo(ref)?.original ?? this.before.get(ref);
  }

  everSeen(scope: Scope): KubeObject[] {
    const key = scopeKey(scope.resource.id, scope.namespace);
    const gone = [...this.deleted.values()].filter((each) => each.scope === key).map(({ object }) => object);
    return [...this.now.list(scope), ...this.before.list(scope), ...gone];
  }

  announced(namespace: string, after: Ref): string[] {
    const since = this.lastWriteTo(after)?.sentAt ?? 0;
    return this.announcements
      .filter((each) => each.t >= since && each.namespace === namespace)
      .map(({ message }) => message);
  }

  logged(operator: Operator): ReturnType<ScenarioState['logged']> {
    const { lines, isCut } = this.logOf(operator);
    const reads = [...this.unreadLogs].filter(([pod]) => pod.startsWith(`${operator.home}/${operator.deployment}-`));
    const error = reads.find(([, each]) => each !== undefined)?.[1];
    if (reads.length === 0 || error !== undefined)
      return {
        lines,
        hole: `The log of the ${operator.name} operator could not be read${error ? ` (${error})` : ''}.`,
      };
    return {
      lines,
      hole: isCut ? `Only ${MOST_LINES} lines of the ${operator.name} operator's log were kept.` : undefined,
    };
  }

  expected({ name }: Operator): Symptom[] {
    return this.symptoms.get(name) ?? [];
  }

  private logOf({ name }: Operator): Log {
    const log = this.logs.get(name) ?? { lines: [], isCut: false };
    this.logs.set(name, log);
    return log;
  }

  private observe(entry: Entry): void {
    if ('resource' in entry) {
      const { namespace, name, labels, uid = '' } = entry.object.metadata;
      // A scope that is first watched after the baseline brings its own.
      if (entry.initial) for (const view of [this.before, this.beforeDisturbance]) view.observe(entry);
      else if (isObject(entry, events) && entry.type !== 'DELETED')
        this.announce(entry.t, namespace, entry.object.message);
      if (entry.type !== 'DELETED') return;
      this.deleted.set(uid, {
        scope: scopeKey(entry.resource, namespace),
        object: { metadata: { namespace, name, labels } },
      });
      const [oldest = ''] = this.deleted.keys();
      if (this.deleted.size > MOST_DELETED) this.deleted.delete(oldest);
    } else if ('log' in entry) this.observeLine(entry);
    else if ('logRead' in entry)
      this.unreadLogs.set(`${entry.logRead.namespace}/${entry.logRead.pod}`, entry.logRead.error);
    else if ('expects' in entry) this.symptoms.set(entry.expects.operator, entry.expects.symptoms);
    else if ('write' in entry && entry.write.purpose !== 'nudge') this.lastWriteAt = entry.t;
    else if ('phase' in entry && (entry.phase === 'baseline' || entry.phase === 'disturbance')) {
      this.beforeDisturbance = this.now.copy();
      if (entry.phase === 'baseline') this.before = this.beforeDisturbance;
      this.disturbanceAt = entry.t;
      this.logs = new Map();
    }
  }

  private observeLine({ t, at = t, log: line, namespace, pod = '' }: LogEntry): void {
    this.announce(t, namespace, announcementIn(line)?.message);
    const operator = this.judge.operators.all.find(
      ({ home, deployment }) => home === namespace && pod.startsWith(`${deployment}-`),
    );
    if (!operator || at < this.disturbanceAt - SKEW) return;
    const log = this.logOf(operator);
    if (log.lines.length < MOST_LINES) log.lines.push(line);
    else log.isCut = true;
  }

  private announce(t: number, namespace: string | undefined, message: string | undefined): void {
    if (message && this.announcements.push({ t, namespace, message }) > ANNOUNCEMENTS_KEPT) this.announcements.shift();
  }
}
