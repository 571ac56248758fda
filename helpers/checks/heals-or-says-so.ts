import { formatDuration } from '../base/durations.js';
import { count } from '../base/text.js';
import { logCommandOf } from '../openshift/operators/operator.js';
import { notCollected, type Check } from './check.js';
import { OwnObjects } from './own-objects.js';

/** What an operator owns comes back as it was, or validly made anew. Otherwise the operator turns Degraded. */
export const healsOrSaysSo: Check<'heals-or-says-so'> = {
  id: 'heals-or-says-so',
  start(context) {
    const own = new OwnObjects(context);
    const open = new Set<string>();
    let kept = 0;
    /** A sweep says which faults must heal. In a scenario we go by its writes. */
    let isSweep = false;

    function watch(
      object: string,
      operator: string,
      since: number,
      limit: number,
      what: string,
      applies = () => true,
    ): void {
      open.add(object);
      const judge = (elapsed: number) => {
        if (!applies()) return undefined;
        if (own.complaintOf(operator)) {
          kept++;
          return undefined;
        }
        const known = context.operators.named(operator);
        const see = known && logCommandOf(known);
        return {
          operator,
          object,
          since,
          message:
            `${object} was not put right in ${formatDuration(elapsed)}, and the ${operator} operator is not Degraded; ` +
            `expected one or the other.\n  fault  ${context.when(since)}  ${what}${see ? `\n  see    ${see}` : ''}`,
          measured: formatDuration(elapsed),
          limit: formatDuration(limit),
        };
      };
      context.failAfter(object, since, limit, judge, operator);
    }

    function close(object: string, hasHealed: boolean): void {
      context.cancel(object);
      if (open.delete(object) && hasHealed) kept++;
    }

    return {
      observe(entry) {
        const damage = own.observe(entry);
        if ('fault' in entry) {
          const { object, operator, what, state } = entry.fault;
          isSweep = true;
          if (state === 'made') watch(object, operator, entry.t, context.deadlines.heal, what);
          else close(object, state === 'healed');
        } else if (damage && !isSweep) {
          const { object, operator, isMissing, lostKeys } = damage;
          if (!isMissing && lostKeys.length === 0) return close(object, true);
          // Twice the usual time, so that a scenario's own expectation speaks first.
          const what = isMissing ? 'it was deleted' : `it lost ${lostKeys.join(', ')}`;
          watch(object, operator.name, entry.t, context.deadlines.recreate * 2, what, () =>
            own.isOnlyOneWritten(object),
          );
        }
      },
      finish() {
        if (context.snapshot) return notCollected('what follows a disturbance, which no dump shows');
        if (kept === 0) return { verdict: 'not-applicable', message: "Nothing of an operator's own was left to heal." };
        return {
          verdict: 'passed',
          message: `After ${count(kept, 'disturbance')}, the object was put right or its operator said so.`,
        };
      },
    };
  },
};
