import { onsetOf } from '../history/entries.js';
import { count } from '../base/text.js';
import { notCollected, type Check } from './check.js';
import { tokenCopyIn } from './token-copy.js';

/** A copy can be empty for 45 ms before it is refilled, so every version of every copy is inspected. */
export const tokenCopiesFilled: Check<'token-copies-filled'> = {
  id: 'token-copies-filled',
  start(context) {
    const alive = new Set<string>();
    const foundEmpty = new Set<string>();
    let inspected = 0;
    let empty = 0;
    let missed: string | undefined;
    return {
      observe(each) {
        const copy = tokenCopyIn(each, context.operators);
        if (!copy) return;
        const { entry, name, operator } = copy;
        if (entry.type === 'DELETED') {
          alive.delete(name);
          foundEmpty.delete(name);
          return;
        }
        if (!alive.has(name)) inspected++;
        alive.add(name);
        // A gap can have hidden an empty copy only if some copy came or changed in it.
        if (entry.afterGap) missed ??= name;
        if (entry.object.data?.token) return;
        if (entry.initial) foundEmpty.add(name);
        empty++;
        context.fail({
          key: name,
          object: name,
          operator: operator.name,
          since: foundEmpty.has(name) ? -Infinity : onsetOf(entry),
          message: `${name} had an empty token ${entry.initial ? 'when first seen' : `at ${context.when(entry.t)}`}; expected every revision's copy to be filled.`,
          measured: `${count(empty, 'sighting')} of an empty copy`,
          limit: '0',
        });
      },
      finish() {
        if (inspected === 0) return notCollected('the numbered copies of the recovery token');
        if (missed)
          return {
            verdict: 'inconclusive',
            message: `${missed} changed during a gap in the watch, and may have been empty meanwhile.`,
          };
        return {
          verdict: 'passed',
          message: `No copy of the recovery token was empty.`,
          measured: `0 empty of ${count(inspected, 'copy', 'copies')}`,
          limit: '0',
        };
      },
    };
  },
};
