import { groupBy } from '../../core/base/group-by.js';
import { count } from '../../core/base/text.js';
import { Stop } from '../../core/base/verdict.js';
import { hasConsent } from '../../core/faults/consent.js';
import { updateBaseline } from '../run/baseline.js';
import { Run } from '../run/run.js';
import { admitSweep, type SweepOptions } from '../run/sweep-admission.js';
import { SweepCoordinator } from '../run/sweep-coordinator.js';
import type { Terminal } from '../run/terminal.js';
import { worstSeverityFirst } from '../../core/report/grid/sweep-sections.js';
import type { Results, ScenarioResult } from '../../core/report/results.js';
import { titleOf } from '../sweep/cases.js';
import { excusingKnown, type KnownFailure } from '../sweep/known-failures.js';

export async function sweep(options: SweepOptions, terminal: Terminal, signal: AbortSignal): Promise<number> {
  const run = new Run(options, terminal, signal);
  let about: Pick<Results, 'leftOut' | 'shard'> = { leftOut: [] };
  let results: ScenarioResult[];
  let fixed: KnownFailure[];
  try {
    const target = await run.reach([]);
    const lock = run.lockOf(target);
    const consent = target.lab !== undefined || hasConsent(target.cluster, options.confirm);
    const { plans, selected, refusal } = await admitSweep(target, lock.lease, options, consent);
    const leftOut = plans
      .flatMap((plan) => plan.spared)
      .map(({ object, reason }) => ({ id: object, reason: target.scrubber.scrub(reason) }));
    const shard = options.shard && {
      ...options.shard,
      of: selected.map((each) => ({ id: each.id, title: titleOf(each), bugs: [] })),
    };
    about = { leftOut, shard };
    if (plans.every(({ cases, triggers }) => cases.length + triggers.length === 0))
      throw new Stop('not-applicable', 'There is no case that may run.');
    const coordinator = new SweepCoordinator(target, lock, options, terminal);
    results = await coordinator.run(plans, refusal);
    leftOut.push(...coordinator.leftOut);
    fixed = coordinator.fixed;
  } catch (error) {
    return run.close([], about, error);
  }
  const failures = worstSeverityFirst(results.filter(({ verdict }) => verdict === 'failed'));
  for (const [cause, same] of groupBy(failures, ({ cause: words = '' }) => words))
    terminal.say(`Cause (${same[0]?.severity}): ${cause}, in ${count(same.length, 'case')}.`);
  if (options.updateBaseline && options.config !== undefined && !signal.aborted) {
    const fresh = updateBaseline(options.config, { known: options.knownFailures, fixed }, results);
    terminal.say(`Added ${count(fresh.length, 'known failure')} to ${options.config}.`);
    results = results.map((result) => (result.verdict === 'failed' ? excusingKnown(result, fresh) : result));
  }
  return run.report(results, about);
}
