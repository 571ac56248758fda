import { test as base } from '@playwright/test';
import { InputError } from '../../core/base/errors.js';
import { worstOf } from '../../core/base/verdict.js';
import type { ScenarioResult } from '../../core/report/results.js';
import { deadlinesFor, resolveDuration, type Duration } from '../../core/openshift/deadlines.js';
import { runBody, type ScenarioBody } from '../run-body.js';
import { connectToOwner, LAYOUT_VARIABLE } from './channel.js';
import { processState } from '../process-state.js';
import { stageOf, tagsOf, type Definition, type ScenarioOptions } from '../../core/engine/definition.js';
import type { Owner } from './owner.js';
import { Runner, type RunnerHost } from '../../core/engine/runner.js';

/** Long enough for cleanup to wait out an API outage. The scenario keeps its own limit, and Playwright's is off. */
const TEARDOWN_TIMEOUT = 30 * 60_000;

const test = base.extend<{ runs: Runner[] }, { owner: Owner }>({
  owner: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
    async ({}, use) => {
      const { owner, close } = await connectToOwner();
      await use(owner);
      close();
    },
    { scope: 'worker' },
  ],
  // When Playwright is interrupted, it leaves the test's body running and goes straight to teardown.
  runs: [
    async ({ owner: _owner }, use) => {
      const runs: Runner[] = [];
      await use(runs);
      await Promise.all(runs.map((run) => run.interrupt()));
    },
    { timeout: TEARDOWN_TIMEOUT },
  ],
});

export function hostFor(owner: Owner): RunnerHost {
  const stopping = new AbortController();
  owner.untilStopped().catch((reason: unknown) => stopping.abort(reason));
  return {
    stopped: stopping.signal,
    credentials: (refused) => owner.credentials(refused),
    mayWrite: () => owner.mayWrite(),
    cleanUp: () => owner.cleanUp(),
    progress: (progress) => void owner.progress(progress).catch(() => undefined),
  };
}

/** Refuses options that make no sense. */
export function define(id: string, options: ScenarioOptions, perform: Definition['perform']): Definition {
  const refuse = (why: string) => new InputError(`Scenario "${id}": ${why}.`);
  if (!/^\w[\w.-]*$/.test(id)) throw refuse('an id is made of letters, digits, hyphens, dots and underscores');
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw refuse(`there is no option "${unknown}"; the options are ${OPTIONS.join(', ')}`);
  if (typeof options.title !== 'string' || !options.title) throw refuse('it needs a title');
  if (options.readOnly && options.irreversible) throw refuse('it cannot be both readOnly and irreversible');
  const badTag = options.tags?.find((tag) => !/^[\w.-]+$/.test(tag) || /^(id-|(ir)?reversible$|read-only$)/.test(tag));
  if (badTag !== undefined)
    throw refuse(`"${badTag}" cannot be a tag; a tag is one word, and not one that ocp-recovery gives itself`);
  const { bugs = [], expected = '5m', limit = 'scenario' } = options;
  for (const duration of [expected, limit] satisfies Duration[]) resolveDuration(duration, deadlinesFor('cluster'));
  return { ...options, id, bugs, expected, limit, perform, origin: new Error() };
}

const OPTIONS: string[] = [
  'title',
  'bugs',
  'tags',
  'readOnly',
  'irreversible',
  'hazard',
  'disturbs',
  'allow',
  'checks',
  'expected',
  'limit',
] satisfies (keyof ScenarioOptions)[];

/** Declares a scenario. Its body runs twice: first as a rehearsal that writes nothing, to learn its steps. */
export function scenario(id: string, options: ScenarioOptions, body: ScenarioBody): void {
  const definition = define(id, options, (driver) => runBody(body, driver));
  if (processState.collect) processState.collect(definition);
  else declareTest(definition);
}

export function declareTest(definition: Definition): void {
  const { id, title } = definition;
  const tag = [
    ...new Set([`id-${id}`, ...tagsOf(definition), ...(stageOf(definition) === 'hazard' ? ['hazard'] : [])]),
  ].map((each) => `@${each}`);
  test(`${id}: ${title}`, { tag }, async ({ owner, runs }) => {
    const results: ScenarioResult[] = [];
    const isUnderCommandLine = LAYOUT_VARIABLE in process.env;
    for (let isDue = true; isDue;) {
      const assignment = await owner.begin(id);
      if ('declined' in assignment) {
        // The owner has the verdict already, and sets the exit code. A failure here would only cost a new worker.
        if (results.length === 0) return test.skip(true, assignment.declined);
        break;
      }
      const run = new Runner(definition, assignment, {
        ...hostFor(owner),
        step: (title, work) => test.step(title, work),
      });
      runs.push(run);
      const { result, wasRefused } = await run.outcome;
      results.push(result);
      isDue = await owner.end({ result, wasRefused });
    }
    const verdict = worstOf(results.map((result) => result.verdict));
    const reason = results.find((result) => result.verdict === verdict)?.reason;
    test.skip(verdict === 'blocked' || verdict === 'not-applicable', `${verdict}: ${reason}`);
    // Playwright keeps its worker after an expected failure. A new one takes seconds, and is needed only if the body still runs.
    test.fail(verdict !== 'passed' && isUnderCommandLine && processState.driver === undefined);
    if (verdict !== 'passed') throw new Error(`${verdict}: ${reason}`);
  });
}
