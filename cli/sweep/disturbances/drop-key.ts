import { filledKeys } from '../../../core/engine/values.js';
import type { Disturbance } from './disturbance.js';

const MOST_KEYS = 4;

/** An operator that looks at one key alone does not notice that another has gone. */
export const dropKey: Disturbance = ({ object, owns }) => {
  const keys = filledKeys(object);
  if (keys.length < 2) return [];
  // A TLS Secret must keep its keys, so there the value goes.
  const gone = (object as { type?: string }).type === 'kubernetes.io/tls' ? '' : null;
  return keys
    .filter((key) => owns(['data', key]))
    .slice(0, MOST_KEYS)
    .map((key) => ({
      name: `drop-key:${key}`,
      title: `Drop ${key} of`,
      patch: { data: { [key]: gone } },
      mustHeal: true,
    }));
};
