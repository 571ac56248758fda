import { count } from '../../core/base/text.js';
import type { OnValue, Throughout } from '../subject.js';
import { neverSeen } from './predicate.js';

/** Counts creations, changes and deletions, our own included. */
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
      return { holds: changes <= times, seen: `there had been ${count(changes, 'change')}` };
    },
    doubt: (state) => neverSeen(watched, state),
  });
}
