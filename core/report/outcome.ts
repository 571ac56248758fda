import { count, firstLine } from '../base/text.js';
import { exitCodeOf, VERDICTS, worstOf, type Verdict } from '../base/verdict.js';
import type { Results, ScenarioName, ScenarioResult } from './results.js';

export interface Outcome {
  verdict: Verdict;
  reason: string;
}

/** The verdict of a whole run. The worst wins, and a run that was cut short or whose cleanup failed has not passed. */
export function overall(scenarios: ScenarioResult[], interrupted: boolean): Outcome {
  const unclean = scenarios.filter(({ cleanup }) => cleanup === 'failed').map(({ id }) => id);
  const runErrors = [
    ...(unclean.length > 0 ? [`Cleanup failed after ${unclean.join(', ')}: run "ocp-recovery restore".`] : []),
    ...(interrupted ? ['The run was interrupted.'] : []),
  ];
  const worst = worstOf(scenarios.map(({ verdict }) => verdict));
  const verdict = runErrors.length > 0 ? worstOf([worst, 'inconclusive']) : worst;
  const cause = causeOf(scenarios, worst);
  return { verdict, reason: (worst === 'failed' ? [cause, ...runErrors] : [...runErrors, cause]).join(' ') };
}

function causeOf(scenarios: ScenarioResult[], worst: Verdict): string {
  const [first, ...others] = scenarios.filter(({ verdict }) => verdict === worst);
  if (!first) return 'No scenario ran.';
  if (worst === 'passed') {
    const known = scenarios.filter(({ knownFailure }) => knownFailure !== undefined).length;
    const skipped = scenarios.length - others.length - 1 - known;
    const parts = [
      `${count(others.length + 1, 'scenario')} passed`,
      known > 0 && count(known, 'known failure'),
      skipped > 0 && `${skipped} did not apply`,
    ];
    return `${parts.filter(Boolean).join('; ')}.`;
  }
  const cause = `${first.id}: ${firstLine(first.reason)}`;
  if (worst === 'not-applicable') return `No scenario applies to this cluster. ${cause}`;
  return others.length > 0 ? `${cause} (${others.length} more ${worst})` : cause;
}

export function exitCode({ verdict, scenarios, interrupted }: Results): number {
  if (scenarios.some(({ cleanup }) => cleanup === 'failed')) return 4;
  if (interrupted) return 130;
  const codes = [verdict, overall(scenarios, false).verdict].map(exitCodeOf);
  return codes.includes(1) ? 1 : Math.max(...codes);
}

/** The result of a scenario that never began. */
export function unstarted({ id, title, bugs }: ScenarioName, verdict: Verdict, reason: string): ScenarioResult {
  return {
    id,
    title,
    bugs,
    verdict,
    reason,
    cleanup: 'clean',
    cleanupNotes: [],
    findings: [],
    warnings: [],
    steps: [],
    recoveries: [],
    evidence: [],
    durationMs: 0,
  };
}

export const WHOLE_RUN = { id: 'run', title: 'the run is complete and something passed', bugs: [] };

/**
 * A run can fall short although no scenario in it is red: it was interrupted, a shard is missing, or nothing applied.
 * A reader that sees only test cases then needs one more.
 */
export function runLevelResult(results: Results): ScenarioResult | undefined {
  const shown = results.scenarios.some(
    ({ verdict, cleanup }) => cleanup === 'failed' || (verdict !== 'passed' && verdict !== 'not-applicable'),
  );
  if (shown || exitCode(results) === 0) return undefined;
  const { verdict, reason } = results.verdict === 'passed' ? overall(results.scenarios, results.interrupted) : results;
  return unstarted(WHOLE_RUN, worstOf([verdict, 'inconclusive']), reason);
}

export function worstFirst<T extends { verdict: Verdict }>(items: T[]): T[] {
  return items.toSorted((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict));
}
