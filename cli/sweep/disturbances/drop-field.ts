import type { Disturbance } from './disturbance.js';
import { fieldsOf } from './fields.js';

/** A number, a switch or a name is changed instead, as the server would put a default in its place. */
export const dropField: Disturbance = (target) =>
  fieldsOf(target)
    .filter(({ value }) => typeof value === 'object')
    .map(({ label, pointer }) => ({
      name: `drop-field:${label}`,
      title: `Drop ${label} of`,
      patch: [{ op: 'remove', path: pointer }],
      mustHeal: true,
    }));
