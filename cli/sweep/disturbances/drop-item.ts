import type { Disturbance } from './disturbance.js';
import { fieldsOf } from './fields.js';

/**
 * How many items of a list are dropped, one per case. From a longer list, items are taken at even steps from the first
 * to the last.
 */
const MOST_ITEMS = 4;

export function placesIn({ length }: unknown[]): number[] {
  const taken = Math.min(length, MOST_ITEMS);
  return Array.from({ length: taken }, (_, index) => Math.round((index * (length - 1)) / (taken - 1)));
}

export const dropItem: Disturbance = (target) =>
  fieldsOf(target).flatMap(({ label, pointer, value }) =>
    (Array.isArray(value) && value.length > 1 ? placesIn(value) : []).map((index) => ({
      name: `drop-item:${label}[${index}]`,
      title: `Drop ${label}[${index}] of`,
      patch: [{ op: 'remove', path: `${pointer}/${index}` }],
      mustHeal: true,
    })),
  );
