import { describeRef } from '../kube/resources.js';
import type { Undone } from './remedies/context.js';

/** Up to this many of one outcome get a line each. */
const MOST_LINES = 12;
const EXAMPLES = 3;

const WORDS: Record<Undone['outcome'], (amount: number) => string> = {
  reset: (amount) => `Took back ${amount} changes of ours`,
  repaired: (amount) => `Put ${amount} objects back from their backups`,
  left: (amount) => `${amount} changes stay`,
  failed: (amount) => `Could not finish with ${amount} more objects`,
};

function inOneLine(outcome: Undone['outcome'], many: Undone[]): Undone {
  const names = many.flatMap(({ ref }) => (ref ? describeRef(ref) : [])).slice(0, EXAMPLES);
  return {
    outcome,
    note: `${WORDS[outcome](many.length)}: ${names.join(', ')} and ${many.length - names.length} more`,
  };
}

/** A line for each of a few, and one for all of many. The first failures keep theirs, which give the cause. */
export function summarized(undone: Undone[]): Undone[] {
  const of = (outcome: Undone['outcome']) => undone.filter((each) => each.outcome === outcome);
  const many = (['reset', 'repaired', 'left', 'failed'] as const).filter((outcome) => of(outcome).length > MOST_LINES);
  return [
    ...undone.filter(({ outcome }) => !many.includes(outcome)),
    ...many.flatMap((outcome) => {
      const shown = outcome === 'failed' ? EXAMPLES : 0;
      return [...of(outcome).slice(0, shown), inOneLine(outcome, of(outcome).slice(shown))];
    }),
  ];
}
