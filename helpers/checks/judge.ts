import { ProgressClock } from '../history/clock.js';
import type { Entry, Header } from '../history/entries.js';
import { firstLine } from '../base/text.js';
import type { Finding } from '../base/verdict.js';
import { deadlinesFor } from '../openshift/deadlines.js';
import { formatDuration } from '../base/durations.js';
import { operatorConfiguredBy, type Operator } from '../openshift/operators/known.js';
import type { OperatorConfig } from '../openshift/resources.js';
import type { Check, CheckContext, Problem } from './check.js';

interface Timer {
  since: number;
  limit: number;
  judge: Parameters<CheckContext['failAfter']>[3];
}

interface Running {
  id: string;
  reducer: ReturnType<Check['start']>;
  problems: Map<string, Problem & { at: number }>;
  timers: Map<string, Timer>;
}

/** Per check. A storm can have a problem for each of thousands of revisions. */
const MOST_PROBLEMS = 50;

/** Runs checks over one history, and decides which of their problems count. */
export class Judge {
  readonly clock: ProgressClock;
  /** The checks on which a scenario's verdict rests. */
  readonly kept = new Set<string>();
  /** Called whenever a problem is found. */
  onProblem: () => void = () => undefined;
  private readonly running: Running[];
  private readonly configs = new Map<Operator, OperatorConfig>();
  private baseline = Infinity;
  private now = 0;
  private isOver = false;

  constructor(
    private readonly header: Header,
    checks: Check[],
  ) {
    const startedAt = Date.parse(header.startedAt);
    const deadlines = deadlinesFor('cluster', header.deadlines);
    const snapshot = header.snapshot ?? false;
    this.clock = new ProgressClock(deadlines.leaderTakeover);
    this.running = checks.map((check) => {
      const problems: Running['problems'] = new Map();
      const timers: Running['timers'] = new Map();
      const reducer = check.start({
        deadlines,
        snapshot,
        judgesPast: header.format !== undefined && !header.scenario,
        allow: header.scenario?.allow ?? {},
        fail: (problem) => this.record(check.id, problems, problem),
        failAfter: (key, since, limit, judge) =>
          void timers.set(key, { since: timers.get(key)?.since ?? since, limit, judge }),
        cancel: (key) => void timers.delete(key),
        timeOf: (timestamp) => (timestamp && Date.parse(timestamp) ? Date.parse(timestamp) - startedAt : undefined),
        when: (t) =>
          snapshot || t < 0 ? new Date(startedAt + t).toISOString().replace(/\.\d+/, '') : `+${formatDuration(t)}`,
        configOf: (operator) => this.configs.get(operator),
      });
      return { id: check.id, reducer, problems, timers };
    });
  }

  observe(entry: Entry): void {
    // The verdict is fixed before cleanup, so our own repair counts neither for nor against the cluster.
    this.isOver ||= 'phase' in entry && entry.phase === 'evidence';
    if (this.isOver) return;
    this.now = entry.t;
    this.clock.observe(entry);
    if ('resource' in entry) {
      const operator = operatorConfiguredBy(entry.resource);
      if (operator && entry.type !== 'DELETED') this.configs.set(operator, entry.object);
    } else if ('phase' in entry && entry.phase === 'baseline') this.baseline = entry.t;
    else if ('keep' in entry) for (const id of entry.keep) this.kept.add(id);

    for (const { reducer } of this.running) reducer.observe(entry);
    if ('tick' in entry) this.expire(entry.tick);
  }

  /** Whether a tick at `now` would settle a pending question. */
  wantsTick(now: number): boolean {
    return this.running.some(({ timers }) => [...timers.values()].some((timer) => this.isDue(timer, now)));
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
      return {
        check: each.id,
        verdict: 'passed',
        message: 'Nothing went wrong that this scenario answers for. See the warnings.',
      };
    });
    const warnings = this.running.flatMap(({ id, problems }) =>
      [...problems.values()]
        .filter((problem) => !this.counts(id, problem))
        .map(({ message }) => `${id}: ${firstLine(message)}`),
    );
    return { findings, warnings };
  }

  private isDue({ since, limit }: Timer, now: number): boolean {
    return now >= since && (limit === 0 || this.clock.elapsed(since, now) >= limit);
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
    const isFull = !known && problems.size >= MOST_PROBLEMS;
    if (isFull && (!this.counts(id, problem) || [...problems.values()].some((other) => this.counts(id, other)))) return;
    problems.set(problem.key, { ...problem, at: counted ? known.at : this.now });
    this.onProblem();
  }

  private counts(id: string, { operator, since }: Problem): boolean {
    const { scenario } = this.header;
    if (!scenario) return true;
    if (operator !== undefined && !scenario.operators.includes(operator)) return false;
    return scenario.readOnly ? this.kept.has(id) : since >= this.baseline;
  }

  private failureOf({ id, problems }: Running): Finding | undefined {
    const [first, ...others] = [...problems.values()].filter((problem) => this.counts(id, problem));
    if (!first) return undefined;
    const message = [first.message, ...others.map((other) => `  also   ${firstLine(other.message)}`)].join('\n');
    return {
      check: id,
      verdict: 'failed',
      message,
      measured: first.measured,
      limit: first.limit,
      at: this.header.snapshot ? undefined : first.at,
    };
  }
}
