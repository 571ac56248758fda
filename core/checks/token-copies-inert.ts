import { onsetOf } from '../history/entries.js';
import { count } from '../base/text.js';
import { TOKEN_TYPE } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { revisionsInUse } from '../openshift/revisions.js';
import { notCollected, type Check } from './check.js';
import { tokenCopyIn } from './token-copy.js';

interface Copy {
  operator: Operator;
  revision: number;
  isLive: boolean;
  since: number;
  judged: boolean;
}

/**
 * The race is a matter of chance, but its cause is not: the unfixed operator copies the Secret's type, so the token
 * controller goes on writing to the copy. Old copies keep that type after an upgrade, hence only revisions in use.
 */
export const tokenCopiesInert: Check<'token-copies-inert'> = {
  id: 'token-copies-inert',
  start(context) {
    const copies = new Map<string, Copy>();
    let inspected = 0;

    function judge(name: string, copy: Copy): void {
      const { operator, revision, since } = copy;
      if (copy.judged || !revisionsInUse(context.configOf(operator)).has(revision)) return;
      copy.judged = true;
      inspected++;
      if (!copy.isLive) return;
      const cut = Number.isFinite(since) ? `, cut at ${context.when(since)},` : '';
      context.fail({
        key: name,
        object: name,
        operator: operator.name,
        since,
        message: `${name}${cut} is still of type ${TOKEN_TYPE}, and revision ${revision} is in use; expected an inert, Opaque copy.`,
      });
    }

    return {
      observe(entry) {
        if (!('resource' in entry)) return;
        if (context.operators.configuredBy(entry.resource, entry.object.metadata))
          for (const [name, copy] of copies) judge(name, copy);
        const found = tokenCopyIn(entry, context.operators);
        if (!found) return;
        const { name, operator, revision } = found;
        const isLive = found.entry.object.type === TOKEN_TYPE;
        if (entry.type === 'DELETED') copies.delete(name);
        else if (copies.get(name)?.isLive !== isLive) {
          const copy = { operator, revision, isLive, since: onsetOf(entry), judged: false };
          copies.set(name, copy);
          judge(name, copy);
        }
      },
      finish() {
        if (inspected === 0) return notCollected('a copy of the recovery token for a revision in use');
        return {
          verdict: 'passed',
          message: 'The token copy of each revision in use is inert.',
          measured: `0 live of ${count(inspected, 'copy', 'copies')}`,
          limit: '0',
        };
      },
    };
  },
};
