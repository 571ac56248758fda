import type { CheckId } from '../../core/checks/all.js';
import type { OnCluster } from '../subject.js';

/**
 * Requires the checks with these ids to pass through a quiet period. A check that found nothing to inspect makes the
 * scenario inconclusive.
 *
 * @example
 * await expect(cluster).toKeep('no-hot-loop', 'no-crash-loop');
 */
export function toKeep(this: OnCluster, ...checks: (CheckId | (string & {}))[]): Promise<void> {
  return this.driver.keep(checks);
}
