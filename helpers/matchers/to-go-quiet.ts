import { noteExposures, waitToGoQuiet } from '../../core/engine/quiet.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import type { OnOperator, Within } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';

export interface QuietOptions extends Within {
  /** Goes on nudging for this long once the operator has settled, and waits for a rollout of static pods even in a lab. */
  for?: Duration;
}

/**
 * The operator has settled, is not Degraded, and writes nothing more however often it is nudged. As a scenario's last
 * step, that takes the place of the quiet period, and is much shorter where the operator is idle.
 */
export async function toGoQuiet(this: OnOperator, options: QuietOptions = {}): Promise<void> {
  const { driver, operator } = this;
  if (!operator.deployment) throw notDiscovered(operator, 'Deployment');
  await driver.wait(waitToGoQuiet(driver, [operator], driver.ms(options.for ?? '0s'), options.within));
  for (const ref of driver.state.disturbed()) noteExposures(driver, operator, ref, false);
  driver.expectSymptoms(operator, []);
  await driver.keep(['no-hot-loop', 'no-panic'], 'is quiet');
}
