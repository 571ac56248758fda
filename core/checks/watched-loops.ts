import { formatDuration } from '../base/durations.js';
import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { isPerson, OUR_MANAGER } from '../kube/managed-fields.js';
import { describeObject, secrets } from '../kube/resources.js';
import { isLeaderLock, TOKEN_TYPE } from '../openshift/names.js';
import { logCommandOf } from '../openshift/operators/operator.js';
import type { CheckContext } from './check.js';
import { nameOf, type ContentChanges, type ContentVersion } from './content-changes.js';

/** Going back to an earlier content is never progress, but a stale cache or a race can cause it once or twice. */
const RETURNS = { times: 4, within: 5 * 60_000 };
/** Ever new content may be a status report: the autoscaler keeps one in a ConfigMap, and writes it every 10 s. */
const CHURN = { times: 21, within: 60_000 };
/** This many changes in quick succession may be the start of a loop, so a quiet period waits for their end. */
const BURST = { times: 3, slowest: CHURN.within / CHURN.times };
/** How long after a disturbance the writes that it causes may come. */
const LAG = 1000;

/** Finds the loops that only the watch shows: an object keeps changing, and its writer says nothing of it. */
export class WatchedLoops {
  /** The longest run of returns so far. */
  most = 0;
  /** Whatever we or a person do may cause changes in any object, so only later ones are held against an operator. */
  private disturbedAt = -Infinity;
  /** The same, nudges aside. A nudge may set work off, but it is no reason for another object to go back and forth. */
  private faultedAt = -Infinity;
  private readonly ourManagers = new Set([OUR_MANAGER]);
  private readonly nudged = new Set<string>();
  private baseline = -Infinity;
  /** How many of our writes to each object the watch has yet to show. */
  private readonly unseenWrites = new Map<string, number>();
  private readonly loopedBefore = new Set<string>();

  constructor(
    private readonly context: CheckContext,
    private readonly changes: ContentChanges,
    private readonly isUnderTest: (object: string) => boolean,
  ) {}

  observe(entry: Entry): void {
    if ('write' in entry) {
      const { verb, purpose, manager = OUR_MANAGER } = entry.write;
      this.ourManagers.add(manager);
      const object = describeObject(entry.write);
      if (verb === 'patch') this.unseenWrites.set(object, (this.unseenWrites.get(object) ?? 0) + 1);
      if (purpose === 'nudge') this.nudged.add(object);
      else this.nudged.delete(object);
      this.noteDisturbance(object, entry.t);
    } else if ('labFault' in entry) this.disturbedAt = this.faultedAt = entry.t;
    else if ('phase' in entry && entry.phase === 'baseline') this.baseline = entry.t;
    // No operator blanks a token: someone is running the QA loop by hand.
    else if (isObject(entry, secrets) && entry.object.type === TOKEN_TYPE && entry.object.data?.token === '')
      this.noteDisturbance(nameOf(entry), entry.t);
  }

  /** To be called when the entry has changed its object's content. */
  judge(entry: ObjectEntry): void {
    const { context } = this;
    const object = nameOf(entry);
    const versions = this.changes.of(object).slice(1);
    if (this.isDisturbance(entry, versions.at(-1)?.writer ?? '')) this.noteDisturbance(object, entry.t);
    if (isLeaderLock(entry.object.metadata.name)) return;

    const within = (ms: number, cause: number) => versions.filter(({ t }) => t > Math.max(entry.t - ms, cause + LAG));
    const causeOfReturns = this.nudged.has(object) ? this.disturbedAt : this.faultedAt;
    const returns = within(RETURNS.within, causeOfReturns).filter(({ isReturn }) => isReturn);
    const recent = within(CHURN.within, this.disturbedAt);
    const burst = versions.filter(({ t }) => t > this.disturbedAt).slice(-BURST.times);
    this.most = Math.max(this.most, returns.length);
    if (returns.length >= RETURNS.times) this.fail(entry, returns, 'between the same values', RETURNS.times);
    else if (recent.length >= CHURN.times) this.fail(entry, recent, 'with nothing to cause it', CHURN.times);
    else if (burst.length === BURST.times) {
      const gap = (entry.t - (burst[0]?.t ?? 0)) / (BURST.times - 1);
      const operator = this.blamedFor(entry)?.name;
      if (gap <= BURST.slowest) context.keepWatching(entry.t + Math.max(gap * 3, LAG * 2), operator);
    }
  }

  private noteDisturbance(object: string, at: number): void {
    this.disturbedAt = at;
    if (!this.nudged.has(object)) this.faultedAt = at;
  }

  /** Whether a change is ours or a person's, and so no operator's. */
  private isDisturbance(entry: ObjectEntry, writer: string): boolean {
    const isScenario = this.baseline !== -Infinity;
    if (!this.ourManagers.has(writer)) return !isScenario && isPerson(writer);
    // It is what another run has made for itself.
    if (entry.object.metadata.annotations?.[`${OUR_MANAGER}/created-by`]) return true;
    const unseen = this.unseenWrites.get(nameOf(entry)) ?? 0;
    if (unseen > 0) this.unseenWrites.set(nameOf(entry), unseen - 1);
    return unseen > 0;
  }

  private blamedFor(entry: ObjectEntry) {
    const { operators } = this.context;
    const writer = this.changes.of(nameOf(entry)).at(-1)?.writer;
    return (
      operators.configuredBy(entry.resource, entry.object.metadata) ??
      operators.of(entry.object) ??
      operators.managing(writer)
    );
  }

  private fail(entry: ObjectEntry, run: ContentVersion[], how: string, times: number): void {
    const object = nameOf(entry);
    const first = run[0]?.t ?? entry.t;
    if (entry.t < this.baseline || this.baseline === -Infinity) this.loopedBefore.add(object);
    const operator = this.blamedFor(entry);
    const writers = new Set(run.flatMap(({ writer }) => writer ?? []));
    const measured = `${run.length} times in ${formatDuration(entry.t - first)}`;
    const see = operator && logCommandOf(operator);
    const lines = [
      `${object} was rewritten ${measured} ${how}; expected ${times - 1} at most.`,
      `  first  ${this.context.when(first)}  watch${writers.size > 0 ? `: written by ${[...writers].join(' and ')}` : ''}`,
      ...(see ? [`  see    ${see}`] : []),
    ];
    this.context.fail({
      key: `watch ${object}`,
      object,
      operator: operator?.name,
      since: this.loopedBefore.has(object) && !this.isUnderTest(object) ? -Infinity : Math.max(first, this.baseline),
      message: lines.join('\n'),
      measured,
      limit: `${times - 1}`,
    });
  }
}
