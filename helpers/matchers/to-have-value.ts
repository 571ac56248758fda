import type { Secret } from '../../core/kube/types.js';
import type { OnObject, Within } from '../subject.js';
import { waitForObject } from './wait-for-object.js';

/**
 * Waits until a Secret or ConfigMap has a value under `key` that is not empty.
 *
 * @example
 * await expect(cluster.controllerManager.secret('localhost-recovery-client-token')).toHaveValue('token');
 */
export function toHaveValue(this: OnObject, key: string, { within = 'recreate' }: Within = {}): Promise<void> {
  return waitForObject(this, `to have a ${key}`, { within, mustLast: true }, ({ data = {} }: Secret) => {
    const holds = Object.hasOwn(data, key) && Boolean(data[key]);
    return { holds, seen: `its ${key} is ${holds ? 'filled' : 'empty'}` };
  });
}
