import { createHash } from 'node:crypto';
import type { Action } from '../../core/faults/action.js';
import type { Schema } from '../../core/kube/schema.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { DISTURBANCES } from './disturbances/all.js';
import type { Variant } from './disturbances/disturbance.js';
import { isInert } from './steering.js';
import type { Found, SweepTarget } from './targets/target.js';

/** One disturbance of one object. */
export interface Case extends Variant {
  /** The same on every cluster, and fit for a file's name. */
  id: string;
  target: SweepTarget;
  action: Action;
  /** The operand would run on as before if the change stayed. */
  isInert: boolean;
  /** Undo cannot bring the lab back to where it was, so it is replaced afterwards. */
  spoilsLab?: boolean;
}

/** A file's name has 255 bytes at most, and a recording's has an ending. */
const LONGEST_ID = 160;

export function caseId(operator: Operator, object: string, disturbance: string): string {
  const parts = [operator.name, ...object.split(/[ /]/), disturbance];
  const id = parts
    .map((part) => part.replace(/[^\w.-]+/g, '-').replace(/-$/, ''))
    .join('_')
    .toLowerCase();
  if (id.length <= LONGEST_ID) return id;
  return `${id.slice(0, LONGEST_ID - 9)}_${createHash('sha256').update(parts.join(' ')).digest('hex').slice(0, 8)}`;
}

export function casesFor(
  operator: Operator,
  target: SweepTarget,
  schema: Schema | undefined,
  inventory: Found[],
): Case[] {
  const { ref } = target;
  return DISTURBANCES.flatMap((disturbance) => disturbance(target, schema)).map((variant): Case => {
    const { patch, subresource, hold } = variant;
    const action: Action = patch ? { verb: 'patch', ref, patch, subresource, hold } : { verb: 'delete', ref };
    return {
      ...variant,
      id: caseId(operator, target.name, variant.name),
      target,
      action,
      isInert: isInert(variant, target, inventory),
    };
  });
}

/** "drop-item" of "drop-item:rules[2]". */
export function familyOf({ name }: Pick<Case, 'name'>): string {
  return name.split(':')[0] ?? name;
}

export function titleOf({ title, target }: Case): string {
  return `${title} ${target.name}`;
}
