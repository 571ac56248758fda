import { availableParallelism, freemem } from 'node:os';
import type { Deadlines } from '../../core/openshift/deadlines.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import type { Case } from './cases.js';

/** A rough guess, from the deadlines. Most objects heal at once, an input is held and then undone, and a rollout takes minutes. */
export function timeFor(
  cases: Case[],
  operator: Operator,
  { stillness, relapse, quiet, revision }: Deadlines,
  { isLab, workers }: { isLab: boolean; workers: number },
): number {
  const timeOf = ({ mustHeal, target }: Case) =>
    (mustHeal ? relapse + 1.5 * stillness : 3 * stillness) +
    (!isLab && target.isRevisioned && operator.revisions ? revision : 0);
  return cases.reduce((sum, each) => sum + timeOf(each), 0) / workers + stillness + quiet;
}

/** A lab at work needs a tenth to a sixth of a core, and this much memory. */
const LAB_BYTES = 900e6;
const LABS_PER_CORE = 5;
/** A copy takes about as long to start as this many cases take to run. */
const CASES_PER_LAB = 3;

export function workersFor(cases: number): number {
  const fitting = Math.min(availableParallelism() * LABS_PER_CORE, freemem() / LAB_BYTES, cases / CASES_PER_LAB);
  return Math.max(1, Math.floor(fitting));
}
