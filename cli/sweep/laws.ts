import type { CheckId } from '../../core/checks/all.js';
import type { RunOutcome } from '../../core/engine/runner.js';
import type { Law } from '../../core/report/grid/laws.js';
import { SpecNotFollowed } from '../../helpers/own-resources/reactions.js';

/** The checks that are not about an operator's going quiet. */
const LAW_OF_CHECK: Partial<Record<CheckId, Law>> = {
  'no-panic': 'no-panic',
  'no-crash-loop': 'no-panic',
  contains: 'contains',
  'token-copies-filled': 'contains',
  'token-copies-inert': 'contains',
  'signing-keys-parse': 'contains',
  'signing-key-order': 'contains',
  'heals-or-says-so': 'heals-or-says-so',
  'same-end-state': 'same-end-state',
};

/** The law that a failed scenario has broken: that of its check, or else the first law if its damage is unresolved. */
export function lawOf({ problem, result, error }: RunOutcome): Law {
  if (problem) return LAW_OF_CHECK[problem.check as CheckId] ?? 'goes-quiet';
  if (error instanceof SpecNotFollowed) return 'follows-its-spec';
  const isUnhealed = result.faults?.some(
    ({ kind, outcome }) => kind === 'damage' && ['open', 'failed'].includes(outcome),
  );
  return isUnhealed ? 'heals-or-says-so' : 'goes-quiet';
}
