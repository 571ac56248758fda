import { CHECKS } from '../checks/all.js';
import type { Action } from '../faults/action.js';
import { InputError } from '../base/errors.js';
import { describeRef } from '../kube/resources.js';
import type { Definition } from './definition.js';

export function mayBeIrreversible({ irreversible, script }: Definition): boolean {
  return Boolean(irreversible) || script?.mayBeIrreversible === true;
}

export function refuseIfReadOnly({ readOnly }: Definition, what: string): void {
  if (readOnly) throw new InputError(`It is declared readOnly, but would ${what}.`);
}

/** Consent is given on a scenario's word, so it may do no more than it declared. */
export function refuseUndeclared(definition: Definition, action: Action): void {
  const what = `${action.verb} ${describeRef(action.ref)}`;
  refuseIfReadOnly(definition, what);
  if (action.irreversible && !mayBeIrreversible(definition))
    throw new InputError(
      `To ${what} has no undo, so the scenario must be declared irreversible: add { irreversible: 'what stays changed' }.`,
    );
}

export function refuseUnknownChecks({ checks = [] }: Definition, ids: string[]): void {
  const known = [...CHECKS, ...checks].map(({ id }) => id);
  const unknown = ids.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw new InputError(`There is no check "${unknown}". The checks are: ${known.join(', ')}.`);
}
