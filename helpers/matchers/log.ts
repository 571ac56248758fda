import { count, quote } from '../../core/base/text.js';
import { whyNotAtWork } from '../../core/openshift/leader.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import type { OnOperator, Throughout, Within } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { describePattern, matches, type Pattern } from './pattern.js';
import { waitForOperator } from './wait-for-operator.js';

/** Finds the matching lines. It is asked at every entry, so it looks at each line once. */
function lineSearch({ driver, operator }: OnOperator, pattern: Pattern): (state: ScenarioState) => string[] {
  if (!operator.deployment) throw notDiscovered(operator, 'Deployment');
  const found: string[] = [];
  let log: string[] | undefined;
  let searched = 0;
  return (state) => {
    // A later write begins a new log, but this assertion's window stays open.
    const { lines } = state.logged(operator);
    if (lines !== log) [log, searched] = [lines, 0];
    for (const line of lines.slice(searched))
      if (matches(line, pattern)) found.push(quote(driver.hidden.scrubber.scrub(line)));
    searched = lines.length;
    return found;
  };
}

/**
 * Waits until the operator logs a line that contains `pattern`, a text or a regular expression. Lines count from the
 * first of the scenario's latest writes.
 *
 * @example
 * await expect(cluster.controllerManager).toLog(/SecretCreated.*csr-signer/);
 */
export function toLog(this: OnOperator, pattern: Pattern, { within = 'recreate' }: Within = {}): Promise<void> {
  const search = lineSearch(this, pattern);
  const doubt = (state: ScenarioState) => (search(state).length > 0 ? undefined : state.logged(this.operator).hole);
  return waitForOperator(this, `to log ${describePattern(pattern)}`, { within, doubt, proves: 'reaction' }, (state) => {
    const [line] = search(state);
    const read = count(state.logged(this.operator).lines.length, 'line');
    return { holds: line !== undefined, seen: line ? `it logged ${line}` : `none of its ${read} matches` };
  });
}

/**
 * Expects the operator to log no line that contains `pattern`, from the first of the scenario's latest writes until the
 * end of the window. `atMost` allows that many such lines. If the operator is not running, its silence proves nothing,
 * and the scenario is inconclusive.
 *
 * @example
 * await expect(cluster.operator('dns')).notToLog(/updated .*daemonset/i, { atMost: 1 });
 */
export function notToLog(
  this: OnOperator,
  pattern: Pattern,
  { atMost = 0, ...window }: Throughout & { atMost?: number } = {},
): Promise<void> {
  const { driver, operator } = this;
  const search = lineSearch(this, pattern);
  return driver.invariant({
    subject: `the ${operator.name} operator`,
    expected: `not to log ${describePattern(pattern)}${atMost > 0 ? ` more than ${count(atMost, 'time')}` : ''}`,
    operator,
    scopes: [],
    lasting: window.for ?? 'quiet',
    during: window.during,
    limit: count(atMost, 'line'),
    test(state) {
      const lines = search(state);
      const last = lines.length > 0 ? `, last ${lines.at(-1)}` : '';
      return {
        holds: lines.length <= atMost,
        seen: `it had logged ${count(lines.length, 'such line')}${last}`,
        measured: count(lines.length, 'line'),
      };
    },
    doubt(state) {
      if (search(state).length > atMost) return undefined;
      const idle = whyNotAtWork(state.now, operator, state.time);
      return idle ? `Its silence proves nothing, as ${idle}.` : state.logged(operator).hole;
    },
  });
}
