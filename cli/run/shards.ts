import { groupBy } from '../../core/base/group-by.js';
import type { Definition } from '../../core/engine/definition.js';
import { deadlinesFor, resolveDuration } from '../../core/openshift/deadlines.js';

export interface Shard {
  index: number;
  total: number;
}

/**
 * Gives the longest piece of work to the shard that has least so far, until none is left. A file's scenarios stay
 * together, since one may need what the one before it left, but each test of a generic scenario stands alone.
 */
export function scenariosOfShard(definitions: Definition[], { index, total }: Shard): Definition[] {
  const deadlines = deadlinesFor('cluster');
  const timeOf = (scenarios: Definition[]) =>
    scenarios.reduce((sum, { expected }) => sum + resolveDuration(expected, deadlines), 0);
  const pieces = [...groupBy(definitions, ({ id, file = id, generic }) => (generic ? id : file)).values()];
  const shards = Array.from({ length: total }, (): Definition[] => []);
  for (const piece of pieces.sort((a, b) => timeOf(b) - timeOf(a)))
    shards.reduce((least, shard) => (timeOf(shard) < timeOf(least) ? shard : least)).push(...piece);
  return definitions.filter((definition) => shards[index - 1]?.includes(definition));
}
