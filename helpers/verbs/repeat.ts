import type { RepeatOptions } from '../../core/engine/driver.js';
import type { OnCluster } from '../subject.js';

/** Takes the writes in `round` again and again, bounded in rate and time, as one step. */
export function repeat(this: OnCluster, round: () => Promise<unknown>, options: RepeatOptions): Promise<void> {
  return this.driver.repeat(round, options);
}
