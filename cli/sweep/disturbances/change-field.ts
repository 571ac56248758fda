import { JUNK } from '../../../core/engine/values.js';
import type { Disturbance } from './disturbance.js';
import { fieldsOf } from './fields.js';

/** Another value that the server is likely to take. Lists and maps have none. */
export function otherThan(value: unknown): unknown {
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return value > 0 ? value - 1 : 1;
  return typeof value === 'string' ? JUNK : undefined;
}

export const changeField: Disturbance = (target) =>
  fieldsOf(target).flatMap(({ label, pointer, value }) => {
    const other = otherThan(value);
    if (other === undefined) return [];
    const patch = [{ op: 'replace', path: pointer, value: other }];
    return [{ name: `change-field:${label}`, title: `Change ${label} of`, patch, mustHeal: true }];
  });
