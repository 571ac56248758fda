import { count } from '../base/text.js';
import { type Check, notCollected } from './check.js';

/** A repair that a crash, an error or a missed event has cut short ends where the undisturbed one did. */
export const sameEndState: Check<'same-end-state'> = {
  id: 'same-end-state',
  start(context) {
    let compared = 0;
    return {
      observe(entry) {
        if (!('endState' in entry)) return;
        const { operator, object, difference } = entry.endState;
        compared++;
        if (difference) context.fail({ key: operator, operator, object, since: entry.t, message: difference });
      },
      finish() {
        if (context.snapshot) return notCollected('what follows a disturbance, which no dump shows');
        if (compared === 0) return { verdict: 'not-applicable', message: 'No repair was disturbed.' };
        return {
          verdict: 'passed',
          message: `${count(compared, 'disturbed repair')} ended where the undisturbed one did.`,
        };
      },
    };
  },
};
