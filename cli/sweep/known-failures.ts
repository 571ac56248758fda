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

/** The cases of one object that exist, and that a sweep does not run. */
export interface OmittedCases {
  object: string;
  disturbances: string[];
}

function coversAny(known: KnownFailure, { object, disturbances }: OmittedCases): boolean {
  return (
    matchesWhole(known.object, object) && disturbances.some((disturbance) => covers(known, { object, disturbance }))
  );
}

/**
 * The entries whose cases have all run and passed, each with the first of those cases. An entry for `*config` is not
 * fixed by a sweep of `config` alone, since `recycler-config` may still fail.
 */
export function fixedAmong(
  results: ScenarioResult[],
  all: KnownFailure[],
  omitted: OmittedCases[],
): [KnownFailure, ScenarioResult][] {
  return all.flatMap((known): [KnownFailure, ScenarioResult][] => {
    if (omitted.some((cases) => coversAny(known, cases))) return [];
    const judged = results.filter((each) => covers(known, each) && (each.law || each.verdict !== 'not-applicable'));
    const [first] = judged;
    return first && judged.every(({ verdict }) => verdict === 'passed') ? [[known, first]] : [];
  });
}
