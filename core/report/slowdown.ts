import { formatDuration } from '../base/durations.js';
import type { ScenarioResult } from './results.js';

/** Below either of these, a difference is one of load or of where in its resync period the operator was. */
const LEAST_FACTOR = 3;
const LEAST_DIFFERENCE_MS = 5000;
/** How far beyond the 90th percentile it must be, so that a time that has always varied raises no alarm. */
const SPREAD_FACTOR = 1.5;

/** Stands where an object's name does, for a scenario's `recoveryMs`: "The recovery of the cluster slowed". */
export const WHOLE_RECOVERY = 'the cluster';

/**
 * A scenario's whole recovery time, and the slowest recovery of each object, which is all that older results have.
 * What differs between clusters is taken out of an object's name: a revision, a pod's node.
 */
export function recoveryTimes({ recoveryMs, recoveries }: ScenarioResult): Map<string, number> {
  const times = new Map<string, number>(recoveryMs === undefined ? [] : [[WHOLE_RECOVERY, recoveryMs]]);
  for (const { object, ms } of recoveries) {
    const name = object.replace(/^(Pod [^/]+\/).*/, '$1*').replace(/-\d+$/, '-N');
    times.set(name, Math.max(ms, times.get(name) ?? 0));
  }
  return times;
}

export function percentile(times: number[], share: number): number {
  return times.toSorted((a, b) => a - b)[Math.floor(share * (times.length - 1))] ?? NaN;
}

export function isSlowerThan(baseline: number[], ms: number): boolean {
  const median = percentile(baseline, 0.5);
  return (
    ms >= median * LEAST_FACTOR && ms >= median + LEAST_DIFFERENCE_MS && ms >= percentile(baseline, 0.9) * SPREAD_FACTOR
  );
}

export function describeSlowdown(object: string, fromMs: number, toMs: number): string {
  return `The recovery of ${object} slowed from ${formatDuration(fromMs)} to ${formatDuration(toMs)}.`;
}

/** Keeps only the slowdown of a scenario's whole recovery, if there is one, since those of its objects are then part of it. */
export function wholeOrParts<T extends { object: string }>(recoveries: T[]): T[] {
  const whole = recoveries.filter(({ object }) => object === WHOLE_RECOVERY);
  return whole.length > 0 ? whole : recoveries;
}
