import { firstLine } from '../../base/text.js';
import type { ScenarioResult } from '../results.js';
import { PANICS } from './events.js';
import { revisionsSubject } from './operators.js';

const MOST_FLAGS = 4;

export interface Failure {
  at: number;
  label: string;
}

/** The moments at which something failed, earliest first. */
export function failuresOf({ findings, steps }: ScenarioResult): Failure[] {
  const checks = findings.flatMap(({ check, verdict, at }) =>
    verdict === 'failed' && at !== undefined ? [{ at, label: `${check} failed` }] : [],
  );
  const failedSteps = steps.flatMap(({ outcome, end }, index) =>
    outcome === 'failed' ? [{ at: end, label: `step ${index + 1} failed` }] : [],
  );
  return [...checks, ...failedSteps].sort((a, b) => a.at - b.at).slice(0, MOST_FLAGS);
}

function namesIn(message: string): string[] {
  return firstLine(message).match(/\w+(?:[.-]\w+)*/g) ?? [];
}

/** The names in the first line of each failure, by which the rows that it is about are found. */
export function blamedIn({ verdict, reason, findings }: ScenarioResult): Set<string> {
  const failed = findings.filter((finding) => finding.verdict === 'failed');
  const names = [...failed.map(({ message }) => message), ...(verdict === 'failed' ? [reason] : [])].flatMap(namesIn);
  const blamed = names.flatMap((name) => [name, `${name.replace(/-\d+$/, '')}-N`]);
  const storms = failed.flatMap(({ check, message }) => (check === 'no-revision-storm' ? namesIn(message) : []));
  if (failed.some(({ check }) => check === 'no-panic')) blamed.push(PANICS);
  // Every singleton is called this, and it is also an everyday word.
  return new Set([...blamed.filter((name) => name !== 'cluster'), ...storms.map(revisionsSubject)]);
}
