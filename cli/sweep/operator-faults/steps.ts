import type { Operator } from '../../../core/openshift/operators/operator.js';
import type { Generated, ApiCall } from '../calls.js';
import { writeOf, generated, UNDO, type Conditions } from '../steps.js';
import type { FaultCase, FaultRound } from './fault-cases.js';
import { INSTALL, RECREATE, type Trigger } from './triggers.js';

/** The calls that make the operator begin the repair. */
function callsOf({ name, base }: Trigger): ApiCall[] {
  if (name === INSTALL) return [{ disrupt: 'reinstall', on: 'operator', args: [] }];
  if (name === RECREATE || !base) return [RECREATION];
  return [writeOf(base.action), ...(base.mustHeal ? [] : [UNDO])];
}

const RECREATION: ApiCall = { disrupt: 'recreate', on: 'object', args: [] };

function callOf(round: FaultRound): ApiCall {
  const args = [...('write' in round ? [round.write] : []), ...('how' in round ? [round.how] : [])];
  return { disrupt: round.verb, on: 'repair', args, steps: 'recreates' in round ? [RECREATION] : [] };
}

export function scenarioOfFault(operator: Operator, sweepCase: FaultCase, conditions: Conditions): Generated {
  const { id, title, trigger, rounds, learned } = sweepCase;
  const learning: ApiCall = { disrupt: 'learnRepair', on: 'operator', args: [], steps: callsOf(trigger) };
  const ending: ApiCall = { expect: 'toEndLike', on: 'operator', options: {} };
  const whole = generated(operator, id, title, conditions, [
    learning,
    ...rounds.flatMap((round) => [callOf(round), ending]),
  ]);
  // toEndLike() has seen it go quiet.
  const calls = rounds.length > 0 && !conditions.isThorough ? whole.calls.slice(0, -1) : whole.calls;
  return { ...whole, calls, learned, ...(trigger.name !== INSTALL && { object: trigger.target.ref }) };
}
