import { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';

/** Three times the updates that make a hot loop, so that even a slow operator shows one. */
const NUDGES = 12;

/**
 * Makes an operator sync a dozen times, by harmless writes to the kinds of object that it watches. An idle operator
 * hardly syncs, so a bug that makes one needless write in each sync would otherwise stay hidden.
 *
 * @example
 * await disrupt.provokeSyncs(cluster.controllerManager);
 * await expect(cluster).toKeep('no-hot-loop');
 */
export function provokeSyncs(this: OnCluster, operator: OperatorHandle): Promise<void> {
  const departure = 'An idle operator of today hardly syncs, so a loop of one write per sync would stay hidden.';
  return this.driver.nudge(operator.discovered, NUDGES, { departure });
}
