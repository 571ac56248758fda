import { CHECKS } from '../checks/all.js';
import { isAction } from '../faults/action.js';
import { kindOf, type Fault } from '../faults/fault.js';
import { InputError } from '../base/errors.js';
import { describeRef } from '../kube/resources.js';
import type { Definition } from './definition.js';

export function mayBeIrreversible({ irreversible, script }: Definition): boolean {
  return Boolean(irreversible) || script?.mayBeIrreversible === true;
}

/** "delete Secret shop/login" */
function whatItDoes(fault: Fault): string {
  if (!fault.ref) return fault.disturbs ? `disturb the ${fault.disturbs.name} operator` : 'disturb the cluster';
  return `${isAction(fault) ? fault.verb : 'reach into'} ${describeRef(fault.ref)}`;
}

/** Why a scenario that runs a command in a container or on a node may not go on. `subject` names the step or scenario. */
export function askForExec(subject: string): string {
  return `${subject} runs commands in a container or on a node, and what those do has no undo. To go ahead, add: --allow-exec`;
}

/** Consent is given on a scenario's word, so it may do no more than it declared. */
export function refuseUndeclared(definition: Definition, fault: Fault): void {
  const what = whatItDoes(fault);
  if (definition.readOnly) throw new InputError(`It is declared readOnly, but would ${what}.`);
  if (kindOf(fault).isOnNode && !definition.nodeFaults)
    throw new InputError('It would disturb a node, so the scenario must say so: add { nodeFaults: true }.');
  if (fault.irreversible && !mayBeIrreversible(definition))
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
