import type { RepeatOptions } from '../../core/engine/driver.js';
import type { OnCluster } from '../subject.js';

/**
 * Calls `round` again and again, as a shell loop would, and reports all of its writes as one step. One `repeat` cannot
 * hold another.
 *
 * @example
 * const token = cluster.controllerManager.secret('localhost-recovery-client-token');
 * await disrupt.repeat(() => disrupt.patch(token, { data: { token: '' } }), { times: 100 });
 */
export function repeat(this: OnCluster, round: () => Promise<unknown>, options: RepeatOptions): Promise<void> {
  return this.driver.repeat(round, options);
}
