import type { TestDetails, TestInfo } from '@playwright/test';
import { InputError } from '../../core/base/errors.js';
import { asAnswer } from '../../core/engine/answer.js';
import type { ScenarioOptions } from '../../core/engine/definition.js';
import { processState } from '../process-state.js';
import type { ScenarioTools } from '../run-body.js';
import { callerOf, type Caller } from './caller.js';
import type { Declaration } from './declare-test.js';
import { fixturesNamedBy, withFixtures, withTeardown, type Fixture, type Fixtures } from './fixtures.js';
import { describe, openGroups, tagsIn, type Group } from './groups.js';
import { declareScenario } from './scenario.js';
import { info, step } from './steps.js';

/** Playwright's `tag` and `annotation`, and a scenario's options. Without an `id`, the title makes one. */
export type TestOptions = TestDetails & Omit<ScenarioOptions, 'title'> & { id?: string };

type Body<Tools> = (fixtures: Tools, testInfo: TestInfo) => Promise<unknown>;

interface Declare<Tools> {
  (title: string, body: Body<Tools>): void;
  (title: string, options: TestOptions, body: Body<Tools>): void;
}

/** Playwright's `test`, for scenarios. Its fixtures are `cluster` and `disrupt`, and those that `extend` adds. */
export interface RecoveryTest<Tools = ScenarioTools> extends Declare<Tools> {
  only: Declare<Tools>;
  fixme: Declare<Tools>;
  /** With a title and a body, it declares a scenario that does not run. Inside a body, it ends that as not applicable. */
  skip: Declare<Tools> & ((condition?: boolean, reason?: string) => void);
  describe: typeof describe;
  step: typeof step;
  info: typeof info;
  /** The hook's steps are part of each scenario in its file or group. */
  beforeEach(hook: Body<Tools>): void;
  afterEach(hook: Body<Tools>): void;
  extend<More extends object>(fixtures: {
    [Name in keyof More]: Fixture<More[Name], Tools & More>;
  }): RecoveryTest<Tools & More>;
}

type AnyBody = Body<Record<string, unknown>>;

interface Hook {
  when: 'before' | 'after';
  run: AnyBody;
  group: Group | undefined;
}

const BUILT_IN = ['cluster', 'disrupt'];

const hooksByFile = new Map<unknown, Hook[]>();

/** One process may load a file twice, for Playwright and for the catalog. The catalog has a collector for each file. */
function hooksOfFile({ file }: Caller): Hook[] {
  const key = processState.collect ?? file;
  const hooks = hooksByFile.get(key) ?? [];
  hooksByFile.set(key, hooks);
  return hooks;
}

/** "Secrets", "csr-signer comes back" gives "secrets-csr-signer-comes-back". */
function idFrom(titles: (string | undefined)[]): string {
  return (titles.join(' ').toLowerCase().match(/\w+/g) ?? []).join('-').slice(0, 120);
}

function declareWith(fixtures: Fixtures, caller: Caller, mode: Declaration['mode'], args: unknown[]): void {
  const body = args.at(-1) as AnyBody;
  const [title, details = {}] = args.slice(0, -1) as [string, TestOptions?];
  if (typeof body !== 'function') throw new InputError('test() takes a title, any options, and then a function.');
  const groups = [...openGroups];
  const { id = idFrom([...groups.map((group) => group.title), title]), tag: _tag, annotation, ...options } = details;
  const hooks = hooksOfFile(caller);
  const hooksFor = (when: Hook['when'], from: (Group | undefined)[]) =>
    from.flatMap((group) => hooks.filter((hook) => hook.when === when && hook.group === group)).map(({ run }) => run);

  const perform = (tools: ScenarioTools) => {
    const outermostFirst = [undefined, ...groups];
    const steps = [...hooksFor('before', outermostFirst), body];
    const afterwards = hooksFor('after', outermostFirst.toReversed());
    return withFixtures(fixtures, [...steps, ...afterwards].flatMap(fixturesNamedBy), { ...tools }, (values) => {
      const inTurn = (all: AnyBody[]) => async () => {
        for (const run of all) await run(values, info());
      };
      return withTeardown(inTurn(steps), inTurn(afterwards));
    });
  };
  const tags = [...(options.tags ?? []), ...tagsIn(details)];
  declareScenario(id, { ...options, title, tags }, perform, { caller, mode, annotation });
}

function createTest<Tools>(fixtures: Fixtures): RecoveryTest<Tools> {
  const declareAs = (mode?: Declaration['mode']) =>
    function declare(...args: unknown[]): void {
      const { driver } = processState;
      if (!driver || mode !== 'skip') return declareWith(fixtures, callerOf(declare), mode, args);
      const [condition, reason = 'The scenario skipped itself.'] = args as [unknown?, string?];
      if (args.length === 0 || asAnswer(condition as boolean)) driver.decline('not-applicable', reason);
    };
  const hookAt = (when: Hook['when']) =>
    function addHook(run: Body<Tools>): void {
      hooksOfFile(callerOf(addHook)).push({ when, run: run as AnyBody, group: openGroups.at(-1) });
    };
  function extend<More>(more: object): RecoveryTest<More> {
    const odd = Object.entries(more).find(([name, value]) => typeof value !== 'function' || BUILT_IN.includes(name));
    if (odd) throw new InputError(`The fixture "${odd[0]}" must be a function, and not replace cluster or disrupt.`);
    return createTest({ ...fixtures, ...more });
  }
  return Object.assign(declareAs(), {
    only: declareAs('only'),
    skip: declareAs('skip'),
    fixme: declareAs('fixme'),
    beforeEach: hookAt('before'),
    afterEach: hookAt('after'),
    describe,
    step,
    info,
    extend,
  });
}

export const test = createTest<ScenarioTools>({});
