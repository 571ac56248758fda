import type { Deadlines } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import { areDependent, inBatches } from './batches.js';
import type { Case } from './cases.js';

/** How a sweep is run. */
export interface Tempo {
  deadlines: Deadlines;
  isLab: boolean;
  /** With a limit on their size, each batch has its own quiet period. */
  batchSize?: number | undefined;
}

/** How long the operator is watched before anything is disturbed. */
export function baselineTime({ quiet, stillness }: Deadlines): number {
  return Math.min(quiet, 4 * stillness);
}

/** A rough guess, from the deadlines: most objects heal well within `stillness`, and a rollout on a cluster takes minutes. */
export function timeFor(cases: Case[], operator: Operator, { deadlines, isLab, batchSize }: Tempo): number {
  const { stillness, quiet, revision } = deadlines;
  const toSettle = isLab || !operator.revisions ? 3 * stillness : revision;
  const batches = inBatches(cases, batchSize);
  const longestQueue = (batch: Case[]) =>
    Math.max(
      ...[...new Set(batch.map(({ target }) => target))].map(
        (one) => batch.filter(({ target }) => areDependent(one, target)).length,
      ),
    );
  const times = batches.map(
    (batch) => toSettle + stillness * (batch[0]?.target.role === 'input' ? 3 : longestQueue(batch) * 0.6),
  );
  const quietPeriods = batchSize ? batches.length : new Set(cases.map(({ target }) => target.role)).size;
  return times.reduce((sum, time) => sum + time, quietPeriods * quiet);
}
