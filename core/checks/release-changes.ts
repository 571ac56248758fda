import { isObject, type Entry } from '../history/entries.js';
import { clusterVersions, conditionOf } from '../openshift/resources.js';
import type { CheckContext } from './check.js';

/** An upgrade that lasts longer is stuck or paused, and no longer keeps the operators busy. */
export const LONGEST_BUSY = 6 * 3_600_000;

/** When the cluster was being installed or upgraded, by the ClusterVersion. Operators are rightly busy then. */
export class ReleaseChanges {
  private spans: { from: number; to: number; isUpgrade: boolean }[] = [];

  constructor(private readonly context: CheckContext) {}

  observe(entry: Entry): void {
    if (!isObject(entry, clusterVersions)) return;
    const { context } = this;
    const history = entry.object.status?.history ?? [];
    const progressing = conditionOf(entry.object, 'Progressing');
    const isInstalled = conditionOf(entry.object, 'Available')?.status === 'True';
    const times = history.map(({ startedTime, completionTime }) => [startedTime, completionTime]);
    if (progressing?.status === 'True') times.push([progressing.lastTransitionTime, undefined]);
    this.spans = times.flatMap(([started, completed]) => {
      const from = context.timeOf(started);
      return from === undefined ? [] : { from, to: context.timeOf(completed) ?? Infinity, isUpgrade: isInstalled };
    });
  }

  /** Whether an install or an upgrade was under way at any time between these two. */
  wasBusy(from: number, to = from): boolean {
    return this.spans.some((span) => span.from <= to && from <= Math.min(span.to, span.from + LONGEST_BUSY));
  }

  /** Whether an upgrade that has not finished had begun by this time. */
  isUpgradingSince(t: number): boolean {
    return this.spans.some(({ from, to, isUpgrade }) => isUpgrade && from <= t && to === Infinity);
  }
}
