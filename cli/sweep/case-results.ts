import { formatDuration } from '../../core/base/durations.js';
import { InputError } from '../../core/base/errors.js';
import { plain } from '../../core/base/text.js';
import type { Verdict } from '../../core/base/verdict.js';
import { NoUndo } from '../../core/faults/remedy.js';
import { worksInPasses } from '../../core/engine/activity.js';
import { ChangedNothing } from '../../core/engine/performer.js';
import type { RunOutcome } from '../../core/engine/runner.js';
import { GARBAGE, JUNK } from '../../core/engine/values.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { hasStatus } from '../../core/kube/errors.js';
import type { Deadlines } from '../../core/openshift/deadlines.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { unstarted } from '../../core/report/outcome.js';
import type { CaseFields, ScenarioResult } from '../../core/report/results.js';
import { FaultNotReached } from '../../core/engine/fault-protocol.js';
import type { ReachedCluster } from '../../core/engine/rehearsal/plan.js';
import { type Generated, specOf } from './calls.js';
import { type Case, titleOf } from './cases.js';
import { causeOf, severityOf } from './causes.js';
import { lawOf } from './laws.js';
import { type AnyCase, isFaultCase } from './operator-faults/fault-cases.js';

/** Our junk is no secret, and a command is of no use without it. */
export function withJunkShown(command: string, scrubber: Scrubber): string {
  const words = [GARBAGE, Buffer.from(GARBAGE).toString('base64'), JUNK];
  return words.reduce((text, word) => text.replaceAll(scrubber.digest(word), word), command);
}

function fieldsOfCase(operator: Operator, sweepCase: AnyCase): CaseFields {
  const { name, target } = sweepCase;
  const repair = isFaultCase(sweepCase) ? sweepCase.trigger.name : undefined;
  return {
    operator: operator.name,
    object: target.name,
    disturbance: name,
    repair,
    role: target.role,
    why: target.why,
  };
}

/** The result of a case that has not run. */
export function unjudged(operator: Operator, sweepCase: Case, verdict: Verdict, reason: string): ScenarioResult {
  return {
    ...unstarted({ id: sweepCase.id, title: titleOf(sweepCase), bugs: [] }, verdict, reason),
    tags: [operator.name],
    ...fieldsOfCase(operator, sweepCase),
  };
}

/** How a case that has passed kept the first law. */
function healingIn(
  { faults }: ScenarioResult,
  operator: Operator,
  { stillness }: Deadlines,
): Pick<ScenarioResult, 'healing' | 'reason'> {
  const damage = faults?.find(({ kind, outcome }) => kind === 'damage' && outcome === 'resolved');
  if (!damage) return { healing: 'not needed', reason: 'It did not have to heal, and the other laws held.' };
  const { state, at, ms = 0, nudgedAt = -Infinity, shown } = damage;
  if (state === 'reported')
    return { healing: 'said so', reason: `It did not heal, but the operator said so: ${shown}` };
  // A repair that comes long after the nudge is the operator's own period at work.
  const healing = at + ms - nudgedAt < stillness && !worksInPasses(operator) ? 'after a nudge' : 'by itself';
  return { healing, reason: `It healed ${healing} in ${formatDuration(ms)}, and the other laws held.` };
}

/** What a passed case on the operator's own resource has shown. */
function describeFollowing({ action, effect }: Case): string {
  if (action.verb === 'delete') return 'The deletion finished and left nothing behind, and the other laws held.';
  const shown =
    effect === 'required' ? 'The operator acted on it or said why not' : 'The operator did not have to act on it';
  return `${shown}${action.irreversible ? '' : ', the undo restored the earlier state'}, and the other laws held.`;
}

/** Adds to the runner's result what the report of a sweep needs. Without a case, the operator was left alone. */
export function resultOf(
  operator: Operator,
  sweepCase: AnyCase | undefined,
  generated: Generated,
  outcome: RunOutcome,
  { scrubber, deadlines }: Pick<ReachedCluster, 'scrubber' | 'deadlines'>,
): ScenarioResult {
  const { problem, error, hasLanded } = outcome;
  const looped = problem?.check === 'no-hot-loop' ? problem.object : undefined;
  const result: ScenarioResult = {
    ...outcome.result,
    ...(sweepCase
      ? fieldsOfCase(operator, sweepCase)
      : {
          operator: operator.name,
          object: looped ?? `Deployment ${operator.home}/${operator.deployment}`,
          disturbance: 'none',
        }),
    steps: outcome.result.steps.map((step) => ({
      ...step,
      command: step.command && withJunkShown(step.command, scrubber),
    })),
  };

  if (result.verdict === 'failed') {
    const law = lawOf(outcome);
    const cause = plain(scrubber.scrub(causeOf(operator.name, outcome, sweepCase)));
    return {
      ...result,
      law,
      cause,
      severity: severityOf(law, sweepCase),
      spec: scrubber.scrubCommand(specOf(generated)),
    };
  }
  const isRefused =
    error instanceof ChangedNothing || error instanceof InputError || hasStatus(error, 400, 403, 405, 422);
  // A schema's rule may forbid the way from the first value to the second.
  const isSecondPatch =
    sweepCase !== undefined && !isFaultCase(sweepCase) && sweepCase.firstPatch !== undefined && hasStatus(error, 422);
  if ((isRefused && !hasLanded) || isSecondPatch || error instanceof NoUndo || error instanceof FaultNotReached)
    return { ...result, verdict: 'not-applicable', reason: `It could not be done. ${result.reason}` };
  if (result.verdict !== 'passed' || !sweepCase) return result;

  const healing = isFaultCase(sweepCase)
    ? { reason: 'It ended where its undisturbed repair ends, and the other laws held.' }
    : sweepCase.effect
      ? { healing: 'not needed' as const, reason: describeFollowing(sweepCase) }
      : healingIn(result, operator, deadlines);
  const missingWatch = `Missing watch: the operator left this ${sweepCase.target.ref.resource.kind} alone, and repaired it only once it was nudged.`;
  // Hundreds of passes would each repeat what the checks found right, and how the nudges were taken back.
  return {
    ...result,
    ...healing,
    findings: [],
    steps: result.steps.filter(({ kind }) => kind !== 'cleanup'),
    warnings: [
      ...('healing' in healing && healing.healing === 'after a nudge' ? [missingWatch] : []),
      ...result.warnings,
    ],
  };
}
