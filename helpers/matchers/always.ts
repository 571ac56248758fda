import type { OnValue, Throughout } from '../subject.js';
import { neverSeen, Predicate, type Showing, type Test } from './predicate.js';

/**
 * Expects `test(now, before)` to be true of every state in the window, however briefly that state lasts. `before` is
 * the state at the baseline. `expected` completes the sentence "Expect it …" in the report.
 *
 * @example
 * const router = cluster.operator('ingress').deployment('router-default');
 * await expect(router).always('to have a ready pod', ({ status }) => (status?.readyReplicas ?? 0) > 0, {
 *   during: () => disrupt.restart(cluster.operator('ingress')),
 * });
 */
export async function always<Value>(
  this: OnValue<Value>,
  expected: string,
  test: Test<NoInfer<Value>>,
  options: Throughout & Showing<NoInfer<Value>> = {},
): Promise<void> {
  const watched = await this.watched();
  const { subject, scope, only, includes } = watched;
  const predicate = new Predicate(this.driver, watched, test, options.show);
  await this.driver.invariant({
    subject,
    expected,
    scopes: [scope],
    only,
    includes,
    lasting: options.for ?? 'quiet',
    during: options.during,
    test: (state) => predicate.observe(state, false),
    doubt(state) {
      // That a namespace with other objects gets none of some sort is a fair thing to ask.
      const staysEmpty = !only && state.everSeen(scope).length > 0 && predicate.observe(state, false).holds;
      return staysEmpty ? undefined : neverSeen(watched, state);
    },
  });
}
