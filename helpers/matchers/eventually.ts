import type { OnValue, Within } from '../subject.js';
import { neverSeen, Predicate, type Showing, type Test } from './predicate.js';

/**
 * Waits until `test(now, before)` is true. `now` is the object, or the array of a collection's members, and `before` is
 * the same at the baseline. `expected` completes the sentence "Expect it …" in the report.
 *
 * @example
 * const router = cluster.operator('ingress').deployment('router-default');
 * await expect(router).eventually('to have its replicas back', (now, before) => {
 *   return now.spec?.replicas === before?.spec?.replicas;
 * });
 */
export async function eventually<Value>(
  this: OnValue<Value>,
  expected: string,
  test: Test<NoInfer<Value>>,
  { within = 'recreate', show }: Within & Showing<NoInfer<Value>> = {},
): Promise<void> {
  const watched = await this.watched();
  const { subject, scope, only } = watched;
  const predicate = new Predicate(this.driver, watched, test, show);
  await this.driver.wait({
    subject,
    expected,
    scopes: [scope],
    only,
    within,
    test(state) {
      const observed = predicate.observe(state, true);
      const lack = observed.holds ? undefined : neverSeen(watched, state);
      return lack
        ? {
            holds: false,
            seen: lack
              .replace(subject, only ? 'it' : 'them')
              .replace(/^There/, 'there')
              .replace(/\.$/, ''),
          }
        : observed;
    },
    // Something that is to be made may never come, and that is a failure. But nothing at all is no success.
    doubt: (state) => (predicate.observe(state, true).holds ? neverSeen(watched, state) : undefined),
  });
}
