import { quote } from '../../base/text.js';
import type { FaultResult, ScenarioResult, Step } from '../results.js';
import { knownByTitles } from './older-steps.js';
import { pairFailedChecks, pairUp, withoutNumbers } from './steps.js';

/** A pod has another generated name in each run. */
function identityOf({ kind, verb, object }: FaultResult): string {
  return [kind, verb, withoutNumbers(object.replace(/(Pod \S+?)(-[\da-f]{8,10})?-[a-z\d]{5}\b/, '$1'))].join();
}

function whyFaultIsOpen(before: FaultResult, faultsAfter: FaultResult[]): string | undefined {
  const again = faultsAfter.filter((fault) => identityOf(fault) === identityOf(before));
  if (again.length === 0) return `The run after did not disturb ${before.object} in the same way.`;
  const isResolved = again.some(({ outcome }) => outcome === 'resolved');
  return before.outcome === 'failed' && !isResolved ? `In the run after, ${again[0]?.shown}` : undefined;
}

function whyStepIsOpen(before: Step, after: Step | undefined): string | undefined {
  const title = quote(before.title);
  if (after?.outcome !== 'done') return `The step ${title} was not ${after ? 'completed' : 'taken again'}.`;
  const { limitMs: oldLimit = Infinity } = before;
  if ((after.limitMs ?? 0) > oldLimit && (after.measuredMs ?? 0) > oldLimit)
    return `The step ${title} took ${after.measured}, and failed before at a limit of ${before.limit}.`;
  return undefined;
}

function hasDisturbed({ faults, steps }: ScenarioResult): boolean {
  return faults ? faults.length > 0 : steps.some(({ kind }) => kind === 'action');
}

function whyStepsAreOpen(before: ScenarioResult, after: ScenarioResult): string | undefined {
  const { faults: faultsBefore = [] } = before;
  const authored = ({ steps }: ScenarioResult) => steps.filter(({ assertion }) => assertion !== undefined);
  const steps = pairUp(authored(before), authored(after), ({ assertion = '' }) => withoutNumbers(assertion));
  const isNeeded = (step: Step | undefined): step is Step => step?.outcome === 'failed' || step?.kind === 'action';
  return [
    ...faultsBefore.map((fault) => whyFaultIsOpen(fault, after.faults ?? [])),
    ...steps.map((paired) => (isNeeded(paired.before) ? whyStepIsOpen(paired.before, paired.after) : undefined)),
  ].find(Boolean);
}

/**
 * Why a scenario that failed before and passes after shows no fix. It shows one only if the same faults were made again,
 * and each fault, assertion and check that failed was judged again and held.
 */
export function whyNotReasserted(before: ScenarioResult, after: ScenarioResult): string | undefined {
  // Each case of a sweep is held to every law, but to the first only while the operator manages what was disturbed.
  if (before.law)
    return before.law === 'heals-or-says-so' && after.healing === 'not needed'
      ? 'It did not have to heal in the run after.'
      : undefined;

  if (!hasDisturbed(before) && hasDisturbed(after))
    return "The run before failed ahead of the scenario's first fault, so its failure is not the one that the steps cause.";
  const checks = pairFailedChecks({ before, after });
  const unjudged = checks.find((paired) => paired.after?.verdict !== 'passed');
  if (unjudged) return `The check ${unjudged.named.check} was not judged again.`;
  const failures = [...before.steps.filter(({ kind }) => kind !== 'cleanup'), ...(before.faults ?? [])];
  if (checks.length === 0 && failures.every(({ outcome }) => outcome !== 'failed'))
    return 'What failed was neither a step nor a check, so nothing shows that it was asserted again.';

  return before.faults && after.faults
    ? whyStepsAreOpen(before, after)
    : whyStepsAreOpen(knownByTitles(before), knownByTitles(after));
}
