import { isAtRest, needsNudgeToRest, worksInPasses } from '../../core/engine/activity.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import { garbledIn } from '../../core/engine/exposure.js';
import { whyOperandIsIdle } from '../../core/engine/operand-leaders.js';
import { describeRef, leases } from '../../core/kube/resources.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { clusterVersion, conditionOf } from '../../core/openshift/resources.js';
import { settled } from '../../core/openshift/settled.js';
import type { OnOperator, Within } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { noteExposures } from './managed-by.js';
import { waitForOperator } from './wait-for-operator.js';

export interface QuietOptions extends Within {
  /** Goes on nudging for this long, and waits for a rollout of static pods even in a lab. */
  for?: Duration;
}

/** Why the operator has not settled, if so. A lab's rollout harms nobody, and is not worth minutes after each fault. */
function whyUnsettled(state: ScenarioState, operator: Operator, skipsRollout: boolean): string | undefined {
  const { now, before, time } = state;
  const garbled = garbledIn(now, operator);
  if (garbled) return `${describeRef(garbled)} still holds a garbled value`;
  if (worksInPasses(operator) && conditionOf(now.get(clusterVersion), 'Progressing')?.status === 'True')
    return 'its pass is not over';
  const { holds, seen } = settled(now, operator, time, skipsRollout);
  return whyOperandIsIdle(now, before, operator) ?? (holds ? undefined : seen);
}

/**
 * It has settled, is not Degraded, and writes nothing more however often it is nudged. That takes the place of a quiet
 * period, and is much shorter where the operator is idle.
 */
export async function toGoQuiet(this: OnOperator, options: QuietOptions = {}): Promise<void> {
  const { driver, operator } = this;
  const { deadlines } = driver;
  if (!operator.deployment) throw notDiscovered(operator, 'Deployment');
  const lasting = driver.ms(options.for ?? '0s');
  const skipsRollout = driver.cluster.lab && lasting === 0;
  const start = driver.state.time;
  const {
    within = driver.cluster.lab
      ? (`${Math.min(deadlines.settle, deadlines.revision + deadlines.degraded) + lasting}ms` as const)
      : 'settle',
  } = options;

  const needsNudge = (state: ScenarioState) => {
    const pulse = state.pulseOf(operator);
    const isEarly =
      state.time - start < lasting - deadlines.stillness && pulse.sinceNudge >= deadlines.syncInterval / 2;
    // Some controllers would not see for a minute that their input is back.
    const isStuck = pulse.sinceNudge >= deadlines.nudge && whyUnsettled(state, operator, skipsRollout) !== undefined;
    return isEarly || isStuck || needsNudgeToRest(pulse, deadlines);
  };
  const scopes =
    operator.namespace && !operator.staticPods ? [{ resource: leases, namespace: operator.namespace }] : [];
  await waitForOperator(this, 'to go quiet', { within, scopes, needsNudge, proves: 'held' }, (state) => {
    const pulse = state.pulseOf(operator);
    const unsettled = whyUnsettled(state, operator, skipsRollout);
    if (unsettled) return { holds: false, seen: unsettled };
    return {
      holds: isAtRest(pulse, deadlines) && state.time - start >= lasting,
      seen: `it has settled, and last wrote ${pulse.lastWritten}`,
    };
  });
  for (const ref of driver.state.disturbed()) noteExposures(driver, operator, ref, false);
  driver.expectSymptoms(operator, []);
  await driver.keep(['no-hot-loop', 'no-panic'], 'is quiet');
}
