import type { Verdict } from '../base/verdict.js';

/** What an assertion that was met shows of the cluster, or why it shows nothing. */
export type Proof = { shows: 'reaction' | 'held' } | { shows: 'nothing'; why: string };

/** An assertion that was met after our first write. */
export interface Asserted {
  title: string;
  /** Its place in the spec. */
  line: string | undefined;
  proof: Proof;
  /** What was seen at the end, if it had stopped holding by then with no further write of ours. */
  relapse?: string | undefined;
  /** It says that something has recovered, so a relapse fails it. */
  mustLast?: boolean | undefined;
}

export const REACTION: Proof = { shows: 'reaction' };
export const HELD: Proof = { shows: 'held' };

export const nothing = (why: string): Proof => ({ shows: 'nothing', why });

/** Of an assertion that is true now, given each state since our first write and whether that state was our doing. */
export function proofOfWait(samples: { holds: boolean; isOurs: boolean }[]): Proof {
  const lastFalse = samples.findLastIndex(({ holds }) => !holds);
  if (lastFalse < 0) return nothing('it was true all along, even as our write left things');
  // With no later sample, what made it true was no object: time, or a line in a log.
  return samples[lastFalse + 1]?.isOurs ? nothing("it is so by the scenario's own write") : REACTION;
}

/** Of an assertion that held through a window, given whether each of its objects is as we left it. */
export function proofOfWindow(areOurs: boolean[]): Proof {
  return areOurs.length > 0 && areOurs.every(Boolean) ? nothing('it held only of what we left there ourselves') : HELD;
}

const at = (line: string | undefined) => (line ? `\n  at     ${line}` : '');

/** The verdict of a scenario that has met all of its assertions. A pass's reason is the start of a sentence. */
export function weigh(asserted: Asserted[]): { verdict: Verdict; reason: string } {
  const relapsed = asserted.find(({ relapse, mustLast }) => relapse !== undefined && mustLast);
  if (relapsed)
    return {
      verdict: 'failed',
      reason: `"${relapsed.title}" was met, but did not last: in the end ${relapsed.relapse}.${at(relapsed.line)}`,
    };

  const standing = asserted.filter(({ relapse }) => relapse === undefined);
  const reaction = standing.find(({ proof }) => proof.shows === 'reaction');
  if (reaction) return { verdict: 'passed', reason: `The cluster recovered or reacted in time ("${reaction.title}")` };
  const held = standing.find(({ proof }) => proof.shows === 'held');
  if (held) return { verdict: 'passed', reason: `The cluster held under the disturbance ("${held.title}")` };

  const last = asserted.at(-1);
  if (!last)
    return { verdict: 'inconclusive', reason: 'The scenario expected nothing of the cluster, so it proves nothing.' };
  const why = last.proof.shows === 'nothing' ? last.proof.why : `it did not last: in the end ${last.relapse}`;
  return {
    verdict: 'inconclusive',
    reason: `Nothing shows that the cluster recovered, reacted or held. "${last.title}" was met, but ${why}.${at(last.line)}`,
  };
}
