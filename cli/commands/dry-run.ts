import { InputError } from '../../core/base/errors.js';
import { hasConsent } from '../../core/faults/consent.js';
import { JOURNAL_NAMESPACE } from '../../core/faults/journal.js';
import { describePermissions } from '../../core/faults/permissions.js';
import type { Definition } from '../../core/engine/definition.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { resolveDuration } from '../../core/openshift/deadlines.js';
import { formatDuration } from '../../core/base/durations.js';
import { describeCluster } from '../../core/openshift/identify.js';
import { admit, type Admission } from '../run/admission.js';
import { ClusterLock } from '../run/cluster-lock.js';
import type { ScenarioChoice } from '../run/choice.js';
import { scenariosOfShard, type Shard } from '../run/shards.js';
import { describeLeftOut } from '../run/run-progress.js';
import type { RunOptions } from '../run/run.js';
import { openTarget, type Target } from '../run/target.js';
import type { Terminal } from '../run/terminal.js';

function describeScript({ script }: Definition): string[] {
  if (!script?.listCommands || script.isExecuted) return [];
  return [
    '  The script was not started, so its writes and their permissions are not known. These are its commands:',
    ...script.listCommands(),
    "  To run it with its writes as the server's dry runs, add: --execute. All else that it does then really happens.",
  ];
}

function describePlan({ definition, plan, refusal }: Admission, { deadlines, pace }: Target): string[] {
  const time = (name: 'expected' | 'limit') => formatDuration(resolveDuration(definition[name], deadlines));
  const exception = plan?.steps.some(({ irreversible }) => irreversible) ? ', except where it says otherwise' : '';
  const undo = definition.readOnly ? 'It writes nothing.' : `Every write is undone afterwards${exception}.`;
  return [
    `${definition.id}: ${definition.title}`,
    `  Expected time on a cluster: ${time('expected')}. ${pace === 'lab' ? 'The lab is quicker, and stops it' : 'It is stopped'} after ${time('limit')}.`,
    `  ${definition.irreversible ? `Cannot be undone: ${definition.irreversible}` : undo}`,
    ...(refusal ? [`  It would not start (${refusal.verdict}): ${refusal.message}`] : []),
    ...(plan?.declined ? [`  As things stand, it would end as ${plan.declined}`] : []),
    ...describeScript(definition),
    ...(plan?.steps ?? []).flatMap(({ title, command, limit, irreversible, departure }, index) => [
      `  ${String(index + 1).padStart(2)}. ${title}${limit ? `, within ${limit}` : ''}${irreversible ? ' (cannot be undone)' : ''}`,
      ...(command ? [`        ${command}`] : []),
      ...(departure ? [`        # ${departure}`] : []),
    ]),
    ...(plan?.incomplete
      ? [`  This plan is incomplete, and so are its permissions. The rehearsal ended with: ${plan.incomplete}`]
      : []),
    '',
  ];
}

function describeTotal(admissions: Admission[], { deadlines, pace }: Target, rounds = 1): string {
  const definitions = admissions
    .filter(({ refusal, plan }) => !refusal && !plan?.declined)
    .map(({ definition }) => definition);
  const total = (name: 'expected' | 'limit') =>
    rounds * definitions.reduce((sum, definition) => sum + resolveDuration(definition[name], deadlines), 0);
  // A scenario's limit starts only when its preflight is over.
  const preflights = rounds * definitions.filter(({ readOnly }) => !readOnly).length * deadlines.preflight;
  return (
    `Total time: ${formatDuration(total('expected'))} expected on a cluster. ` +
    `The longest, at the ${pace} pace, is ${formatDuration(total('limit') + preflights)} and the cleanup.`
  );
}

/** Prints what a run would do. Exits 3 if something would not start even with consent. */
export async function dryRun(
  options: RunOptions & { shard?: Shard | undefined },
  { initial, narrow }: ScenarioChoice,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<number> {
  for (const { script } of initial.chosen) script?.listCommands?.();
  const target = await openTarget(options, new Scrubber(), signal);
  try {
    const { chosen, leftOut } = narrow ? await narrow(target) : initial;
    const ours = options.shard ? scenariosOfShard(chosen, options.shard) : chosen;
    const consent = target.lab !== undefined || hasConsent(target.cluster, options.confirm);
    const admissions = await admit(target, new ClusterLock(target).lease, ours, { ...options, consent: true });
    const mistaken = admissions.find(({ plan }) => plan?.mistake);
    if (mistaken) throw new InputError(`Scenario "${mistaken.definition.id}": ${mistaken.plan?.mistake}`);
    const lines = [
      `Dry run on cluster ${describeCluster(target.cluster)}. ${ours.some(({ script }) => script?.isExecuted) ? 'The scripts have run, and their writes through the gateway were not stored.' : 'Nothing is written.'}`,
      '',
      ...admissions.flatMap((admission) => describePlan(admission, target)),
      ...describeLeftOut(leftOut),
      describeTotal(admissions, target, options.repeat),
      `Permissions needed (the Lease and the undo journal live in ${JOURNAL_NAMESPACE}):`,
      ...describePermissions(admissions.flatMap(({ plan }) => plan?.permissions ?? [])).map((line) => `  ${line}`),
      '',
      `To go ahead, leave out --dry-run${consent ? '.' : ` and add: --confirm ${target.cluster.name}`}`,
    ];
    terminal.say(lines.join('\n'));
    return admissions.some(({ refusal, plan, definition }) => refusal ?? (definition.script && plan?.declined)) ? 3 : 0;
  } finally {
    await target.close();
  }
}
