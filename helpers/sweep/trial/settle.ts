import { formatDuration } from '../../base/durations.js';
import type { Symptom } from '../../history/entries.js';
import { complaintsOf } from '../../openshift/complaints.js';
import { unhealthyConditions, clusterOperators } from '../../openshift/resources.js';
import { settled } from '../../openshift/settled.js';
import { isWhole } from './healed.js';
import { worksInPasses } from '../../engine/nudger.js';
import type { TrialRecord } from './record.js';
import type { TrialSetting } from './setting.js';
import type { SweepTarget } from '../targets/target.js';

/** The owned objects that are missing, or hold a bad value. */
export function damagedIn({ targets, history }: TrialSetting): SweepTarget[] {
  return targets.filter(({ role, ref, object }) => role === 'owned' && !isWhole(object, history.view.get(ref)));
}

export function expectSymptoms({ history, operator }: TrialSetting, symptoms: Symptom[]): void {
  history.note({ expects: { operator: operator.name, symptoms } });
}

/**
 * Waits until the operator has settled and is still, or a law is broken. Returns what is amiss if time runs out. To be
 * called when our faults are undone: from then on, the operator has a while to stop complaining.
 */
export async function settle(
  setting: TrialSetting,
  record: TrialRecord,
  { settleWithin, skipsRollout }: { settleWithin: number; skipsRollout: boolean },
  isTroubled: () => boolean,
): Promise<string | undefined> {
  const { history, operator, activity, deadlines, monitor } = setting;
  const since = record.now();
  let expected: Symptom[] = ['Degraded', 'unavailable'];
  let lastWhole = since;
  while (!isTroubled()) {
    const elapsed = record.judge.clock.elapsed(since, record.now(), [operator.name]);
    const summary = history.view.get({ resource: clusterOperators, name: operator.name });
    const isLate = elapsed >= Math.max(deadlines.degraded, deadlines.podStart);
    // The check gives the operator's own conditions time to clear, and its ClusterOperator none.
    const isSummaryClear = !summary || unhealthyConditions(summary).length === 0;
    const still: Symptom[] = isLate ? [] : expected.filter((symptom) => symptom !== 'Degraded' || !isSummaryClear);
    if (still.length !== expected.length) expectSymptoms(setting, (expected = still));

    const [damaged] = damagedIn(setting);
    if (!damaged) lastWhole = record.now();
    else if (record.now() - lastWhole > deadlines.recreate)
      return `${damaged.name} was still missing or bad ${formatDuration(elapsed)} after all was undone`;
    const idle = setting.operandLeaders.whyIdle();
    const state = idle
      ? { holds: false, seen: idle }
      : settled(history.view, operator, history.startedAt + history.now());
    const isStill = () => activity.stillFor() >= deadlines.stillness && record.now() >= record.judge.undecidedUntil();
    const isRolling = skipsRollout && operator.revisions && complaintsOf(history.view, operator).length === 0;
    if ((state.holds || isRolling) && !damaged && isStill()) {
      await monitor.catchUp();
      if (isStill()) return undefined;
    } else if (elapsed > settleWithin) {
      const seen = state.holds ? `${activity.lastStirred()} kept changing` : state.seen;
      return `${seen}, ${formatDuration(elapsed)} after all was undone`;
    } else if (isStill() && (damaged || worksInPasses(operator))) await setting.nudgeEvery(2 * deadlines.stillness);
    await setting.glance();
  }
  return undefined;
}

/** A quiet period. An idle operator hardly syncs, so a loop of one write per sync shows only if it is nudged. */
export async function keepQuiet(
  setting: TrialSetting,
  record: TrialRecord,
  lasting: number,
  isDone: () => boolean,
): Promise<void> {
  const { deadlines, history } = setting;
  history.note({ phase: 'quiet' });
  const end = record.now() + lasting;
  while (record.now() < end && !isDone()) {
    // Each nudge makes the watch start counting anew, so the end is left to that.
    if (record.now() < end - deadlines.stillness) await setting.nudgeEvery(deadlines.syncInterval / 2);
    await setting.glance();
  }
  await setting.monitor.catchUp();
}
