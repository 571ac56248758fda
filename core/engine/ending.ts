import { InputError, messageOf } from '../base/errors.js';
import { firstLine } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import type { Ending } from '../history/entries.js';
import { ApiError, ConnectionError, hasStatus } from '../kube/errors.js';
import type { LiveDriver } from './live-driver.js';

type EarlyEnd = NonNullable<Ending['stop']>;

/** `hasWritten` is true once a write has been sent, even one that the server then refused. */
function meaningOf(error: unknown, driver: LiveDriver, hasWritten: boolean): EarlyEnd {
  const reason = messageOf(error);
  if (error instanceof Stop)
    return { verdict: !hasWritten || error.verdict === 'failed' ? error.verdict : 'inconclusive', reason };
  // One of Playwright's own matchers, on a plain value.
  if (error instanceof Error && 'matcherResult' in error)
    return { verdict: 'failed', reason: driver.hidden.scrub(reason) };
  if (hasStatus(error, 401, 403) && !driver.hasLanded) return { verdict: 'blocked', reason };
  if (error instanceof ConnectionError || error instanceof InputError) return { verdict: 'inconclusive', reason };
  const text = driver.hidden.scrub(reason);
  return {
    verdict: 'inconclusive',
    reason: error instanceof ApiError ? text : `The scenario's own code threw: ${text}`,
  };
}

/** The same, with the line of the spec that its author should look at. */
function explained(error: unknown, driver: LiveDriver, hasWritten: boolean): EarlyEnd {
  const { verdict, reason } = meaningOf(error, driver, hasWritten);
  const { calls } = driver;
  if (verdict !== 'failed' && verdict !== 'inconclusive') return { verdict, reason };
  const [line, forgotten] = [calls.lineOf(error), calls.forgotten()];
  if (reason === forgotten) return { verdict, reason };
  const notes = [line && `  at     ${line}`, forgotten && `  note   ${forgotten}`];
  return { verdict, reason: [reason.trimEnd(), ...notes].filter(Boolean).join('\n') };
}

/** What the errors of a scenario's steps mean, for the history: those of soft assertions, and the one that ended it. */
export function earlyEndBy(errors: unknown[], driver: LiveDriver, hasWritten: boolean): EarlyEnd | undefined {
  const [first, ...others] = errors.map((error) => explained(error, driver, hasWritten));
  if (!first) return undefined;
  const reason = [first.reason, ...others.map((other) => `  also   ${firstLine(other.reason)}`)].join('\n');
  return { verdict: first.verdict, reason: driver.hidden.scrubber.scrub(reason) };
}
