import { formatDuration } from '../base/durations.js';
import type { Entry } from '../history/entries.js';
import { logCommandOf, type Operator } from '../openshift/operators/operator.js';
import { REVISION_STATUS, revisionOfCopy } from '../openshift/names.js';
import type { CheckContext, Problem } from './check.js';
import { ReleaseChanges } from './release-changes.js';
import { OWN_WORDS, type UpdateReport } from './update-reports.js';
import { describeWriters, RELEASE_WRITER, writerName, Writers } from './writers.js';

const MINUTE = 60_000;
/**
 * How many rounds make a loop. Over five public clusters no healthy object was updated more than 18 times in all, and
 * OpenShift's own CI allows an Event 20 repeats. What the release manages, no operator has to write more than once or
 * twice. A rollout updates a workload several times, and one Event's count cannot show that these came in bursts.
 */
const ROUNDS = { usual: 21, againstRelease: 8, whileBusy: 60 };
/** Updates that are closer than this are one round. */
const ROUND = MINUTE;
/** A run ends at a pause of this many of its usual gaps, within these bounds. Rotations are much further apart. */
const PAUSE = { gaps: 4, least: 10 * MINUTE, most: 90 * MINUTE };
/** A burst counts for this long after it ended. One in an install or an upgrade counts only while it lasts. */
const BURST_REMEMBERED = 60 * MINUTE;
const MOST_REPORTS = 2000;
const MOST_OBJECTS = 2000;

type ReportSpan = Pick<UpdateReport, 'times' | 'from' | 'to'>;

interface Rewritten {
  byChannel: Map<UpdateReport['channel'], ReportSpan[]>;
  operator: Operator | undefined;
  /** The writers who have said that they wrote the object. */
  writers: Set<string>;
  line?: string | undefined;
}

interface LoopRun extends ReportSpan {
  rounds: number;
  /** The longest pause that would not end it. */
  pause: number;
  /** Whether some of it is known only from a count and two times. */
  isFolded: boolean;
}

/** The times of the latest updates of a span, spread evenly, which is all that a count and two times allow. */
function timesOf({ times, from, to }: ReportSpan): number[] {
  const step = times > 1 ? (to - from) / (times - 1) : 0;
  return Array.from({ length: Math.min(times, MOST_REPORTS) }, (_, back) => to - back * step);
}

/** The latest stretch of updates without a pause. */
function latestRun(spans: ReportSpan[]): LoopRun {
  const rounds: number[] = [];
  const all = spans.flatMap(timesOf).sort((a, b) => b - a);
  for (const t of all) if ((rounds.at(-1) ?? Infinity) - t >= ROUND) rounds.push(t);
  const gaps = rounds.slice(1).map((t, index) => (rounds[index] ?? t) - t);
  const latestGaps = gaps.slice(0, ROUNDS.usual).sort((a, b) => a - b);
  const usualGap = latestGaps[Math.floor(latestGaps.length / 2)] ?? 0;
  const pause = Math.min(PAUSE.most, Math.max(PAUSE.least, usualGap * PAUSE.gaps));
  const broken = gaps.findIndex((gap) => gap > pause);
  const length = broken === -1 ? rounds.length : broken + 1;
  const began = (rounds[length - 1] ?? 0) - ROUND;
  const within = spans.filter(({ to }) => to > began);
  return {
    rounds: length,
    pause,
    times: within.reduce((sum, { times }) => sum + times, 0),
    from: Math.min(...within.map(({ from }) => from)),
    to: rounds[0] ?? 0,
    isFolded: within.some(({ times }) => times > 1),
  };
}

/**
 * Judges what Events and logs tell of the time before we looked: objects that are rewritten every few minutes or every
 * hour, and bursts. A loop that has stopped is a warning.
 */
export class PastLoops {
  private readonly objects = new Map<string, Rewritten>();
  private readonly unjudged = new Set<string>();
  /** When each operator last cut a revision. */
  private readonly revisedAt = new Map<Operator | undefined, number>();
  private readonly bursts = new Map<string, { problem: Problem; to: number }>();
  private readonly writers: Writers;
  private readonly releases: ReleaseChanges;

  constructor(private readonly context: CheckContext) {
    this.writers = new Writers(context);
    this.releases = new ReleaseChanges(context);
  }

  observe(entry: Entry): void {
    if ('tick' in entry) this.judge(entry.tick);
    if (!('resource' in entry)) return;
    this.releases.observe(entry);
    this.writers.observe(entry);
    if (revisionOfCopy(entry.object.metadata.name, REVISION_STATUS) === undefined) return;
    const operator = this.context.operators.of(entry.object);
    const cutAt = this.context.timeOf(entry.object.metadata.creationTimestamp) ?? -Infinity;
    this.revisedAt.set(operator, Math.max(cutAt, this.revisedAt.get(operator) ?? -Infinity));
  }

  add({ object, operator, channel, times, from, to, line }: UpdateReport): void {
    const known: Rewritten = this.objects.get(object) ?? { byChannel: new Map(), operator, writers: new Set() };
    const spans = known.byChannel.get(channel) ?? [];
    spans.push({ times, from, to });
    known.byChannel.set(channel, spans.length > 2 * MOST_REPORTS ? spans.slice(-MOST_REPORTS) : spans);
    known.line = line ?? known.line;
    if (channel === 'cluster-version log') known.writers.add(RELEASE_WRITER);
    else if (operator) known.writers.add(writerName((known.operator = operator)));
    this.objects.delete(object);
    this.objects.set(object, known);
    this.unjudged.add(object);
    const [stalest = ''] = this.objects.keys();
    if (this.objects.size > MOST_OBJECTS) this.objects.delete(stalest);
  }

  /** A fast loop that went on until `to`. Only the tick tells whether that was long ago. */
  addBurst(problem: Problem, to: number): void {
    if (to >= (this.bursts.get(problem.key)?.to ?? -Infinity)) this.bursts.set(problem.key, { problem, to });
  }

  describeWritersOf(object: string, since: number): string {
    return describeWriters(this.writersOf(object, since));
  }

  private writersOf(object: string, since: number): string[] {
    return this.writers.of(object, [...(this.objects.get(object)?.writers ?? [])], since);
  }

  /** If one object has two problems, the judge keeps the later, unless that is only a warning. */
  private judge(now: number): void {
    for (const { problem, to } of this.bursts.values()) {
      const isOver = now - to > (this.releases.wasBusy(to) ? PAUSE.least : BURST_REMEMBERED);
      const message = isOver
        ? problem.message.replace(/; expected .*/, `; it stopped at ${this.context.when(to)}.`)
        : problem.message;
      this.context.fail({ ...problem, message, isWarning: isOver });
    }
    this.bursts.clear();
    for (const [object, known] of this.objects) {
      if (!this.unjudged.has(object)) continue;
      // The log and the Events tell of the same updates, so they are never added up.
      const runs = [...known.byChannel].map(([channel, spans]) => ({ channel, run: latestRun(spans) }));
      for (const { channel, run } of runs.sort((a, b) => a.run.times - b.run.times)) {
        const problem = this.problemOf(object, known, channel, run, now);
        if (problem) this.context.fail(problem);
      }
    }
    this.unjudged.clear();
  }

  private problemOf(object: string, known: Rewritten, channel: string, run: LoopRun, now: number): Problem | undefined {
    const { context, releases } = this;
    const { operator } = known;
    const writers = this.writersOf(object, run.to - run.pause);
    const isAgainstRelease = writers.includes(RELEASE_WRITER);
    // Such a line may be logged at each sync, whether or not anything was written.
    const isOwnWords = channel === OWN_WORDS;
    const limit = isOwnWords ? ROUNDS.whileBusy : isAgainstRelease ? ROUNDS.againstRelease : ROUNDS.usual;
    if (run.rounds < limit) return undefined;

    const wasRolling = releases.wasBusy(run.from, run.to) || (this.revisedAt.get(operator) ?? -Infinity) > run.from;
    const isBusy = releases.wasBusy(now) || (run.isFolded && wasRolling);
    const isExplained = isBusy && !isAgainstRelease && run.rounds < ROUNDS.whileBusy;
    const isOver = now - run.to > run.pause;
    const tally = `${run.times} times in ${formatDuration(run.to - run.from)}`;
    let remark = `expected ${limit - 1} at most`;
    if (isOver) remark = `it stopped at ${context.when(run.to)}`;
    else if (isExplained) remark = 'an upgrade or a rollout may explain that';
    const see = operator && logCommandOf(operator);
    return {
      key: object,
      operator: operator?.name,
      object,
      since: run.from,
      began: run.from,
      isWarning: isOver || isExplained || isOwnWords,
      proof: known.line ? [known.line] : undefined,
      message: [
        `${object} was rewritten ${tally}${describeWriters(writers)}; ${remark}.`,
        `  first  ${context.when(run.from)}  ${channel}`,
        `  last   ${context.when(run.to)}`,
        ...(see ? [`  see    ${see}`] : []),
      ].join('\n'),
      measured: tally,
      limit: `${limit - 1}`,
    };
  }
}
