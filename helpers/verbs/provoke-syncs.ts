import { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';

/** Three times the updates that make a hot loop, so that even a slow operator shows one. */
const NUDGES = 12;

/** Makes an operator sync a dozen times, by harmless writes to the kinds of object that it watches. */
export function provokeSyncs(this: OnCluster, { discovered }: OperatorHandle): Promise<void> {
  const departure = 'An idle operator of today hardly syncs, so a loop of one write per sync would stay hidden.';
  return this.driver.nudge(discovered, NUDGES, { departure });
}
