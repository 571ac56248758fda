import { noteExposures, waitToGoQuiet } from '../../core/engine/quiet.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import type { OnOperator, Within } from '../subject.js';
import { awaitRead } from './await-read.js';
import { notDiscovered } from '../undiscovered.js';

export interface QuietOptions extends Within {
  /**
   * How long to go on nudging once the operator has settled. The default is no longer than it takes to see it idle.
   * With it, a rollout of static pods is waited for even in a lab.
   */
  for?: Duration;
}

/**
 * Waits until the operator has settled, is not Degraded, and writes nothing more however often it is nudged. It must
 * not have looped or panicked. The default deadline on a cluster is `settle`.
 *
 * @example
 * await expect(cluster.operator('ingress')).toGoQuiet();
 */
export async function toGoQuiet(this: OnOperator, options: QuietOptions = {}): Promise<void> {
  const { driver, operator } = this;
  if (!operator.deployment) throw notDiscovered(operator, 'Deployment');
  // An operator that has yet to see that its input is back would stir during whatever comes next.
  for (const ref of driver.state.disturbed())
    if (driver.state.repairOf(ref)?.isUndone && !driver.state.damageIn(ref)) await awaitRead(driver, operator, ref);
  await driver.wait(waitToGoQuiet(driver, [operator], driver.ms(options.for ?? '0s'), options.within));
  for (const ref of driver.state.disturbed()) noteExposures(driver, operator, ref, false);
  driver.expectSymptoms(operator, []);
  await driver.keep(['no-hot-loop', 'no-panic'], 'is quiet');
}
