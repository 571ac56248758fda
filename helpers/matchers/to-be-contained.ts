import { Stop } from '../../core/base/verdict.js';
import { FaultNotReached } from '../../core/engine/fault-protocol.js';
import { formatDuration } from '../../core/base/durations.js';
import { awaitRead } from './await-read.js';
import { dataOf } from '../../core/kube/data.js';
import { FieldOwners } from '../../core/kube/field-owners.js';
import type { OnObject } from '../subject.js';
import { type ManagedBy, operatorOf } from './managed-by.js';
import { hasDealtWithWrite, noteExposures, nudgesToRest } from '../../core/engine/quiet.js';

/**
 * Expects the operator not to pass a bad value on. With the scenario's change still in place, the operator must sync
 * and stop writing, and no bad value from the object may be in what its operand runs on. The operator may be Degraded
 * meanwhile, until `toGoQuiet()`.
 *
 * @example
 * const config = cluster.controllerManager.configMap('config');
 * await disrupt.edit(config, '/data/config.yaml', () => 'garbage');
 * await expect(config).toBeContained();
 * await disrupt.undo(config);
 * await expect(cluster.controllerManager).toGoQuiet();
 */
export async function toBeContained(this: OnObject, options: ManagedBy = {}): Promise<void> {
  const { driver } = this;
  const { deadlines } = driver;
  const { subject, only: ref } = await this.watched();
  const { operator, managers } = operatorOf(driver, ref, options);
  if (!operator)
    throw new Stop('inconclusive', `No operator is known to read ${subject}. Name one with { by: operator }.`);

  driver.note({ intended: { object: subject, mustStay: false } });
  driver.expectSymptoms(operator, ['Degraded', 'unavailable']);
  if (!(await awaitRead(driver, operator, ref)))
    throw new FaultNotReached(
      `The ${operator.name} operator did not read ${subject} in ${formatDuration(deadlines.heal)}, although it was nudged. It may do so only when it starts.`,
    );
  await driver.wait({
    subject,
    expected: `to be contained by the ${operator.name} operator`,
    scopes: [ref],
    only: ref,
    operator,
    within: 'recreate',
    overtime: `${deadlines.resync + deadlines.stillness}ms`,
    proves: 'held',
    doubt: (state) => (state.repairOf(ref)?.isUndone === false ? undefined : 'The scenario has left no fault in it.'),
    nudges: nudgesToRest(driver, operator),
    test(state) {
      const pulse = state.pulseOf(operator);
      if (!pulse.hasSynced && pulse.queues !== 'done' && pulse.sinceWrite < deadlines.resync)
        return { holds: false, seen: 'the operator has shown no sign of a sync' };
      const holds = hasDealtWithWrite(driver, operator, state);
      const how = pulse.hasSynced ? 'has synced' : 'has had a whole period to sync';
      return { holds, seen: `the operator ${how}, and last wrote ${pulse.lastWritten}` };
    },
  });
  const original = driver.state.original(ref);
  const owners = original && new FieldOwners(original, (manager) => managers.includes(manager));
  // A value that someone else fills in is an input, even in an object of the operator's own.
  const isOwn = Object.keys(dataOf(original)).every((key) => owners?.owns(['data', key]));
  noteExposures(driver, operator, ref, !isOwn);
}
