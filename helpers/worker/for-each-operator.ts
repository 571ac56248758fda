import type { Definition, ScenarioOptions } from '../../core/engine/definition.js';
import type { OperatorProfile } from '../../core/openshift/operators/profile.js';
import type { OperatorHandle } from '../places.js';
import { processState } from '../process-state.js';
import { runBody, type ScenarioTools } from '../run-body.js';
import { callerOf } from './caller.js';
import { LAYOUT_VARIABLE } from './channel.js';
import { declareTest } from './declare-test.js';
import { define } from './scenario.js';

export interface GenericOptions<Target> extends Pick<ScenarioOptions, 'title' | 'bugs' | 'allow' | 'expected'> {
  /**
   * What to disturb in this operator. If it returns `undefined` or `false`, the operator gets no such scenario. The
   * body gets the rest of the answer.
   */
  target: (profile: OperatorProfile) => Target | undefined | false;
  /** A sentence on why the scenario needs `--irreversible` for this target, if it does. */
  irreversible?: (target: NoInfer<Target>) => string | undefined | false;
}

export type GenericBody<Target> = (
  tools: ScenarioTools & { operator: OperatorHandle; target: Target },
) => Promise<unknown>;

const NEEDS_COMMAND_LINE = 'Its tests depend on the cluster. Run it with: ocp-recovery run --suite operators';

/**
 * Declares a generic scenario: one test for each operator that the cluster has, with the id `ID.OPERATOR`. Its tests
 * are in the suite `operators`.
 */
export function forEachOperator<Target>(id: string, options: GenericOptions<Target>, body: GenericBody<Target>): void {
  const { target: findTarget, irreversible: whyIrreversible, ...common } = options;
  const template = define(id, { ...common, suite: 'operators' }, async (driver) =>
    driver.decline('blocked', NEEDS_COMMAND_LINE),
  );
  const instanceFor = (profile: OperatorProfile): Definition | undefined => {
    const target = findTarget(profile);
    if (target === undefined || target === false) return undefined;
    const { name } = profile;
    return {
      ...template,
      id: `${id}.${name}`,
      title: `${name}: ${template.title}`,
      tags: [id],
      disturbs: [name],
      irreversible: whyIrreversible?.(target) || undefined,
      generic: { scenario: id, profile },
      perform: (driver) =>
        runBody((tools) => body({ ...tools, operator: tools.cluster.operator(name), target }), driver),
    };
  };
  if (processState.collect) return processState.collect({ ...template, instanceFor });

  const caller = callerOf(forEachOperator);
  const layout = process.env[LAYOUT_VARIABLE];
  if (!layout)
    return declareTest(template, {
      caller,
      mode: 'skip',
      annotation: { type: 'skip', description: NEEDS_COMMAND_LINE },
    });
  const { profiles = [] } = JSON.parse(layout) as { profiles?: OperatorProfile[] };
  for (const instance of profiles.flatMap((profile) => instanceFor(profile) ?? [])) declareTest(instance, { caller });
}
