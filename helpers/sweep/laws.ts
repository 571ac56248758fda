import type { Check } from '../checks/check.js';
import { contains } from '../checks/contains.js';
import { healsOrSaysSo } from '../checks/heals-or-says-so.js';
import { noCrashLoop } from '../checks/no-crash-loop.js';
import { noHotLoop } from '../checks/no-hot-loop.js';
import { noPanic } from '../checks/no-panic.js';
import { noRevisionStorm } from '../checks/no-revision-storm.js';
import { operatorsHealthy } from '../checks/operators-healthy.js';
import type { Law } from '../report/grid/laws.js';

/** The checks that hold an operator to each law. Causes stand before their symptoms. */
const LAW_OF_CHECK = new Map<Check, Law>([
  [noPanic, 'no-panic'],
  [noCrashLoop, 'no-panic'],
  [contains, 'contains'],
  [noRevisionStorm, 'goes-quiet'],
  [noHotLoop, 'goes-quiet'],
  [healsOrSaysSo, 'heals-or-says-so'],
  [operatorsHealthy, 'goes-quiet'],
]);

export const LAW_CHECKS = [...LAW_OF_CHECK.keys()];

/** An operator that never settles has broken no check, but has not gone quiet either. */
export const SETTLES = 'settles';

export function lawOf(check: string): Law {
  return [...LAW_OF_CHECK].find(([{ id }]) => id === check)?.[1] ?? 'goes-quiet';
}
