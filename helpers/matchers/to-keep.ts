import type { CheckId } from '../../core/checks/all.js';
import type { OnCluster } from '../subject.js';

/** The verdict rests on these checks: each must inspect something and hold, through a quiet period. */
export function toKeep(this: OnCluster, ...checks: (CheckId | (string & {}))[]): Promise<void> {
  return this.driver.keep(checks);
}
