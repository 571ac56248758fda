import { InputError } from '../../core/base/errors.js';
import { count } from '../../core/base/text.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import { pods } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import type { OnValue, Throughout, Within } from '../subject.js';
import { describePattern, type Pattern } from './pattern.js';
import { PodLogSearch } from './pod-log-search.js';

interface InContainer {
  /** The default is every container. */
  container?: string;
}

async function searchOf(on: OnValue<unknown>, pattern: Pattern, container: string | undefined) {
  const { subject, scope, includes } = await on.watched();
  if (scope.resource.id !== pods.id) throw new InputError(`Only pods and operators have logs, not ${subject}.`);
  const podsIn = ({ now }: ScenarioState) => now.list(scope).filter(includes) as Pod[];
  const search = new PodLogSearch(on.driver, podsIn, container, pattern);
  const about = {
    subject: container ? `container ${container} of ${subject}` : subject,
    scopes: [scope],
    logs: { namespace: scope.namespace ?? '', catchUp: () => search.catchUp() },
  };
  return { search, about };
}

/** Since the latest run of writes began, one of the pods logs a line that matches. */
export async function toLog(
  this: OnValue<unknown>,
  pattern: Pattern,
  { container, within = 'recreate' }: InContainer & Within = {},
): Promise<void> {
  const { search, about } = await searchOf(this, pattern, container);
  const waiting = this.driver.wait({
    ...about,
    expected: `to log ${describePattern(pattern)}`,
    within,
    proves: 'reaction',
    doubt: () => (search.matching > 0 ? undefined : search.hole()),
    test(state) {
      search.update(state);
      const holds = search.matching > 0;
      return { holds, seen: holds ? `it logged ${search.lastMatch}` : `none of ${count(search.read, 'line')} matches` };
    },
  });
  await waiting.finally(() => search.stop());
}

/** From the latest run of writes until the end of the window, the pods log no line that matches, or `atMost` a few. */
export async function notToLog(
  this: OnValue<unknown>,
  pattern: Pattern,
  { container, atMost = 0, ...window }: InContainer & Throughout & { atMost?: number } = {},
): Promise<void> {
  const { search, about } = await searchOf(this, pattern, container);
  const watching = this.driver.invariant({
    ...about,
    expected: `not to log ${describePattern(pattern)}${atMost > 0 ? ` more than ${count(atMost, 'time')}` : ''}`,
    lasting: window.for ?? 'quiet',
    during: window.during,
    limit: count(atMost, 'line'),
    doubt: () => (search.matching > atMost ? undefined : search.hole()),
    test(state) {
      search.update(state);
      const last = search.matching > 0 ? `, last ${search.lastMatch}` : '';
      return { holds: search.matching <= atMost, seen: `it had logged ${count(search.matching, 'such line')}${last}` };
    },
  });
  await watching.finally(() => search.stop());
}
