import { exitCode, worstFirst } from '../../core/report/outcome.js';
import type { Results } from '../../core/report/results.js';
import { proofOf, verdictAndReason } from '../../core/report/wording.js';

/** openshift-tests knows no other results than these three. */
export interface TestOutcome {
  result: 'passed' | 'failed' | 'skipped';
  /** Why it failed. */
  error?: string;
}

/**
 * What the run of one test means to openshift-tests. Whatever could not be judged is a failure, since a job whose
 * tests are all skipped is green. So is a pass that was interrupted, or whose cleanup failed.
 */
export function outcomeOf(results: Results): TestOutcome {
  const [scenario] = worstFirst(results.scenarios);
  if (exitCode(results) === 0) return { result: 'passed' };
  if (results.verdict === 'not-applicable') return { result: 'skipped' };
  if (!scenario || ['passed', 'not-applicable'].includes(scenario.verdict))
    return { result: 'failed', error: results.reason };
  return { result: 'failed', error: [verdictAndReason(scenario), ...proofOf(scenario)].join('\n') };
}
