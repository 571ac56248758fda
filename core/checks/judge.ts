import { formatDuration } from '../base/durations.js';
import { firstLine } from '../base/text.js';
import type { Finding } from '../base/verdict.js';
import { ProgressClock } from '../history/clock.js';
import type { Entry, Header } from '../history/entries.js';
import { deadlinesFor } from '../openshift/deadlines.js';
import { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { OperatorConfig } from '../openshift/resources.js';
import { Availability } from './availability.js';
import type { Check, CheckContext, Problem } from './check.js';
import { Ledger } from './ledger/ledger.js';
import { likelyCauseFirst } from './likely-cause.js';

interface Timer {
  since: number;
  limit: number;
  judge: Parameters<CheckContext['failAfter']>[3];
  operator: string | undefined;
}

interface Running {
  id: string;
  reducer: ReturnType<Check['start']>;
  problems: Map<string, Problem & { at: number }>;
  timers: Map<string, Timer>;
}

/** A problem as the judge has weighed it. One that does not count is a warning. */
export interface JudgedProblem extends Problem {
  check: string;
  counts: boolean;
  /** When it was found. */
  at: number;
}

/** Per check. A storm can have a problem for each of thousands of revisions, and a broken cluster for each operator. */
const MOST_PROBLEMS = { inScenario: 50, inCluster: 1000 };

/** Runs checks over one history, and decides which of their problems count. */
export class Judge {
  readonly operators: OperatorIndex;
  readonly clock: ProgressClock;
  readonly ledger: Ledger;
  readonly availability = new Availability();
  /** The checks on which a scenario's verdict rests. */
  readonly kept = new Set<string>();
  /** The operators that a scenario answers for. */
  readonly involved: Set<string>;
  /** Called whenever a problem is found, or may have come to count. */
  onProblem: () => void = () => undefined;
  private readonly running: Running[];
  private readonly configs = new Map<string, OperatorConfig>();
  private readonly watchUntil = new Map<string | undefined, number>();
  /** When the scenario's own steps began. */
  baseline = Infinity;
  private now = 0;
  private isOver = false;
  private hasFault = false;

  constructor(
    readonly header: Header,
    checks: Check[],
  ) {
    const startedAt = Date.parse(header.startedAt);
    const deadlines = deadlinesFor('cluster', header.deadlines);
    const timeOf: CheckContext['timeOf'] = (timestamp) => {
      const time = timestamp ? Date.parse(timestamp) : NaN;
      return time ? time - startedAt : undefined;
    };
    const snapshot = header.snapshot ?? false;
    this.operators = new OperatorIndex(header.operators);
    this.involved = new Set(header.operators ? [] : header.scenario?.operators);
    this.clock = new ProgressClock(this.operators, deadlines.leaderTakeover);
    const { operators, clock, involved } = this;
    this.ledger = new Ledger({ operators, clock, involved, deadlines, allow: header.scenario?.allow ?? {} });
    this.running = checks.map((check) => {
      const problems: Running['problems'] = new Map();
      const timers: Running['timers'] = new Map();
      const reducer = check.start({
        deadlines,
        snapshot,
        judgesPast: header.format !== undefined && !header.scenario,
        seesAllPods: header.overview?.layout !== 'Insights archive',
        isScript: header.scenario?.isScript ?? false,
        allow: header.scenario?.allow ?? {},
        operators,
        ledger: this.ledger,
        fail: (problem) => this.record(check.id, problems, problem),
        failAfter: (key, since, limit, judge, operator) =>
          void timers.set(key, { since: timers.get(key)?.since ?? since, limit, judge, operator }),
        cancel: (key) => {
          timers.delete(key);
          // What came and went before the baseline has no bearing on the scenario.
          if (header.scenario && this.baseline === Infinity) problems.delete(key);
        },
        withdraw: (key) => void problems.delete(key),
        keepWatching: (until, operator) =>
          void this.watchUntil.set(operator, Math.max(until, this.watchUntil.get(operator) ?? 0)),
        timeOf,
        when: (t) =>
          snapshot || t < 0 ? new Date(startedAt + t).toISOString().replace(/\.\d+/, '') : `+${formatDuration(t)}`,
        configOf: ({ name }) => this.configs.get(name),
      });
      return { id: check.id, reducer, problems, timers };
    });
  }

  /** `real` is the entry before it was redacted, where we have that. */
  observe(entry: Entry, real: Entry = entry): void {
    // The verdict is fixed before cleanup, so our own repair counts neither for nor against the cluster.
    this.isOver ||= 'ended' in entry || ('phase' in entry && entry.phase === 'evidence');
    if (this.header.scenario && ('ended' in entry || 'repaired' in entry)) this.ledger.observe(entry);
    if (this.isOver) return;
    this.now = entry.t;
    this.clock.observe(entry);
    this.availability.observe(entry);
    if ('resource' in entry) {
      const operator = this.operators.configuredBy(entry.resource, entry.object.metadata);
      if (operator && entry.type !== 'DELETED') this.configs.set(operator.name, entry.object);
    } else if ('phase' in entry && entry.phase === 'baseline') this.baseline = entry.t;
    else if ('write' in entry) this.hasFault ||= entry.write.purpose === 'fault';
    else if ('labFault' in entry) this.hasFault = true;
    else if ('keep' in entry) for (const id of entry.keep) this.kept.add(id);
    else if ('involve' in entry) this.involved.add(entry.involve);

    if (this.header.scenario) this.ledger.observe(entry);
    for (const { reducer } of this.running) reducer.observe(entry, real);
    if ('tick' in entry) this.expire(entry.tick);
    if ('involve' in entry) this.onProblem();
  }

  /** Whether a tick at `now` would settle a pending question. */
  wantsTick(now: number): boolean {
    if (this.ledger.wantsTick(now)) return true;
    return this.running.some(({ timers }) => [...timers.values()].some((timer) => this.isDue(timer, now)));
  }

  /** Until when a check needs to go on watching, to tell a burst from a loop. */
  undecidedUntil(): number {
    const ours = [...this.watchUntil].filter(([operator]) => operator === undefined || this.involved.has(operator));
    return Math.max(this.ledger.undecidedUntil(), ...ours.map(([, until]) => until));
  }

  /** Every problem so far. */
  problems(): JudgedProblem[] {
    const all = this.running.flatMap(({ id, problems }) =>
      [...problems.values()].map((problem) => ({ ...problem, check: id, counts: this.counts(id, problem) })),
    );
    return this.ordered(all);
  }

  /** The failure that came first. */
  failure(): Finding | undefined {
    return this.running.flatMap((each) => this.failureOf(each) ?? []).sort((a, b) => (a.at ?? 0) - (b.at ?? 0))[0];
  }

  finish(): { findings: Finding[]; warnings: string[] } {
    const findings = this.running.map((each): Finding => {
      const conclusion = each.reducer.finish();
      const failure = this.failureOf(each);
      if (failure) return failure;
      if (conclusion.verdict !== 'passed' || each.problems.size === 0) return { check: each.id, ...conclusion };
      const what = this.header.scenario ? 'that this scenario answers for' : 'that counts as a failure';
      return { check: each.id, verdict: 'passed', message: `Nothing went wrong ${what}. See the warnings.` };
    });
    const warnings = this.problems()
      .filter(({ counts }) => !counts)
      .map(({ check, message }) => `${check}: ${firstLine(message)}`);
    const downtime = this.availability.remark();
    if (downtime?.isWarning) warnings.push(`downtime: ${downtime.text}`);
    return { findings, warnings };
  }

  /** In a scenario the cause is known, and what came first says most. */
  private ordered<T extends Problem>(problems: T[]): T[] {
    return this.header.scenario ? problems : likelyCauseFirst(problems);
  }

  private isDue({ since, limit, operator }: Timer, now: number): boolean {
    return now >= since && (limit === 0 || this.clock.elapsed(since, now, operator ? [operator] : []) >= limit);
  }

  private expire(tick: number): void {
    for (const { id, timers, problems } of this.running) {
      for (const [key, timer] of timers) {
        if (!this.isDue(timer, tick)) continue;
        timers.delete(key);
        const problem = timer.judge(tick - timer.since);
        if (problem) this.record(id, problems, { key, ...problem });
      }
    }
  }

  private record(id: string, problems: Running['problems'], problem: Problem): void {
    const known = problems.get(problem.key);
    const counted = known !== undefined && this.counts(id, known);
    // Evidence of a failure is never given up, neither for a warning nor for lack of room.
    if (counted && !this.counts(id, problem)) return;
    const isFull = !known && problems.size >= MOST_PROBLEMS[this.header.scenario ? 'inScenario' : 'inCluster'];
    if (isFull && (!this.counts(id, problem) || [...problems.values()].some((other) => this.counts(id, other)))) return;
    problems.set(problem.key, { ...problem, at: counted ? known.at : this.now });
    this.onProblem();
  }

  private counts(
    id: string,
    { operator, object, since, isWarning, at = this.now }: Problem & { at?: number },
  ): boolean {
    const { scenario } = this.header;
    if (isWarning) return false;
    if (!scenario) return true;
    if (operator !== undefined && !this.involved.has(operator)) return false;
    if (scenario.allow.findings?.includes(`${id} ${object ?? ''}`.trim())) return false;
    if (scenario.readOnly) return this.kept.has(id);
    // A scenario that only nudges asks about the operator as it is, so there an older problem counts if it goes on.
    return since >= this.baseline || (!this.hasFault && this.kept.has(id) && at > this.baseline);
  }

  private failureOf({ id, problems }: Running): Finding | undefined {
    const [first, ...others] = this.ordered([...problems.values()].filter((problem) => this.counts(id, problem)));
    if (!first) return undefined;
    const message = [first.message, ...others.map((other) => `  also   ${firstLine(other.message)}`)].join('\n');
    return {
      check: id,
      verdict: 'failed',
      message,
      measured: first.measured,
      limit: first.limit,
      at: this.header.snapshot ? undefined : first.at,
      proof: first.proof,
    };
  }
}
