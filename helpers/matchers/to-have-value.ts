import type { Secret } from '../../core/kube/types.js';
import type { OnObject, Within } from '../subject.js';
import { waitForObject } from './wait-for-object.js';

/** A Secret or ConfigMap has something under `key`. */
export function toHaveValue(this: OnObject, key: string, { within = 'recreate' }: Within = {}): Promise<void> {
  return waitForObject(this, `to have a ${key}`, { within, mustLast: true }, ({ data = {} }: Secret) => {
    const holds = Object.hasOwn(data, key) && Boolean(data[key]);
    return { holds, seen: `its ${key} is ${holds ? 'filled' : 'empty'}` };
  });
}
