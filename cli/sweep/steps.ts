import type { Action } from '../../core/faults/action.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import type { ApiCall, Generated } from './calls.js';
import { type Case, titleOf } from './cases.js';

export interface Conditions {
  /** What the operator does even when it is left alone, as `allow.findings` has it. */
  standing: string[];
  /** With a whole quiet period at its end. */
  isThorough?: boolean;
}

export function generated(
  operator: Operator,
  id: string,
  title: string,
  { standing, isThorough }: Conditions,
  calls: ApiCall[],
): Generated {
  const options = {
    title,
    disturbs: [operator.name],
    ...(standing.length > 0 && { allow: { findings: [...standing] } }),
  };
  const quiet: ApiCall = { expect: 'toGoQuiet', on: 'operator', options: isThorough ? { for: 'quiet' } : {} };
  return { id, options, operator: operator.name, calls: [...calls, quiet] };
}

export const UNDO: ApiCall = { disrupt: 'undo', on: 'object', args: [] };

export function writeOf(action: Action): ApiCall {
  const options = action.irreversible ? [{ irreversible: true }] : [];
  if (action.verb !== 'patch') return { disrupt: 'delete', on: 'object', args: options };
  const verb = action.subresource ? 'patchStatus' : 'patch';
  return { disrupt: action.hold ? 'hold' : verb, on: 'object', args: [action.patch, ...options] };
}

/** The steps of a change to the operator's own resource. */
function callsOnOwnResource({ action, effect, firstPatch }: Case): ApiCall[] {
  if (action.verb !== 'patch') return [writeOf(action), { expect: 'toLeaveNothingBehind', on: 'object', options: {} }];
  const change = (patch: object, orNone: boolean): ApiCall[] => [
    writeOf({ ...action, patch }),
    { expect: 'toTakeEffect', on: 'object', options: orNone ? { orNone } : {} },
  ];
  const takeBack: ApiCall[] = [UNDO, { expect: 'toBeTakenBack', on: 'object', options: {} }];
  return [
    ...(firstPatch ? change(firstPatch, true) : []),
    ...change(action.patch, effect === 'optional'),
    ...(action.irreversible ? [] : takeBack),
  ];
}

function callsOnObject({ target, action, mustHeal }: Case): ApiCall[] {
  const fieldManagers = target.role === 'owned' && target.managers.length > 0 ? { fieldManagers: target.managers } : {};
  const judgement: ApiCall = mustHeal
    ? { expect: 'toHeal', on: 'object', options: { ...fieldManagers, orSaySo: true } }
    : {
        expect: 'toBeContained',
        on: 'object',
        options: target.role === 'input' ? { fieldManagers: [] } : fieldManagers,
      };
  return [writeOf(action), judgement, ...(action.irreversible ? [] : [UNDO])];
}

export function scenarioOf(operator: Operator, sweepCase: Case, conditions: Conditions): Generated {
  const { id, target, action, mustHeal, effect } = sweepCase;
  const whole = {
    ...generated(
      operator,
      id,
      titleOf(sweepCase),
      conditions,
      effect ? callsOnOwnResource(sweepCase) : callsOnObject(sweepCase),
    ),
    object: target.ref,
  };
  if (!action.irreversible) return whole;
  // With its input gone for good, an operator has no reason to settle.
  return {
    ...whole,
    options: { ...whole.options, irreversible: `${target.name} stays changed.` },
    calls: mustHeal ? whole.calls : whole.calls.slice(0, -1),
  };
}

export function undisturbed(operator: Operator, id: string, conditions: Conditions): Generated {
  return generated(operator, id, `Leave the ${operator.name} operator alone`, conditions, []);
}

export function restart(operator: Operator, id: string): Generated {
  const calls: ApiCall[] = [{ disrupt: 'restart', on: 'operator', args: [] }];
  return {
    id,
    options: { title: `Restart the ${operator.name} operator`, disturbs: [operator.name] },
    operator: operator.name,
    calls: [...calls, { expect: 'toLeadFromNewPod', on: 'operator', options: {} }],
  };
}
