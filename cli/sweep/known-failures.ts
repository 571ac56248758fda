import type { Law } from '../../core/report/grid/laws.js';
import type { CaseFields, ScenarioResult } from '../../core/report/results.js';
import { matchesWhole } from './pattern.js';

/** An entry of the config's `knownFailures`. In `object` and `disturbance`, `*` stands for anything. */
export interface KnownFailure {
  object: string;
  disturbance: string;
  /** Without it, any law. */
  law?: Law | undefined;
  reason: string;
}

export function covers(known: KnownFailure, { object = '', disturbance = '' }: CaseFields): boolean {
  const names = [disturbance, disturbance.split(':')[0] ?? ''];
  return matchesWhole(known.object, object) && names.some((name) => matchesWhole(known.disturbance, name));
}

/** A known failure keeps its law and its evidence, and fails no run. */
export function excusingKnown(result: ScenarioResult, all: KnownFailure[]): ScenarioResult {
  const known = all.find((each) => result.law && covers(each, result) && (each.law ?? result.law) === result.law);
  if (!known) return result;
  const reason = `Known failure (${known.reason}): ${result.reason}`;
  return { ...result, verdict: 'not-applicable', knownFailure: known.reason, reason };
}

/** The entries whose cases have all passed, each with the first of them. */
export function fixedAmong(results: ScenarioResult[], all: KnownFailure[]): [KnownFailure, ScenarioResult][] {
  return all.flatMap((known): [KnownFailure, ScenarioResult][] => {
    const judged = results.filter((each) => covers(known, each) && (each.law || each.verdict !== 'not-applicable'));
    const [first] = judged;
    return first && judged.every(({ verdict }) => verdict === 'passed') ? [[known, first]] : [];
  });
}
