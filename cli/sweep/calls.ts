import type { Definition, ScenarioOptions } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import { locatorOf, type Ref } from '../../core/kube/resources.js';
import { GatewayHandle } from '../../helpers/operator-gateway.js';
import { LearnedRepair, type Learned } from '../../helpers/repair.js';
import { toolsFor } from '../../helpers/run-body.js';
import { EXPECTATIONS } from '../../helpers/subject.js';
import type * as verbs from '../../helpers/verbs/all.js';

/** A call of the public API, as data, so that the one list can be both run and saved as a spec. */
export type ApiCall =
  | {
      disrupt: keyof typeof verbs;
      on: 'object' | 'operator' | 'repair';
      args: unknown[];
      /** Further arguments, each a function that makes this call. */
      steps?: ApiCall[];
    }
  | {
      expect: 'toHeal' | 'toBeContained' | 'toGoQuiet' | 'toLeadFromNewPod' | 'toEndLike';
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
  /** What `learnRepair` has found, in this run or in one on another copy of the lab. It is then not called again. */
  learned?: Learned | undefined;
}

type Callable = Record<string, (...args: unknown[]) => Promise<unknown>>;

export function definitionOf(generated: Generated): Definition {
  const { id, options, operator: name, object: ref, calls } = generated;
  async function perform(driver: Driver): Promise<void> {
    const { cluster, disrupt } = toolsFor(driver);
    const operator = cluster.operator(name);
    const object = ref ? cluster.object(locatorOf(ref)) : operator;
    let repair: LearnedRepair | undefined;

    async function make(call: ApiCall): Promise<unknown> {
      if ('expect' in call) {
        const expectations = { object, operator }[call.on][EXPECTATIONS]() as unknown as Callable;
        const by = call.on === 'object' && { by: operator };
        return expectations[call.expect]?.(call.expect === 'toEndLike' ? repair : { ...by, ...call.options });
      }
      const steps = call.steps?.map((step) => () => make(step)) ?? [];
      const args = [
        { object, operator, repair }[call.on],
        ...(call.disrupt === 'recreate' ? [{ by: operator }] : call.args),
        ...steps,
      ];
      const run = () => (disrupt as unknown as Callable)[call.disrupt]?.(...args);
      if (call.disrupt !== 'learnRepair') return run();
      const { learned } = generated;
      repair = learned
        ? new LearnedRepair(await GatewayHandle.of(driver, operator.discovered), steps, learned)
        : ((await run()) as LearnedRepair);
      return (generated.learned = repair.learned);
    }
    for (const call of calls) await make(call);
  }
  return { ...options, id, bugs: [], expected: 'heal', limit: 'scenario', perform };
}

function sourceOfCall(call: ApiCall): string {
  if ('disrupt' in call) {
    const args = call.disrupt === 'recreate' ? ['{ by: operator }'] : call.args.map((each) => JSON.stringify(each));
    const steps = call.steps?.map((step) => `() => ${sourceOfCall(step)}`) ?? [];
    return `disrupt.${call.disrupt}(${[call.on, ...args, ...steps].join(', ')})`;
  }
  const fields = Object.entries(call.options).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
  if (call.on === 'object') fields.unshift('by: operator');
  const options = fields.length > 0 ? `{ ${fields.join(', ')} }` : '';
  return `expect(${call.on}).${call.expect}(${call.expect === 'toEndLike' ? 'repair' : options})`;
}

export function specOf({ id, options, operator, object, calls }: Generated): string {
  const isKept = (call: ApiCall) => 'disrupt' in call && call.disrupt === 'learnRepair';
  const body = [
    `const operator = cluster.operator(${JSON.stringify(operator)});`,
    ...(object ? [`const object = cluster.object(${JSON.stringify(locatorOf(object))});`] : []),
    '',
    ...calls.map((call) => `${isKept(call) ? 'const repair = ' : ''}await ${sourceOfCall(call)};`),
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
