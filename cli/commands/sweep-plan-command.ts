import { formatDuration } from '../../core/base/durations.js';
import { count } from '../../core/base/text.js';
import { hasConsent } from '../../core/faults/consent.js';
import { JOURNAL_NAMESPACE } from '../../core/faults/journal.js';
import { commandFor } from '../../core/faults/oc.js';
import { describePermissions } from '../../core/faults/permissions.js';
import { allObjectsIn } from '../../core/history/dump/all-objects.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { deadlinesFor, type Deadlines } from '../../core/openshift/deadlines.js';
import { describeCluster } from '../../core/openshift/identify.js';
import { ClusterLock } from '../run/cluster-lock.js';
import { admitSweep, levelOf, planAll, type SweepOptions } from '../run/sweep-admission.js';
import { openTarget } from '../run/target.js';
import type { Terminal } from '../run/terminal.js';
import { withJunkShown } from '../sweep/case-results.js';
import { timeFor, workersFor } from '../sweep/estimate.js';
import { permissionsFor, type SweepPlan } from '../sweep/plan.js';
import { dumpSource } from '../sweep/targets/source.js';

export interface PlanOptions extends SweepOptions {
  /** A dump to plan for, in place of a live cluster. */
  from?: string | undefined;
  json?: boolean | undefined;
}

function asJson(plans: SweepPlan[], scrubber: Scrubber): string {
  const cases = plans
    .flatMap((plan) => plan.cases)
    .map(({ name, target }) => ({ object: target.name, disturbance: name, role: target.role, why: target.why }));
  const spared = plans
    .flatMap((plan) => plan.spared)
    .map(({ object, reason }) => ({ object, reason: scrubber.scrub(reason) }));
  return JSON.stringify({ cases, spared }, undefined, 2);
}

function describePlan(
  { operator, targets, cases, triggers, spared }: SweepPlan,
  scrubber: Scrubber,
  deadlines: Deadlines,
  isLab = false,
): string[] {
  const lines = targets.flatMap((target) => {
    const own = cases.filter((each) => each.target === target);
    if (own.length === 0) return [];
    return [
      `  ${target.name} (${target.role}): it ${target.why.join('; it ')}.`,
      ...own.flatMap(({ name, action }) => [
        `    ${name}`,
        `        ${withJunkShown(commandFor(action, scrubber), scrubber)}`,
      ]),
    ];
  });
  const time = formatDuration(
    timeFor(cases, operator, deadlines, { isLab, workers: isLab ? workersFor(cases.length, deadlines) : 1 }),
  );
  return [
    `${operator.name}: ${count(cases.length, 'case')}, in about ${time}. Each failure adds ${formatDuration(deadlines.heal)} or more.`,
    ...lines,
    ...(triggers.length > 0
      ? ['  Crashes, API errors and missed events are added once its repairs have been watched.']
      : []),
    '',
    ...spared.map(({ object, reason }) => `Spared: ${object}. ${scrubber.scrub(reason)}`),
    '',
  ];
}

async function planDump(path: string, options: PlanOptions, terminal: Terminal): Promise<number> {
  const scrubber = new Scrubber();
  const source = dumpSource(await allObjectsIn(path), options.operators ?? [], scrubber);
  const plans = await planAll(source, options, { ...options, level: levelOf(options, false), isDisposable: false });
  const deadlines = deadlinesFor('cluster', options.deadlines);
  const lines = [
    `Dry run on the cluster in ${path}.`,
    '',
    ...plans.flatMap((plan) => describePlan(plan, scrubber, deadlines)),
  ];
  terminal.say(options.json ? asJson(plans, scrubber) : lines.join('\n').trimEnd());
  return 0;
}

/** Prints the cases, what is spared, and the time. Exits 3 if they would not start even with consent. */
export async function printPlan(options: PlanOptions, terminal: Terminal, signal: AbortSignal): Promise<number> {
  if (options.from !== undefined) return planDump(options.from, options, terminal);
  const target = await openTarget(options, new Scrubber(), signal);
  try {
    const { scrubber, deadlines, cluster } = target;
    const consent = target.lab !== undefined || hasConsent(cluster, options.confirm);
    const { plans, refusal } = await admitSweep(target, new ClusterLock(target).lease, options, true);
    const lines = [
      `Dry run on cluster ${describeCluster(cluster)}. Nothing is written.`,
      '',
      ...plans.flatMap((plan) => describePlan(plan, scrubber, deadlines, target.lab !== undefined)),
      `Permissions needed (the Lease and the undo journal live in ${JOURNAL_NAMESPACE}):`,
      ...describePermissions(plans.flatMap(permissionsFor)).map((line) => `  ${line}`),
      '',
      refusal
        ? `It would not start (${refusal.verdict}): ${refusal.message}`
        : `To go ahead, leave out --dry-run${consent ? '.' : ` and add: --confirm ${cluster.name}`}`,
    ];
    terminal.say(options.json ? asJson(plans, scrubber) : lines.join('\n'));
    return refusal ? 3 : 0;
  } finally {
    await target.close();
  }
}
