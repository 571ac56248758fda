import { filledKeys, GARBAGE } from '../../../core/engine/values.js';
import { each, type Disturbance } from './disturbance.js';

export const garbleData: Disturbance = ({ object, owns }) => {
  const keys = filledKeys(object);
  if (keys.length === 0) return [];
  const value = object.kind === 'Secret' ? Buffer.from(GARBAGE).toString('base64') : GARBAGE;
  const mustHeal = keys.every((key) => owns(['data', key]));
  return [{ name: 'garble-data', title: 'Garble each value of', patch: { data: each(keys, value) }, mustHeal }];
};
