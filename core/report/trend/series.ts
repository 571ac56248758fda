import { groupBy } from '../../base/group-by.js';
import { isSlowerThan, percentile } from '../slowdown.js';
import type { PastRun, Sample } from './runs.js';
import { LASTING, type Variant } from './variants.js';

/** One or two slow runs are held against a long baseline. More may be held against a shorter or an older one. */
const BASELINE_RUNS = { long: 20, short: 10 };
const LEAST_FLAKY_FLIPS = 3;

export interface RunSample extends Sample {
  run: PastRun;
}

export interface RecoveryHistory {
  object: string;
  points: { ms: number; sample: RunSample }[];
  /** Set if it is slow in its latest run. `first` indexes the points. */
  slowdown: { first: number; fromMs: number; toMs: number } | undefined;
}

/** One scenario on one variant, over time. */
export interface Series {
  id: string;
  title: string;
  variant: Variant;
  samples: RunSample[];
  passed: number;
  failed: number;
  /** Inconclusive or blocked. */
  unjudged: number;
  isFlaky: boolean;
  /** Set if the latest run that judged it failed. */
  failure:
    { first: RunSample; latest: RunSample; lastPass: RunSample | undefined; runs: number; isNew: boolean } | undefined;
  recoveries: RecoveryHistory[];
}

export const isJudged = ({ verdict }: Sample): boolean => verdict === 'passed' || verdict === 'failed';
export const isUnjudged = ({ verdict }: Sample): boolean => verdict === 'inconclusive' || verdict === 'blocked';

/** One regression and its fix are no flake. A lone result is, and so is going back and forth. */
function isFlaky(judged: RunSample[]): boolean {
  const flips = judged.map(({ verdict }, index) => index > 0 && verdict !== judged[index - 1]?.verdict);
  return (
    judged.some(({ isMixed }) => isMixed) ||
    flips.some((flip, index) => flip && flips[index + 1]) ||
    flips.filter(Boolean).length >= LEAST_FLAKY_FLIPS
  );
}

function failureOf(judged: RunSample[]): Series['failure'] {
  const passIndex = judged.findLastIndex(({ verdict }) => verdict === 'passed');
  const streak = judged.slice(passIndex + 1);
  const [first, latest, lastPass] = [streak[0], streak.at(-1), judged[passIndex]];
  if (!first || !latest) return undefined;
  return { first, latest, lastPass, runs: streak.length, isNew: lastPass !== undefined || streak.length === 1 };
}

/** The longest run of times, up to the latest, that are all slower than a baseline before them. */
function slowdownOf(times: number[]): RecoveryHistory['slowdown'] {
  const toMs = times.at(-1) ?? 0;
  const oldest = times.slice(0, Math.min(BASELINE_RUNS.long, Math.ceil(times.length / 3)));
  let slowdown: RecoveryHistory['slowdown'];
  let fastest = toMs;
  for (let first = times.length - 1; first > 0; first--) {
    fastest = Math.min(fastest, times[first] ?? 0);
    const runs = times.length - first;
    const preceding = (amount: number) => times.slice(Math.max(0, first - amount), first);
    // The oldest runs show a time that has crept up.
    const baselines =
      runs < LASTING ? [preceding(BASELINE_RUNS.long)] : [preceding(BASELINE_RUNS.short), oldest.slice(0, first)];
    const baseline = baselines.find((each) => each.length >= Math.min(runs, LASTING) && isSlowerThan(each, fastest));
    if (baseline) slowdown = { first, fromMs: percentile(baseline, 0.5), toMs };
  }
  return slowdown;
}

function recoveriesOf(samples: RunSample[]): RecoveryHistory[] {
  const all = samples.flatMap((sample) => [...sample.recoveries].map(([object, ms]) => ({ object, ms, sample })));
  const lastPass = samples.findLast(({ verdict }) => verdict === 'passed');
  return [...groupBy(all, ({ object }) => object)].map(([object, points]) => {
    // An object that the scenario has ceased to disturb has no latest time.
    const isCurrent = (points.at(-1)?.sample.run.startedAt ?? '') >= (lastPass?.run.startedAt ?? '');
    return { object, points, slowdown: isCurrent ? slowdownOf(points.map(({ ms }) => ms)) : undefined };
  });
}

export function seriesOf(variant: Variant): Series[] {
  const all = variant.runs.flatMap((run) => run.samples.map((sample) => ({ ...sample, run })));
  return [...groupBy(all, ({ id }) => id)].map(([id, samples]) => {
    const judged = samples.filter(isJudged);
    const passed = judged.filter(({ verdict }) => verdict === 'passed').length;
    return {
      id,
      title: samples.at(-1)?.title ?? '',
      variant,
      samples,
      passed,
      failed: judged.length - passed,
      unjudged: samples.filter(isUnjudged).length,
      isFlaky: isFlaky(judged),
      failure: failureOf(judged),
      recoveries: recoveriesOf(samples),
    };
  });
}
