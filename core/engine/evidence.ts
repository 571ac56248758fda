import type { Proof } from '../history/entries.js';

export type { Proof };

export const REACTION: Proof = { shows: 'reaction' };
export const HELD: Proof = { shows: 'held' };
export const nothing = (why: string): Proof => ({ shows: 'nothing', why });

/** Whether an assertion held of one state of the cluster, whether that state was our doing, and when it began. */
export interface Sample {
  holds: boolean;
  isOurs: boolean;
  t?: number;
}

/** What an assertion that is true now shows, given each state since our first fault. */
export function proofOfWait(samples: Sample[]): Proof {
  const lastFalse = samples.findLastIndex(({ holds }) => !holds);
  if (lastFalse < 0) return nothing('it was true all along, even as our write left things');
  // With no later sample, what made it true was no object: time, or a line in a log.
  const turned = samples[lastFalse + 1];
  return turned?.isOurs ? nothing("it is so by the scenario's own write") : { shows: 'reaction', at: turned?.t };
}

/** What an assertion that held through a window shows, given whether each of its objects is as we left it. */
export function proofOfWindow(areOurs: boolean[]): Proof {
  return areOurs.length > 0 && areOurs.every(Boolean) ? nothing('it held only of what we left there ourselves') : HELD;
}
