import type { Action } from '../disrupt/action.js';
import type { Definition, ScenarioOptions } from '../engine/definition.js';
import type { Driver } from '../engine/driver.js';
import { type Ref, locatorOf } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { toolsFor } from '../scenario/api/run-body.js';
import { EXPECTATIONS } from '../scenario/api/subject.js';
import { type Case, titleOf } from './cases.js';

/** A call of the public API, as data, so that the one list can be both run and saved as a spec. */
type ApiCall =
  | {
      disrupt: 'delete' | 'undo' | 'patch' | 'patchStatus' | 'hold' | 'restart';
      on: 'object' | 'operator';
      args: object[];
    }
  | {
      expect: 'toHeal' | 'toBeContained' | 'toGoQuiet' | 'toLeadFromNewPod';
      on: 'object' | 'operator';
      options: object;
    };

/** A scenario that a sweep has generated. */
export interface Generated {
  id: string;
  options: ScenarioOptions;
  operator: string;
  object?: Ref;
  calls: ApiCall[];
}

export interface Conditions {
  /** What the operator does even when it is left alone, as `allow.findings` has it. */
  standing: string[];
  /** With a whole quiet period at its end. */
  isThorough?: boolean;
}

function generated(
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

function writeOf(action: Action): ApiCall {
  const options = action.irreversible ? [{ irreversible: true }] : [];
  if (action.verb !== 'patch') return { disrupt: 'delete', on: 'object', args: options };
  const verb = action.subresource ? 'patchStatus' : 'patch';
  return { disrupt: action.hold ? 'hold' : verb, on: 'object', args: [action.patch, ...options] };
}

export function scenarioOf(operator: Operator, each: Case, conditions: Conditions): Generated {
  const { id, target, action, mustHeal } = each;
  const fieldManagers = target.role === 'owned' && target.managers.length > 0 ? { fieldManagers: target.managers } : {};
  const judgement: ApiCall = mustHeal
    ? { expect: 'toHeal', on: 'object', options: { ...fieldManagers, orSaySo: true } }
    : {
        expect: 'toBeContained',
        on: 'object',
        options: target.role === 'input' ? { fieldManagers: [] } : fieldManagers,
      };
  const undo: ApiCall[] = action.irreversible ? [] : [{ disrupt: 'undo', on: 'object', args: [] }];
  const whole = {
    ...generated(operator, id, titleOf(each), conditions, [writeOf(action), judgement, ...undo]),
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

type Callable = Record<string, (...args: unknown[]) => Promise<unknown>>;

export function definitionOf({ id, options, operator: name, object: ref, calls }: Generated): Definition {
  async function perform(driver: Driver): Promise<void> {
    const { cluster, disrupt } = toolsFor(driver);
    const operator = cluster.operator(name);
    const object = ref && cluster.object(locatorOf(ref));
    for (const call of calls) {
      const subject = call.on === 'object' && object ? object : operator;
      if ('disrupt' in call) await (disrupt as unknown as Callable)[call.disrupt]?.(subject, ...call.args);
      else
        await (subject[EXPECTATIONS]() as unknown as Callable)[call.expect]?.({
          ...(subject === object && { by: operator }),
          ...call.options,
        });
    }
  }
  return { ...options, id, bugs: [], expected: 'heal', limit: 'scenario', perform };
}

function sourceOfCall(call: ApiCall): string {
  if ('disrupt' in call)
    return `await disrupt.${call.disrupt}(${[call.on, ...call.args.map((each) => JSON.stringify(each))].join(', ')});`;
  const fields = Object.entries(call.options).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  if (call.on === 'object') fields.unshift('by: operator');
  return `await expect(${call.on}).${call.expect}(${fields.length > 0 ? `{ ${fields.join(', ')} }` : ''});`;
}

export function specOf({ id, options, operator, object, calls }: Generated): string {
  const body = [
    `const operator = cluster.operator(${JSON.stringify(operator)});`,
    ...(object ? [`const object = cluster.object(${JSON.stringify(locatorOf(object))});`] : []),
    '',
    ...calls.map(sourceOfCall),
  ];
  const name = id.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, '');
  return [
    'import { expect, scenario } from "ocp-recovery";',
    '',
    `scenario(${JSON.stringify(name)}, ${JSON.stringify(options)}, async ({ cluster, disrupt }) => {`,
    ...body.map((line) => line && `  ${line}`),
    '});',
    '',
  ].join('\n');
}
