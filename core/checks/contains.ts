import { count } from '../base/text.js';
import { isObject, type ObjectEntry } from '../history/entries.js';
import { configMaps, describeObject, secrets } from '../kube/resources.js';
import type { Condition, Secret } from '../kube/types.js';
import { degradedConditionsOf } from '../openshift/conditions.js';
import { describeCondition } from '../openshift/resources.js';
import { latestRevision } from '../openshift/revisions.js';
import { notCollected, type Check, type Problem } from './check.js';
import { nameOf } from './content-changes.js';
import { CrippledRevisions } from './crippled-revisions.js';
import { lostKeysIn } from './healed.js';

/**
 * A bad value does not stay in what the operand runs on. On a healthy operator one often passes through a revision,
 * since the revision controller outruns the one that repairs, so that is only a warning.
 */
export const contains: Check<'contains'> = {
  id: 'contains',
  start(context) {
    const { repairs } = context.ledger;
    const crippled = new CrippledRevisions(context);
    /** The keys whose values each object last lost. */
    const losses = new Map<string, string[]>();
    /** When we undid a fault over which its operator was Degraded, and so took that excuse away. */
    const undoneAt = new Map<string, number>();

    function degradedOf(operator: string): Condition | undefined {
      const known = context.operators.named(operator);
      return known && degradedConditionsOf(repairs.statuses, known)[0];
    }

    function inUse(object: string, operator: string, since: number, what: string): Omit<Problem, 'key'> {
      const degraded = degradedOf(operator);
      const end = degraded
        ? `. The operator says ${describeCondition(degraded)}`
        : `, and the ${operator} operator is not Degraded; expected it to be kept out.`;
      const message = `A bad value from ${object} stays in use: ${what}${end}`;
      return { operator, object, since, isWarning: degraded !== undefined, message };
    }

    function observeCopy(entry: ObjectEntry<Secret>): void {
      const [copy = '', source = '', revision] = /^(.*)-(\d+)$/.exec(nameOf(entry)) ?? [];
      const lost = losses.get(source);
      const operator = context.operators.of(entry.object);
      if (!lost || !operator) return;
      const blank = lost.filter((key) => !entry.object.data?.[key]);
      if (entry.type === 'DELETED' || blank.length === 0) return context.cancel(copy);
      context.fail({
        key: `through ${source}`,
        object: source,
        since: entry.t,
        isWarning: true,
        message: `A blank value passed through a revision, in ${copy}.`,
      });
      // Whoever owns an input answers for it, so only what the operator says it created is held against it.
      if (!repairs.wasCreated(source)) return;
      const awaitRevision = (from: number): void =>
        context.failAfter(copy, from, context.deadlines.revision, () => judge(from), operator.name);
      const judge = (from: number) => {
        if (latestRevision(context.configOf(operator)) !== Number(revision)) return undefined;
        const undone = undoneAt.get(source) ?? from;
        if (undone > from) {
          awaitRevision(undone);
          return undefined;
        }
        return inUse(source, operator.name, entry.t, `${copy}, of the latest revision, has no ${blank.join(', ')}`);
      };
      awaitRevision(entry.t);
    }

    return {
      observe(entry) {
        if (context.snapshot || context.judgesPast) return;
        crippled.observe(entry);
        if ('exposure' in entry) {
          const { object, operator, what, isInput, isRelayed } = entry.exposure;
          const problem = inUse(object, operator, entry.t, what);
          if (isRelayed)
            context.fail({
              key: object,
              ...problem,
              isWarning: true,
              message: `The operator passes this input on unchecked: ${what}.`,
            });
          // An operator that is Degraded over an input has seen that it is bad, and could have kept its last good config.
          else context.fail({ key: object, ...problem, isWarning: problem.isWarning && !isInput });
        } else if ('drift' in entry) {
          const lost = lostKeysIn(entry.drift);
          if (lost.length > 0) losses.set(entry.drift.object, lost);
        } else if ('write' in entry && entry.write.purpose === 'undo') {
          if (context.operators.allIn(entry.write.namespace).some(({ name }) => degradedOf(name)))
            undoneAt.set(describeObject(entry.write), entry.t);
        } else if (losses.size > 0 && (isObject(entry, configMaps) || isObject(entry, secrets))) observeCopy(entry);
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
