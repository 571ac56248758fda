import { parseDuration } from '../../base/durations.js';
import { quote } from '../../base/text.js';
import type { ScenarioResult, Step } from '../results.js';
import { pairFailedChecks, pairSteps } from './steps.js';

/** A step's limit or measure in milliseconds, or NaN if it is not a time. */
function msOf(text = ''): number {
  return /^([\d.]+ (ms|s|min|h) ?)+$/.test(text) ? parseDuration(text.replace('min', 'm')) : NaN;
}

function whyStepIsOpen(before: Step, after: Step | undefined): string | undefined {
  const title = quote(before.title);
  if (after?.outcome !== 'done') return `The step ${title} was not ${after ? 'completed' : 'taken again'}.`;
  if (msOf(after.limit) > msOf(before.limit) && msOf(after.measured) > msOf(before.limit))
    return `The step ${title} took ${after.measured}, and failed before at a limit of ${before.limit}.`;
  return undefined;
}

/**
 * Why a scenario that failed before and passes after shows no fix. It shows one only if each step and check that failed
 * was asserted again, and held, after the same disturbances.
 */
export function whyNotReasserted(before: ScenarioResult, after: ScenarioResult): string | undefined {
  // Each case of a sweep is held to every law, but to the first only while the operator manages what was disturbed.
  if (before.law)
    return before.law === 'heals-or-says-so' && after.healing === 'not needed'
      ? 'It did not have to heal in the run after.'
      : undefined;

  const checks = pairFailedChecks({ before, after });
  const unjudged = checks.find((paired) => paired.after?.verdict !== 'passed');
  if (unjudged) return `The check ${unjudged.named.check} was not judged again.`;
  if (checks.length === 0 && !before.steps.some(({ kind, outcome }) => kind !== 'cleanup' && outcome === 'failed'))
    return 'What failed was neither a step nor a check, so nothing shows that it was asserted again.';

  return pairSteps({ before, after })
    .map((paired) => {
      const isNeeded = paired.before?.outcome === 'failed' || paired.before?.kind === 'action';
      return paired.before && isNeeded ? whyStepIsOpen(paired.before, paired.after) : undefined;
    })
    .find(Boolean);
}
