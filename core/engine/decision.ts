import { InputError, messageOf } from '../base/errors.js';
import { firstLine } from '../base/text.js';
import { Stop, type Finding } from '../base/verdict.js';
import { ApiError, ConnectionError, hasStatus } from '../kube/errors.js';
import type { ScenarioResult } from '../report/results.js';
import type { Definition } from './definition.js';
import { weigh } from './evidence.js';
import type { LiveDriver } from './live-driver.js';

type Decision = Pick<ScenarioResult, 'verdict' | 'reason'>;

/** All that is known when a scenario has ended. */
interface Ending {
  definition: Definition;
  driver: LiveDriver;
  /** What ended it early. */
  ending: { error: unknown } | undefined;
  /** The first check that failed. */
  failure: Finding | undefined;
  findings: Finding[];
  /** The checks on which the verdict rests. */
  kept: Set<string>;
  hasWritten: boolean;
}

function meaningOf(error: unknown, { driver, hasWritten }: Ending): Decision {
  const reason = messageOf(error);
  if (error instanceof Stop)
    return { verdict: !hasWritten || error.verdict === 'failed' ? error.verdict : 'inconclusive', reason };
  // One of Playwright's own matchers, on a plain value.
  if (error instanceof Error && 'matcherResult' in error)
    return { verdict: 'failed', reason: driver.hidden.scrub(reason) };
  if (hasStatus(error, 401, 403) && driver.writes.landed === 0) return { verdict: 'blocked', reason };
  if (error instanceof ConnectionError || error instanceof InputError) return { verdict: 'inconclusive', reason };
  const text = driver.hidden.scrub(reason);
  return {
    verdict: 'inconclusive',
    reason: error instanceof ApiError ? text : `The scenario's own code threw: ${text}`,
  };
}

/** The same, with the line of the spec that its author should look at. */
function explained(error: unknown, all: Ending): Decision {
  const { verdict, reason } = meaningOf(error, all);
  const { calls } = all.driver;
  if (verdict !== 'failed' && verdict !== 'inconclusive') return { verdict, reason };
  const [line, forgotten] = [calls.lineOf(error), calls.forgotten()];
  if (reason === forgotten) return { verdict, reason };
  const notes = [line && `  at     ${line}`, forgotten && `  note   ${forgotten}`];
  return { verdict, reason: [reason.trimEnd(), ...notes].filter(Boolean).join('\n') };
}

/** Evidence of a failure outranks everything, and missing evidence outranks a pass. */
export function decide(all: Ending): Decision {
  const { definition, driver, ending, failure, findings, kept } = all;
  if (failure) return { verdict: 'failed', reason: failure.message };
  const errors = [...driver.softFailures, ...(ending ? [ending.error] : [])];
  const [first, ...others] = errors.map((error) => explained(error, all));
  if (first)
    return {
      ...first,
      reason: [first.reason, ...others.map(({ reason }) => `  also   ${firstLine(reason)}`)].join('\n'),
    };
  const unproven = findings.find(({ check, verdict }) => kept.has(check) && verdict !== 'passed');
  if (unproven)
    return { verdict: 'inconclusive', reason: `${unproven.check} could not be judged. ${unproven.message}` };
  const held = findings.filter(({ verdict }) => verdict === 'passed').length;
  const asserted = driver.asserted.conclude();
  // With no write there is nothing to recover from, and what was expected is all that is asked.
  const { verdict, reason } =
    definition.readOnly && asserted.length > 0
      ? { verdict: 'passed' as const, reason: 'Every expectation was met' }
      : weigh(asserted);
  return {
    verdict,
    reason: verdict === 'passed' ? `${reason}, and ${held} checks held.` : driver.hidden.scrub(reason),
  };
}
