import { dataOf } from '../../../core/kube/data.js';
import { filledKeys } from '../../../core/engine/values.js';
import { each, type Disturbance } from './disturbance.js';

export const emptyData: Disturbance = ({ object, owns }) => {
  const keys = filledKeys(object);
  // The server insists on the keys of a TLS Secret.
  if (keys.length === 0 || (object as { type?: string }).type === 'kubernetes.io/tls') return [];
  const patch = { data: each(Object.keys(dataOf(object)), null) };
  return [
    { name: 'empty-data', title: 'Remove all data of', patch, mustHeal: keys.every((key) => owns(['data', key])) },
  ];
};
