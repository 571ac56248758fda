import { InputError } from '../../core/base/errors.js';
import { count } from '../../core/base/text.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import { pods } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import type { OnValue, Throughout, Within } from '../subject.js';
import { describePattern, type Pattern } from './pattern.js';
import { PodLogSearch } from './pod-log-search.js';

interface InContainer {
  /** The name of the one container whose log counts. By default, all of them do. */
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

/**
 * For a pod or a collection of pods: waits until one of them logs a line that contains `pattern`, a text or a regular
 * expression. Lines count from the first of the scenario's latest writes.
 *
 * @example
 * await expect(cluster.operator('dns').pods).toLog('Reloading complete', { container: 'dns' });
 */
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

/**
 * For a pod or a collection of pods: expects them to log no line that contains `pattern`, from the first of the
 * scenario's latest writes until the end of the window. `atMost` allows that many such lines.
 *
 * @example
 * await expect(cluster.operator('dns').pods).notToLog('SERVFAIL', { for: '2m' });
 */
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
      return {
        holds: search.matching <= atMost,
        seen: `it had logged ${count(search.matching, 'such line')}${last}`,
        measured: count(search.matching, 'line'),
      };
    },
  });
  await watching.finally(() => search.stop());
}
