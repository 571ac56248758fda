import { announcementIn } from '../history/announcements.js';
import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { count, quote } from '../base/text.js';
import { configMaps, describeRef, events, secrets } from '../kube/resources.js';
import type { ConfigMap, Secret } from '../kube/types.js';
import { formatDuration } from '../base/durations.js';
import { isLeaderLock, RECOVERY_TOKEN, REVISION_STATUS, revisionOfCopy, PROBE } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { latestRevision } from '../openshift/revisions.js';
import { notCollected, type Check, type CheckContext, type Conclusion } from './check.js';
import { ReleaseChanges } from './release-changes.js';
import { slowStormIn } from './slow-storms.js';

/** One revision may be in the making when the last input changes, and one or two more follow from it. */
const MOST_UNCAUSED = 4;
/**
 * Where inputs keep changing, or cannot be seen, only persistence tells a storm from an install, which can cut four
 * revisions in a minute. The storms on record cut one every 45 s or faster, for half an hour or more.
 */
const SUSTAINED = { revisions: 20, lasting: 10 * 60_000, slowest: 60_000, regardless: 60 };
const MOST_REMEMBERED = 400;
const TRIGGER = /new revision (\d+) triggered by (.*)/;

interface Revisions {
  latest?: number;
  /** When each revision was cut, since someone last meddled. */
  cutAt: Map<number, number>;
  /** The revisions that were cut since an input last changed. */
  uncaused: number[];
  sawInputs: boolean;
  reason?: string;
  /** Why each revision was cut, as far as the past is judged. */
  reasons: Map<number, string>;
  isJudged?: boolean;
}

class RevisionStorms {
  private readonly operators = new Map<Operator, Revisions>();
  private readonly releases: ReleaseChanges;
  private most = 0;

  constructor(private readonly context: CheckContext) {
    this.releases = new ReleaseChanges(context);
  }

  observe(entry: Entry): void {
    this.releases.observe(entry);
    if ('resource' in entry) this.observeObject(entry);
    else if ('tick' in entry && this.context.judgesPast) this.judgeSlowStorms(entry.tick);
    else if ('write' in entry && entry.write.purpose !== 'nudge')
      for (const revisions of this.operators.values()) revisions.cutAt.clear();
    else if ('log' in entry && this.context.judgesPast && entry.log.includes('new revision')) {
      this.observeTrigger(
        this.context.operators.in(entry.namespace, entry.pod),
        announcementIn(entry.log)?.message,
        entry.at,
      );
    }
  }

  finish(): Conclusion {
    const judged = [...this.operators.values()].filter(
      ({ latest, cutAt }) => cutAt.size > 0 || (!this.context.snapshot && latest !== undefined),
    );
    if (judged.length === 0) return notCollected('the times at which revisions were cut');
    if (this.context.snapshot)
      return { verdict: 'passed', message: `No sustained run of revisions, in ${count(judged.length, 'operator')}.` };
    return {
      verdict: 'passed',
      message: 'Revisions stopped when their cause did.',
      measured: `${this.most} after the last change of an input`,
      limit: `${MOST_UNCAUSED}`,
    };
  }

  private of(operator: Operator): Revisions {
    let revisions = this.operators.get(operator);
    if (!revisions)
      this.operators.set(
        operator,
        (revisions = { cutAt: new Map(), reasons: new Map(), uncaused: [], sawInputs: false }),
      );
    return revisions;
  }

  private observeObject(entry: ObjectEntry): void {
    const configured = this.context.operators.configuredBy(entry.resource, entry.object.metadata);
    if (configured && (configured.revisions || latestRevision(entry.object) > 0))
      return this.observeLatest(configured, entry);
    const { name, namespace, creationTimestamp } = entry.object.metadata;
    const operator = this.context.operators.of(entry.object);
    if (!operator) return;
    if (isObject(entry, events)) {
      const { message, firstTimestamp, lastTimestamp } = entry.object;
      const stamp = message?.startsWith('(combined') ? lastTimestamp : (firstTimestamp ?? lastTimestamp);
      return this.observeTrigger(operator, message, this.context.timeOf(stamp));
    }
    const isOperands = namespace !== operator.home || namespace === operator.namespace;
    if (!isOperands || (entry.resource !== secrets.id && entry.resource !== configMaps.id)) return;
    const revisions = this.of(operator);
    if (/-\d+$/.test(name)) {
      const revision = revisionOfCopy(name, REVISION_STATUS);
      if (!this.context.judgesPast || revision === undefined) return;
      const reason = (entry.object as ConfigMap).data?.reason;
      if (reason) revisions.reasons.set(revision, reason);
      revisions.reason ??= reason;
      this.cut(operator, revision, this.context.timeOf(creationTimestamp));
    } else if (!isLeaderLock(name) && name !== PROBE) {
      revisions.sawInputs = true;
      revisions.uncaused = [];
      // No operator blanks the token: someone is running the QA loop by hand.
      if (!entry.initial && name === RECOVERY_TOKEN && (entry.object as Secret).data?.token === '')
        revisions.cutAt.clear();
    }
  }

  private observeTrigger(operator: Operator | undefined, message: string | undefined, at: number | undefined): void {
    const [, revision, reason = ''] = TRIGGER.exec(message ?? '') ?? [];
    if (!operator || !revision) return;
    // Go has quoted the reason, and a structured log line has quoted it again.
    const revisions = this.of(operator);
    revisions.reason = reason.replace(/\\+"/g, '"').replace(/^"(.*)"$/, '$1');
    if (!this.context.judgesPast) return;
    revisions.reasons.set(Number(revision), revisions.reason);
    this.cut(operator, Number(revision), at);
  }

  private observeLatest(operator: Operator, { t, object, initial, afterGap }: ObjectEntry): void {
    const revisions = this.of(operator);
    const [before, latest] = [revisions.latest, latestRevision(object)];
    revisions.latest = latest;
    if (initial || before === undefined || latest <= before) return;
    this.cut(operator, latest, t);
    if (!revisions.sawInputs || afterGap) return;
    revisions.uncaused.push(t);
    this.most = Math.max(this.most, revisions.uncaused.length);
    if (revisions.uncaused.length <= MOST_UNCAUSED) return;
    this.context.failAfter(operator.name, t, 0, () => {
      const { uncaused } = revisions;
      const [since = t] = uncaused;
      const tally = `${uncaused.length} revisions in ${formatDuration((uncaused.at(-1) ?? t) - since)}`;
      if (uncaused.length <= MOST_UNCAUSED) return undefined;
      return this.storm(
        operator,
        since,
        tally,
        `though none of its inputs changed; expected revisions to stop`,
        `${MOST_UNCAUSED}`,
      );
    });
  }

  private cut(operator: Operator, revision: number | undefined, at: number | undefined): void {
    const { cutAt } = this.of(operator);
    if (revision === undefined || at === undefined || Number.isNaN(at) || cutAt.has(revision)) return;
    for (const [other, otherAt] of cutAt) {
      const [revisions, lasting] = [Math.abs(revision - other), Math.abs(at - otherAt)];
      const isLong =
        revisions >= SUSTAINED.regardless || (revisions >= SUSTAINED.revisions && lasting >= SUSTAINED.lasting);
      if (!isLong || lasting / revisions > SUSTAINED.slowest) continue;
      const tally = `${revisions} revisions in ${formatDuration(lasting)}`;
      const limit = `fewer than ${SUSTAINED.revisions} at one a minute`;
      this.context.fail({
        key: operator.name,
        ...this.storm(operator, Math.min(at, otherAt), tally, `without a pause; expected revisions to stop`, limit),
      });
      break;
    }
    cutAt.set(revision, at);
    const known = this.of(operator);
    known.isJudged = false;
    if (cutAt.size <= MOST_REMEMBERED) return;
    const oldest = Math.min(...cutAt.keys());
    cutAt.delete(oldest);
    known.reasons.delete(oldest);
  }

  private judgeSlowStorms(now: number): void {
    for (const [operator, known] of this.operators) {
      if (known.isJudged) continue;
      known.isJudged = true;
      const cuts = [...known.cutAt].map(([revision, at]) => ({ revision, at, reason: known.reasons.get(revision) }));
      const storm = slowStormIn(cuts, now, (at) => this.releases.wasBusy(at));
      if (!storm) continue;
      const { revisions, from, to, input, isOver } = storm;
      const tally = `${revisions} revisions in ${formatDuration(to - from)}`;
      const ending = isOver ? `it stopped at ${this.context.when(to)}` : 'expected revisions to stop';
      const detail = `up to revision ${Math.max(...known.cutAt.keys())}${input ? `, for changes of ${input}` : ''}; ${ending}`;
      const problem = this.storm(operator, from, tally, detail, 'no steady run of revisions');
      this.context.fail({ key: operator.name, ...problem, isWarning: isOver });
    }
  }

  private storm(operator: Operator, since: number, measured: string, detail: string, limit: string) {
    const { reasons, reason: lastSeen } = this.of(operator);
    const reason = reasons.get(Math.max(...reasons.keys())) ?? lastSeen;
    const object = operator.config && describeRef(operator.config);
    const message = `The ${operator.name} operator cut ${measured}, from ${this.context.when(since)}, ${detail}.${reason ? `\n  cause  it blames ${quote(reason)}` : ''}`;
    return { operator: operator.name, object, since, message, measured, limit };
  }
}

export const noRevisionStorm: Check<'no-revision-storm'> = {
  id: 'no-revision-storm',
  start: (context) => new RevisionStorms(context),
};
