import { availableParallelism, freemem } from 'node:os';
import type { Deadlines } from '../../core/openshift/deadlines.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import type { Case } from './cases.js';

/** A rough guess, from the deadlines. Most objects heal at once, an input is held and then undone, and a rollout takes minutes. */
export function timeFor(
  cases: Case[],
  operator: Operator,
  { stillness, relapse, quiet, revision }: Deadlines,
  { isLab, workers }: { isLab: boolean; workers: number },
): number {
  const timeOf = ({ mustHeal, target }: Case) =>
    (mustHeal ? relapse + 1.5 * stillness : 3 * stillness) +
    (!isLab && target.isRevisioned && operator.revisions ? revision : 0);
  return cases.reduce((sum, sweepCase) => sum + timeOf(sweepCase), 0) / workers + stillness + quiet;
}

/** The time left in a sweep that is running. It goes by the cases so far, since no plan can tell how many will fail and be retried. */
export class Forecast {
  private readonly running = new Map<object, number>();
  /** Each lab's first case. */
  private readonly first = new Set<object>();
  private finished = 0;
  /** By the finished cases, in all labs together. */
  private spent = 0;
  private longest = 0;
  private lastEndedAt = 0;
  private earliestEnd = 0;

  constructor(
    private planned: number,
    private readonly workers: number,
    private deadlines: Pick<Deadlines, 'quiet' | 'stillness'>,
  ) {}

  /** The labs have turned out to need less time for the last quiet period. */
  shortenClosing(quiet: number): void {
    this.deadlines = { quiet, stillness: 0 };
  }

  begin(sweepCase: object, now: number): void {
    this.running.set(sweepCase, now);
    if (this.first.size < this.workers) this.first.add(sweepCase);
  }

  end(sweepCase: object, now: number): void {
    const took = now - (this.running.get(sweepCase) ?? now);
    this.spent += took;
    this.longest = Math.max(this.longest, took);
    this.running.delete(sweepCase);
    this.finished++;
    this.lastEndedAt = now;
  }

  /** Something that runs beside the cases will last until then. */
  noteBusyUntil(time: number): void {
    this.earliestEnd = time;
  }

  /** No further case will begin. */
  noteNoMore(): void {
    this.planned = 0;
  }

  /** Undefined until each lab has finished its first case, and while a case or the last quiet period is taking longer than any forecast. */
  timeLeft(now: number): number | undefined {
    const forCases = this.timeForCases(now);
    return forCases && Math.max(forCases, this.earliestEnd - now);
  }

  private timeForCases(now: number): number | undefined {
    if (this.finished === 0 || [...this.first].some((each) => this.running.has(each))) return undefined;
    const ages = [...this.running.values()].map((began) => now - began);
    const waiting = Math.max(0, this.planned - this.finished - ages.length);
    const closing = this.deadlines.stillness + this.deadlines.quiet;
    if (waiting + ages.length === 0)
      return closing > now - this.lastEndedAt ? closing - (now - this.lastEndedAt) : undefined;
    // The quick cases finish first, so those that are running count with the time that they have taken so far.
    const usual = (this.spent + ages.reduce((sum, age) => sum + age, 0)) / (this.finished + ages.length / 2);
    // The other labs then wait for the last case, which tends to be a slow one.
    const last = (usual + this.longest) / 2;
    // The remaining cases then wait for those that run, one after another, and there is no telling for how long.
    if (waiting > 0 && 2 * ages.length < this.workers) return undefined;
    if (waiting > 0) return (waiting * usual) / this.workers + last + closing;
    const longestLeft = last - Math.min(...ages);
    return longestLeft > 0 ? longestLeft + closing : undefined;
  }
}

/** A lab at work needs a tenth to a sixth of a core, and this much memory. */
const LAB_BYTES = 900e6;
/** A crowded machine would miss deadlines of a few seconds, such as the stand-ins have. */
const labsPerCore = ({ heal }: Deadlines) => (heal < 60_000 ? 5 : 7);
/** A copy takes about as long to start as this many cases take to run. */
const CASES_PER_LAB = 3;

export function workersFor(cases: number, deadlines: Deadlines): number {
  const fitting = Math.min(
    availableParallelism() * labsPerCore(deadlines),
    freemem() / LAB_BYTES,
    cases / CASES_PER_LAB,
  );
  return Math.max(1, Math.floor(fitting));
}
