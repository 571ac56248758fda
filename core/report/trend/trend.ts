import { count } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import { describeSlowdown } from '../slowdown.js';
import type { PastRun, SkippedPath } from './runs.js';
import { seriesOf, type RecoveryHistory, type RunSample, type Series } from './series.js';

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
  /** `failed` if something has newly failed or slowed, and `inconclusive` if no run judged anything. */
  verdict: Extract<Verdict, 'passed' | 'failed' | 'inconclusive'>;
  reason: string;
  runs: PastRun[];
  skipped: SkippedPath[];
  series: Series[];
  newFailures: OpenFailure[];
  /** These failed in every run that judged them. */
  oldFailures: OpenFailure[];
  slowdowns: Slowdown[];
  flaky: Series[];
  /** Their latest run was inconclusive or blocked. */
  unjudged: Series[];
}

export const TREND_NAMES: Record<Trend['verdict'], string> = {
  passed: 'No regression',
  failed: 'Regressed',
  inconclusive: 'Cannot tell',
};

export const dayOf = ({ startedAt }: PastRun): string => startedAt.slice(0, 10);
export const nameOf = ({ id, variant }: Series): string => `${id} on ${variant}`;

export function describeFailure({ series, first, latest }: OpenFailure): string {
  return `${nameOf(series)} has failed since ${dayOf(first.run)}. ${latest.reason}`;
}

export function describeSlowed({ series, recovery, first, fromMs, toMs }: Slowdown): string {
  return `${nameOf(series)} has been slow since ${dayOf(first.run)}. ${describeSlowdown(recovery.object, fromMs, toMs)}`;
}

function slowdownsOf(series: Series): Slowdown[] {
  return series.recoveries.flatMap((recovery) => {
    const { slowdown, points } = recovery;
    const first = slowdown && points[slowdown.first]?.sample;
    return first ? [{ ...slowdown, series, recovery, first }] : [];
  });
}

export function trendOf(runs: PastRun[], skipped: SkippedPath[]): Trend {
  const series = seriesOf(runs);
  const failures = series
    .flatMap((each) => (each.failure ? [{ ...each.failure, series: each }] : []))
    .sort((a, b) => Number(a.series.isFlaky) - Number(b.series.isFlaky) || b.runs - a.runs);
  const lists = {
    runs,
    skipped,
    series,
    newFailures: failures.filter(({ isNew }) => isNew),
    oldFailures: failures.filter(({ isNew }) => !isNew),
    slowdowns: series.flatMap(slowdownsOf).sort((a, b) => b.toMs - b.fromMs - (a.toMs - a.fromMs)),
    flaky: series.filter(({ isFlaky }) => isFlaky).sort((a, b) => b.failed - a.failed),
    unjudged: series.filter(({ samples }) => ['inconclusive', 'blocked'].includes(samples.at(-1)?.verdict ?? '')),
  };
  const [regression] = [...lists.newFailures.map(describeFailure), ...lists.slowdowns.map(describeSlowed)];
  if (regression) return { ...lists, verdict: 'failed', reason: regression };
  if (series.every(({ passed, failed }) => passed + failed === 0))
    return { ...lists, verdict: 'inconclusive', reason: 'No scenario passed or failed in any run.' };
  const still = failures.length > 0 ? `, but ${failures.length} failed throughout` : '';
  return {
    ...lists,
    verdict: 'passed',
    reason: `Nothing has newly failed or slowed in ${count(runs.length, 'run')}${still}.`,
  };
}

/** "2 newly failing, 1 slowed, 3 flaky". */
export function tallyOfTrend({ newFailures, slowdowns, flaky, oldFailures, unjudged }: Trend): string {
  const amounts = {
    'newly failing': newFailures,
    slowed: slowdowns,
    flaky,
    'failing throughout': oldFailures,
    'not judged in the latest run': unjudged,
  };
  return Object.entries(amounts)
    .flatMap(([words, { length }]) => (length > 0 ? `${length} ${words}` : []))
    .join(', ');
}
