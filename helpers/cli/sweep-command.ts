import { formatDuration } from '../base/durations.js';
import { count } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import { hasConsent } from '../disrupt/consent.js';
import { JOURNAL_NAMESPACE } from '../disrupt/journal.js';
import { describePermissions } from '../disrupt/permissions.js';
import { Scrubber } from '../history/scrubber.js';
import { describeCluster } from '../openshift/identify.js';
import { ClusterLock } from '../owner/cluster-lock.js';
import { Run } from '../owner/run.js';
import { admitSweep, type SweepOptions } from '../owner/sweep-admission.js';
import { SweepCoordinator } from '../owner/sweep-coordinator.js';
import { openTarget, type Target } from '../owner/target.js';
import type { Terminal } from '../owner/terminal.js';
import type { Results, ScenarioResult } from '../report/results.js';
import { commandOf, titleOf } from '../sweep/case-results.js';
import { baselineTime, timeFor } from '../sweep/estimate.js';
import { permissionsFor, type SweepPlan } from '../sweep/plan.js';

export async function sweep(options: SweepOptions, terminal: Terminal, signal: AbortSignal): Promise<number> {
  const run = new Run(options, terminal, signal);
  let about: Pick<Results, 'leftOut' | 'shard'> = { leftOut: [] };
  let results: ScenarioResult[];
  try {
    const target = await run.reach([]);
    const lock = run.lockOf(target);
    const consent = target.lab !== undefined || hasConsent(target.cluster, options.confirm);
    const { plans, selected, refusal } = await admitSweep(target, lock.lease, options, consent);
    const leftOut = plans.flatMap((plan) => plan.leftOut);
    const shard = options.shard && {
      ...options.shard,
      of: selected.map((each) => ({ id: each.id, title: titleOf(each), bugs: [] })),
    };
    about = { leftOut, shard };
    if (plans.every(({ cases }) => cases.length === 0))
      throw new Stop('not-applicable', 'There is no case that may run.');
    results = await new SweepCoordinator(target, lock, options, terminal).run(plans, refusal);
  } catch (error) {
    return run.close([], about, error);
  }
  return run.report(results, about);
}

function describePlan(
  { operator, targets, cases }: SweepPlan,
  { deadlines, cluster, scrubber }: Target,
  batchSize: number | undefined,
): string[] {
  const time = baselineTime(deadlines) + timeFor(cases, operator, { deadlines, isLab: cluster.lab, batchSize });
  const lines = targets.flatMap((target) => {
    const own = cases.filter((each) => each.target === target);
    if (own.length === 0) return [];
    return [
      `  ${target.name} (${target.role}): it ${target.why.join('; it ')}.`,
      ...own.flatMap(({ name, action }) => [`    ${name}`, `        ${commandOf(action, scrubber)}`]),
    ];
  });
  const toConfirm = formatDuration(deadlines.heal + 2 * deadlines.stillness);
  return [
    `${operator.name}: ${count(cases.length, 'case')}, in about ${formatDuration(time)}. Each failure adds ${toConfirm} or more.`,
    ...lines,
    '',
  ];
}

/** Prints the cases and the time. Exits 3 if they would not start even with consent. */
export async function dryRun(options: SweepOptions, terminal: Terminal, signal: AbortSignal): Promise<number> {
  const target = await openTarget(options, new Scrubber(), signal);
  try {
    const consent = target.lab !== undefined || hasConsent(target.cluster, options.confirm);
    const { plans, refusal } = await admitSweep(target, new ClusterLock(target).lease, options, true);
    const lines = [
      `Dry run on cluster ${describeCluster(target.cluster)}. Nothing is written.`,
      '',
      ...plans.flatMap((plan) => describePlan(plan, target, options.batchSize)),
      ...plans.flatMap(({ leftOut }) => leftOut).map(({ id, reason }) => `Left out: ${id}. ${reason}`),
      `Permissions needed (the Lease and the undo journal live in ${JOURNAL_NAMESPACE}):`,
      ...describePermissions(plans.flatMap(permissionsFor)).map((line) => `  ${line}`),
      '',
      refusal
        ? `It would not start (${refusal.verdict}): ${refusal.message}`
        : `To go ahead, leave out --dry-run${consent ? '.' : ` and add: --confirm ${target.cluster.name}`}`,
    ];
    terminal.say(lines.join('\n'));
    return refusal ? 3 : 0;
  } finally {
    await target.close();
  }
}
