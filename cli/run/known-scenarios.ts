import type { ScenarioResult } from '../../core/report/results.js';

/** An entry of the config's `knownFailures` that names a scenario, where a sweep's names an object. */
export interface KnownScenario {
  id: string;
  /** Such as "4.19" or "4.19.3". Without it, every release. */
  release?: string[] | undefined;
  reason: string;
}

/** "4.19" covers 4.19.3 and 4.19.0-0.nightly, and "4.1" does not. */
function covers({ id, release }: KnownScenario, scenario: string, version: string): boolean {
  const isOfRelease = (wanted: string) => `${version.replace('-', '.')}.`.startsWith(`${wanted.replace('-', '.')}.`);
  return id === scenario && (release?.some(isOfRelease) ?? true);
}

export function knownFailureOf(all: KnownScenario[], id: string, version: string): KnownScenario | undefined {
  return all.find((known) => covers(known, id, version));
}

/** A known failure keeps its evidence and fails no run. One that passes gets a warning, so that its entry is removed. */
export function markKnown(result: ScenarioResult, known: KnownScenario | undefined): ScenarioResult {
  if (known && result.verdict === 'failed') {
    const reason = `Known failure (${known.reason}): ${result.reason}`;
    return { ...result, verdict: 'not-applicable', knownFailure: known.reason, reason };
  }
  if (!known || result.verdict !== 'passed') return result;
  const warning = `It is a known failure (${known.reason}), but passed. If that is fixed, remove it from knownFailures.`;
  return { ...result, warnings: [...result.warnings, warning] };
}
