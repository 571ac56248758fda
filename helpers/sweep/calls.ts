import type { Definition, ScenarioOptions } from '../engine/definition.js';
import type { Driver } from '../engine/driver.js';
import { locatorOf, type Ref } from '../kube/resources.js';
import { toolsFor } from '../scenario/api/run-body.js';
import { EXPECTATIONS } from '../scenario/api/subject.js';

/** A call of the public API, as data, so that the one list can be both run and saved as a spec. */
export type ApiCall =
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
