import { pointerTo } from '../../../core/base/tree.js';
import { HARMLESS_RBAC_ITEMS } from './add-item.js';
import { otherThan } from './change-field.js';
import type { Disturbance } from './disturbance.js';
import { fieldsOf } from './fields.js';

/** The server takes only a few words for these, or fills them in itself. */
const CHOICES = ['effect', 'operator', 'protocol', 'scheme', 'defaultMode', 'apiVersion'];

type Scalar = { pointer: string; value: unknown };

function scalarsIn(value: unknown, pointer: string): Scalar[] {
  if (typeof value !== 'object' || value === null) return [{ pointer, value }];
  return Object.entries(value)
    .filter(([key]) => !CHOICES.includes(key))
    .flatMap(([key, child]) => scalarsIn(child, pointer + pointerTo([key])));
}

/** An item's first values tend to name it, and its last to say what it does, as with a port or a variable. */
function changeIn(item: unknown, pointer: string): Scalar | undefined {
  const scalars = scalarsIn(item, pointer);
  const chosen = scalars.findLast(({ value }) => typeof value === 'number') ?? scalars.at(-1);
  return chosen && { pointer: chosen.pointer, value: otherThan(chosen.value) };
}

/** The list keeps its length. That is the only way to disturb one that the server will not have empty, such as `ports`. */
export const changeItem: Disturbance = (target) =>
  fieldsOf(target).flatMap(({ label, pointer, value }) => {
    if (!Array.isArray(value)) return [];
    const first = `${pointer}/0`;
    // A changed rule or subject could grant something to someone.
    const change = HARMLESS_RBAC_ITEMS[label]
      ? { pointer: first, value: HARMLESS_RBAC_ITEMS[label] }
      : changeIn(value[0], first);
    if (change?.value === undefined) return [];
    const patch = [{ op: 'replace', path: change.pointer, value: change.value }];
    return [{ name: `change-item:${label}[0]`, title: `Change ${label}[0] of`, patch, mustHeal: true }];
  });
