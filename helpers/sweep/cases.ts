import { InputError } from '../base/errors.js';
import { remedyFor, type Action } from '../disrupt/action.js';
import type { Operator } from '../openshift/operators/operator.js';
import { DISTURBANCES } from './disturbances/all.js';
import type { SpecFields, Variant } from './disturbances/disturbance.js';
import type { SweepTarget } from './targets/target.js';

/** One disturbance of one object. */
export interface Case extends Variant {
  /** The same on every cluster, and fit for a file's name. */
  id: string;
  target: SweepTarget;
  action: Action;
}

export function caseId(operator: Operator, object: string, disturbance: string): string {
  return [operator.name, ...object.split(/[ /]/), disturbance]
    .map((part) => part.replace(/[^\w.-]+/g, '-').replace(/-$/, ''))
    .join('_')
    .toLowerCase();
}

/** What cannot be undone, or wedges an operator for good, is no case. */
function hasUndo({ action, target }: Case): boolean {
  try {
    remedyFor(action, target.object);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

export function casesFor(operator: Operator, target: SweepTarget, specFields: SpecFields): Case[] {
  const { ref } = target;
  return DISTURBANCES.flatMap((disturbance) => disturbance(target, specFields))
    .map((variant): Case => {
      const { patch, subresource, hold } = variant;
      const action: Action = patch ? { verb: 'patch', ref, patch, subresource, hold } : { verb: 'delete', ref };
      return { ...variant, id: caseId(operator, target.name, variant.name), target, action };
    })
    .filter(hasUndo);
}

/** "drop-item" of "drop-item:rules[2]". */
export function familyOf({ name }: Pick<Case, 'name'>): string {
  return name.split(':')[0] ?? name;
}
