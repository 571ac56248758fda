import { formatDuration } from '../../core/base/durations.js';
import { groupBy } from '../../core/base/group-by.js';
import { count } from '../../core/base/text.js';
import { VERDICTS } from '../../core/base/verdict.js';
import type { Results, ScenarioResult } from '../../core/report/results.js';

/** A summary names this many of the scenarios that did not pass. */
const MOST_NAMED = 5;

export interface Estimate {
  /** Milliseconds that all its rounds usually take on a cluster. */
  expected: number;
  /** Milliseconds since it began. Undefined if it has not. */
  spent: number | undefined;
  isOver: boolean;
}

/** A lab is many times quicker than a cluster, by a factor that only its finished scenarios show. */
function timeLeft(all: Estimate[], isLabPace: boolean): number | undefined {
  const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
  const timed = all.filter(({ isOver, spent, expected }) => isOver && spent !== undefined && expected >= 60_000);
  if (isLabPace && timed.length === 0) return undefined;
  const scale = isLabPace ? sum(timed.map(({ spent = 0 }) => spent)) / sum(timed.map(({ expected }) => expected)) : 1;
  return sum(
    all.filter(({ isOver }) => !isOver).map(({ expected, spent = 0 }) => Math.max(0, expected * scale - spent)),
  );
}

/** "3 of 12, about 40 min left", while the third is running. The time is left out where nothing says what it is. */
export function describeProgress(all: Estimate[], isLabPace: boolean): string {
  const place = `${Math.min(all.length, all.filter(({ isOver }) => isOver).length + 1)} of ${all.length}`;
  const left = timeLeft(all, isLabPace);
  if (!left) return place;
  const unit = left > 90_000 ? 60_000 : 10_000;
  return `${place}, about ${formatDuration(Math.ceil(left / unit) * unit)} left`;
}

/** "Of 12 scenarios, 1 failed (csr-signer-delete), 11 passed." Each reason has been printed with its own scenario. */
export function describeTally(scenarios: ScenarioResult[], interrupted = false): string {
  const shares = VERDICTS.flatMap((verdict) => {
    const ids = scenarios.filter((scenario) => scenario.verdict === verdict).map(({ id }) => id);
    if (ids.length === 0) return [];
    const isNamed = (verdict === 'failed' || verdict === 'inconclusive') && ids.length <= MOST_NAMED;
    return `${ids.length} ${verdict}${isNamed ? ` (${ids.join(', ')})` : ''}`;
  });
  const sentences = [
    `Of ${count(scenarios.length, 'scenario')}, ${shares.join(', ')}.`,
    scenarios.some(({ cleanup }) => cleanup === 'failed') && 'A cleanup failed: run "ocp-recovery restore".',
    interrupted && 'The run was interrupted.',
  ];
  return sentences.filter(Boolean).join(' ');
}

/** A line for each scenario or object that was left out, or one line for many that share a reason. */
export function describeLeftOut(leftOut: Results['leftOut']): string[] {
  return [...groupBy(leftOut, ({ reason }) => reason)].flatMap(([reason, alike]) =>
    alike.length > MOST_NAMED
      ? `Left out: ${alike[0]?.id} and ${alike.length - 1} more, each for this reason. ${reason}`
      : alike.map(({ id }) => `Left out: ${id}. ${reason}`),
  );
}
