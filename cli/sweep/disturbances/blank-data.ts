import { filledKeys } from '../../../core/engine/values.js';
import { each, type Disturbance } from './disturbance.js';

export const blankData: Disturbance = ({ object, owns }) => {
  const keys = filledKeys(object);
  if (keys.length === 0) return [];
  const mustHeal = keys.every((key) => owns(['data', key]));
  return [{ name: 'blank-data', title: 'Blank each value of', patch: { data: each(keys, '') }, mustHeal }];
};
