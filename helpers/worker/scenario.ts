import { InputError } from '../../core/base/errors.js';
import { SUITES, type Definition, type ScenarioOptions } from '../../core/engine/definition.js';
import { deadlinesFor, resolveDuration, type Duration } from '../../core/openshift/deadlines.js';
import { processState } from '../process-state.js';
import { runBody, type ScenarioBody } from '../run-body.js';
import { callerOf } from './caller.js';
import { declareTest, type Declaration } from './declare-test.js';
import { openGroups } from './groups.js';

/** Refuses options that make no sense. */
export function define(id: string, options: ScenarioOptions, perform: Definition['perform']): Definition {
  const refuse = (why: string) => new InputError(`Scenario "${id}": ${why}.`);
  if (!/^\w[\w.-]*$/.test(id)) throw refuse('an id is made of letters, digits, hyphens, dots and underscores');
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw refuse(`there is no option "${unknown}"; the options are ${OPTIONS.join(', ')}`);
  if (typeof options.title !== 'string' || !options.title) throw refuse('it needs a title');
  if (options.suite !== undefined && !SUITES.includes(options.suite))
    throw refuse(`there is no suite "${options.suite}"; the suites are ${SUITES.join(', ')}`);
  if (options.readOnly && options.irreversible) throw refuse('it cannot be both readOnly and irreversible');
  if (options.readOnly && options.exec) throw refuse('it cannot be both readOnly and exec');
  if (options.readOnly && options.nodeFaults) throw refuse('it cannot be readOnly and have nodeFaults');
  const badTag = options.tags?.find((tag) => !/^[\w.-]+$/.test(tag) || /^(id-|(ir)?reversible$|read-only$)/.test(tag));
  if (badTag !== undefined)
    throw refuse(`"${badTag}" cannot be a tag; a tag is one word, and not one that ocp-recovery gives itself`);
  const { bugs = [], expected = '5m', limit = 'scenario', maxDowntime = '0s' } = options;
  for (const duration of [expected, limit, maxDowntime] satisfies Duration[])
    resolveDuration(duration, deadlinesFor('cluster'));
  return { ...options, id, bugs, expected, limit, perform, origin: new Error() };
}

const OPTIONS: string[] = [
  'title',
  'bugs',
  'tags',
  'suite',
  'readOnly',
  'irreversible',
  'exec',
  'nodeFaults',
  'hazard',
  'labOnly',
  'disturbs',
  'allow',
  'maxDowntime',
  'checks',
  'expected',
  'limit',
] satisfies (keyof ScenarioOptions)[];

/** Hands a scenario to the catalog while that is being loaded, and otherwise to Playwright. */
export function declareScenario(id: string, options: ScenarioOptions, body: ScenarioBody, how: Declaration): void {
  const tags = [...openGroups.flatMap((group) => group.tags), ...(options.tags ?? [])];
  const definition = define(id, { ...options, tags }, (driver) => runBody(body, driver));
  if (!processState.collect) declareTest(definition, how);
  else if (how.mode !== 'skip' && how.mode !== 'fixme') processState.collect(definition);
}

/** Declares a scenario. Its body runs twice: first as a rehearsal that writes nothing, to learn its steps. */
export function scenario(id: string, options: ScenarioOptions, body: ScenarioBody): void {
  declareScenario(id, options, body, { caller: callerOf(scenario) });
}
