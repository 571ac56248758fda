import { count } from '../../core/base/text.js';
import type { OnValue, Throughout } from '../subject.js';
import { neverSeen } from './predicate.js';

/**
 * Expects at most this many creations, changes and deletions in the window. The scenario's own writes count too.
 *
 * @example
 * const dns = cluster.operator('dns');
 * await expect(dns.daemonSet('dns-default')).toChangeAtMost(0, { during: () => disrupt.provokeSyncs(dns) });
 */
export async function toChangeAtMost<Value>(
  this: OnValue<Value>,
  times: number,
  options: Throughout = {},
): Promise<void> {
  const watched = await this.watched();
  const { subject, scope, only, includes } = watched;
  let changes = 0;
  await this.driver.invariant({
    subject,
    expected: `to change at most ${count(times, 'time')}`,
    scopes: [scope],
    only,
    includes,
    lasting: options.for ?? 'quiet',
    during: options.during,
    limit: count(times, 'change'),
    test(_, entry) {
      const isOfScope = entry && 'resource' in entry && !entry.initial && entry.resource === scope.resource.id;
      if (isOfScope && includes(entry.object)) changes++;
      const measured = count(changes, 'change');
      return { holds: changes <= times, seen: `there had been ${measured}`, measured };
    },
    doubt: (state) => neverSeen(watched, state),
  });
}
