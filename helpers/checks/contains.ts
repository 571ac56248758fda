import { count } from '../base/text.js';
import { isObject, type ObjectEntry } from '../history/entries.js';
import { configMaps, secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { describeCondition } from '../openshift/resources.js';
import { latestRevision } from '../openshift/revisions.js';
import { notCollected, type Check, type Problem } from './check.js';
import { nameOf } from './content-changes.js';
import { OwnObjects, type Damage } from './own-objects.js';

/**
 * A bad value does not stay in what the operand runs on. On a healthy operator one often passes through a revision,
 * since the revision controller outruns the one that repairs, so that is only a warning.
 */
export const contains: Check<'contains'> = {
  id: 'contains',
  start(context) {
    const own = new OwnObjects(context);
    /** The last loss of values in each object. */
    const losses = new Map<string, Damage>();

    function inUse(object: string, operator: string, since: number, what: string): Omit<Problem, 'key'> {
      const complaint = own.complaintOf(operator);
      const end = complaint
        ? `. The operator says ${describeCondition(complaint)}`
        : `, and the ${operator} operator is not Degraded; expected it to be kept out.`;
      const message = `A bad value from ${object} stays in use: ${what}${end}`;
      return { operator, object, since, isWarning: complaint !== undefined, message };
    }

    function observeCopy(entry: ObjectEntry<Secret>): void {
      const [copy = '', source = '', revision] = /^(.*)-(\d+)$/.exec(nameOf(entry)) ?? [];
      const loss = losses.get(source);
      if (!loss) return;
      const blank = loss.lostKeys.filter((key) => !entry.object.data?.[key]);
      if (entry.type === 'DELETED' || blank.length === 0) return context.cancel(copy);
      const { operator } = loss;
      const judge = () =>
        latestRevision(context.configOf(operator)) === Number(revision)
          ? inUse(source, operator.name, entry.t, `${copy}, of the latest revision, has no ${blank.join(', ')}`)
          : undefined;
      context.failAfter(copy, entry.t, context.deadlines.revision, judge, operator.name);
    }

    return {
      observe(entry) {
        const damage = own.observe(entry);
        if ('exposure' in entry) {
          const { object, operator, what, isInput } = entry.exposure;
          const problem = inUse(object, operator, entry.t, what);
          // An operator that complains of an input has seen that it is bad, and could have kept its last good config.
          context.fail({ key: object, ...problem, isWarning: problem.isWarning && !isInput });
        } else if (damage && !damage.isMissing && damage.lostKeys.length > 0) losses.set(damage.object, damage);
        else if (losses.size > 0 && (isObject(entry, configMaps) || isObject(entry, secrets))) observeCopy(entry);
      },
      finish() {
        if (context.snapshot) return notCollected('what follows a disturbance, which no dump shows');
        if (losses.size === 0)
          return { verdict: 'not-applicable', message: "No value of an operator's own was blanked." };
        return {
          verdict: 'passed',
          message: `No blank value of ${count(losses.size, 'object')} stayed in the latest revision.`,
        };
      },
    };
  },
};
