import type { Definition, ScenarioOptions } from '../../core/engine/definition.js';
import type { Driver } from '../../core/engine/driver.js';
import { locatorOf, type Ref } from '../../core/kube/resources.js';
import { FaultProxyHandle } from '../../helpers/fault-proxy-handle.js';
import { LearnedRepair, type Learned } from '../../helpers/operator-faults/repair.js';
import { toolsFor } from '../../helpers/run-body.js';
import { EXPECTATIONS } from '../../helpers/subject.js';
import type * as verbs from '../../helpers/verbs/all.js';
import { awaited, call, callback, Code, expectation, SpecPrinter, unlessEmpty } from '../spec-printer.js';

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
      expect:
        | 'toHeal'
        | 'toBeContained'
        | 'toGoQuiet'
        | 'toLeadFromNewPod'
        | 'toEndLike'
        | 'toTakeEffect'
        | 'toBeTakenBack'
        | 'toLeaveNothingBehind';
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

    async function make(apiCall: ApiCall): Promise<unknown> {
      if ('expect' in apiCall) {
        const expectations = { object, operator }[apiCall.on][EXPECTATIONS]() as unknown as Callable;
        const by = apiCall.on === 'object' && { by: operator };
        return expectations[apiCall.expect]?.(apiCall.expect === 'toEndLike' ? repair : { ...by, ...apiCall.options });
      }
      const steps = apiCall.steps?.map((step) => () => make(step)) ?? [];
      const args = [
        { object, operator, repair }[apiCall.on],
        ...(apiCall.disrupt === 'recreate' ? [{ by: operator }] : apiCall.args),
        ...steps,
      ];
      const run = () => (disrupt as unknown as Callable)[apiCall.disrupt]?.(...args);
      if (apiCall.disrupt !== 'learnRepair') return run();
      const { learned } = generated;
      repair = learned
        ? new LearnedRepair(await FaultProxyHandle.of(driver, operator.discovered), steps, learned)
        : ((await run()) as LearnedRepair);
      return (generated.learned = repair.learned);
    }
    for (const apiCall of calls) await make(apiCall);
  }
  return { ...options, id, bugs: [], expected: 'heal', limit: 'scenario', isSweepCase: true, perform };
}

function codeFor(apiCall: ApiCall): Code {
  const [subject, by] = [new Code(apiCall.on), new Code('operator')];
  if ('disrupt' in apiCall) {
    const args = apiCall.disrupt === 'recreate' ? [{ by }] : apiCall.args;
    const steps = apiCall.steps?.map((step) => callback(codeFor(step))) ?? [];
    return call(`disrupt.${apiCall.disrupt}`, subject, ...args, ...steps);
  }
  if (apiCall.expect === 'toEndLike') return expectation(subject, 'toEndLike', new Code('repair'));
  return expectation(
    subject,
    apiCall.expect,
    ...unlessEmpty({ ...(apiCall.on === 'object' && { by }), ...apiCall.options }),
  );
}

export function specOf({ id, options, operator, object, calls }: Generated): string {
  const spec = new SpecPrinter();
  const declare = (name: string, value: Code) => spec.constant(name, name, value);
  declare('operator', call('cluster.operator', operator));
  if (object) declare('object', call('cluster.object', locatorOf(object)));
  spec.addBlankLine();
  for (const apiCall of calls) {
    const step = awaited(codeFor(apiCall));
    if ('disrupt' in apiCall && apiCall.disrupt === 'learnRepair') declare('repair', step);
    else spec.add(step);
  }
  return spec.print(id.replace(/[^a-z0-9]+/g, '-').replace(/^-|-$/g, ''), options);
}
