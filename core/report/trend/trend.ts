import { count } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import { describeSlowdown, wholeOrParts } from '../slowdown.js';
import { dayOf, type PastRun, type SkippedPath } from './runs.js';
import { isJudged, isUnjudged, seriesOf, type RecoveryHistory, type RunSample, type Series } from './series.js';
import { groupIntoVariants, isGivenUp, LASTING, type Variant } from './variants.js';

export interface OpenFailure extends NonNullable<Series['failure']> {
  series: Series;
}

export interface Slowdown {
  series: Series;
  recovery: RecoveryHistory;
  first: RunSample;
  fromMs: number;
  toMs: number;
}

export interface Trend {
  /** `failed` if something has newly failed or slowed, and `inconclusive` if the latest runs cannot show that nothing has. */
  verdict: Extract<Verdict, 'passed' | 'failed' | 'inconclusive'>;
  reason: string;
  runs: PastRun[];
  skipped: SkippedPath[];
  variants: Variant[];
  series: Series[];
  newFailures: OpenFailure[];
  /** Scenarios that failed in every run that judged them. */
  oldFailures: OpenFailure[];
  slowdowns: Slowdown[];
  flaky: Series[];
  /** Scenarios whose latest run was inconclusive or blocked. */
  unjudged: Series[];
  /** Scenarios whose variant still runs, but without them on its last three days. */
  missing: Series[];
  /** Variants that no longer run. They have no effect on the verdict. */
  stopped: Variant[];
}

export const TREND_NAMES: Record<Trend['verdict'], string> = {
  passed: 'No regression',
  failed: 'Regressed',
  inconclusive: 'Cannot tell',
};

export const nameOf = ({ id, variant }: Series): string => `${id} on ${variant.name}`;

export function describeFailure({ series, first, latest }: OpenFailure): string {
  return `${nameOf(series)} has failed since ${dayOf(first.run)}. ${latest.reason}`;
}

export function describeSlowed({ series, recovery, first, fromMs, toMs }: Slowdown): string {
  return `${nameOf(series)} has been slow since ${dayOf(first.run)}. ${describeSlowdown(recovery.object, fromMs, toMs)}`;
}

export function describeMissing(series: Series): string {
  const latest = series.samples.at(-1);
  return `${nameOf(series)} was last in a run on ${latest && dayOf(latest.run)}, with the verdict ${latest?.verdict}.`;
}

export function describeStopped({ name, runs }: Variant): string {
  const latest = runs.at(-1);
  return `${name} last ran on ${latest && dayOf(latest)}.`;
}

function slowdownsOf(series: Series): Slowdown[] {
  return wholeOrParts(series.recoveries.filter(({ slowdown }) => slowdown)).flatMap((recovery) => {
    const { slowdown, points } = recovery;
    const first = slowdown && points[slowdown.first]?.sample;
    return first ? [{ ...slowdown, series, recovery, first }] : [];
  });
}

function isMissing({ samples, variant: { recentSince = '' } }: Series): boolean {
  return samples.slice(-1).some(({ run }) => dayOf(run) < recentSince);
}

/** Undefined if one of the runs from the day `since` on has passed or failed a scenario. */
function whyNothingJudged(where: string, runs: PastRun[], since: string | undefined): string | undefined {
  const lastJudged = runs.findLast(({ samples }) => samples.some(isJudged));
  if (since === undefined || (lastJudged && dayOf(lastJudged) >= since)) return undefined;
  const when = lastJudged ? `since ${dayOf(lastJudged)}` : 'in any run';
  return `No scenario has passed or failed${where} ${when}. ${runs.at(-1)?.samples[0]?.reason ?? ''}`.trim();
}

/** Green says that the cluster is well today, which old passes cannot show. One bad night of one variant is let go. */
function whyCannotTell(runs: PastRun[], running: Variant[], unjudged: Series[]): string | undefined {
  const stalled = unjudged.find(
    ({ samples }) => samples.length >= LASTING && samples.slice(-LASTING).every(isUnjudged),
  );
  const reasons = [
    whyNothingJudged('', runs, runs.slice(-1).map(dayOf)[0]),
    ...running.map(({ name, runs: own, recentSince }) => whyNothingJudged(` on ${name}`, own, recentSince)),
    stalled && `${nameOf(stalled)} was not judged in its last ${LASTING} runs. ${stalled.samples.at(-1)?.reason}`,
  ];
  return reasons.find(Boolean);
}

export function trendOf(runs: PastRun[], skipped: SkippedPath[]): Trend {
  const variants = groupIntoVariants(runs);
  const stopped = variants.filter((variant) => isGivenUp(variant, variant.runs.at(-1)));
  const running = variants.filter((variant) => !stopped.includes(variant));
  const series = variants.flatMap(seriesOf);
  const current = series.filter(({ variant, samples }) => !isGivenUp(variant, samples.at(-1)?.run));
  const failures = current
    .flatMap((one) => (one.failure ? [{ ...one.failure, series: one }] : []))
    .sort((a, b) => Number(a.series.isFlaky) - Number(b.series.isFlaky) || b.runs - a.runs);
  const lists = {
    runs,
    skipped,
    variants,
    series,
    newFailures: failures.filter(({ isNew }) => isNew),
    oldFailures: failures.filter(({ isNew }) => !isNew),
    slowdowns: current.flatMap(slowdownsOf).sort((a, b) => b.toMs - b.fromMs - (a.toMs - a.fromMs)),
    flaky: current.filter(({ isFlaky }) => isFlaky).sort((a, b) => b.failed - a.failed),
    unjudged: current.filter(({ samples }) => samples.slice(-1).some(isUnjudged)),
    missing: series.filter((one) => !stopped.includes(one.variant) && isMissing(one)),
    stopped,
  };
  const [regression] = [...lists.newFailures.map(describeFailure), ...lists.slowdowns.map(describeSlowed)];
  if (regression) return { ...lists, verdict: 'failed', reason: regression };
  const doubt = whyCannotTell(runs, running, lists.unjudged);
  if (doubt) return { ...lists, verdict: 'inconclusive', reason: doubt };
  const still = failures.length > 0 ? `, but ${failures.length} failed throughout` : '';
  return {
    ...lists,
    verdict: 'passed',
    reason: `Nothing has newly failed or slowed in ${count(runs.length, 'run')}${still}.`,
  };
}

/** "2 newly failing, 1 slowed, 3 flaky". */
export function tallyOfTrend({
  newFailures,
  slowdowns,
  flaky,
  oldFailures,
  unjudged,
  missing,
  stopped,
}: Trend): string {
  const amounts = {
    'newly failing': newFailures,
    slowed: slowdowns,
    flaky,
    'failing throughout': oldFailures,
    'not judged in the latest run': unjudged,
    'missing from the latest runs': missing,
    'no longer running': stopped,
  };
  return Object.entries(amounts)
    .flatMap(([words, { length }]) => (length > 0 ? `${length} ${words}` : []))
    .join(', ');
}
