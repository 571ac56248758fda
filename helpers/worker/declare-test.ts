import type { TestDetails, TestInfo } from '@playwright/test';
import { worstOf } from '../../core/base/verdict.js';
import { stageOf, tagsOf, type Definition } from '../../core/engine/definition.js';
import type { Runner } from '../../core/engine/runner.js';
import { specFrameOf } from '../../core/engine/spec-line.js';
import { bugLink } from '../../core/report/bugs.js';
import type { ScenarioResult } from '../../core/report/results.js';
import { processState } from '../process-state.js';
import { callFrom, type Caller } from './caller.js';
import { connectToOwner, LAYOUT_VARIABLE } from './channel.js';
import { openGroups } from './groups.js';
import type { Owner } from './owner.js';
import { playwright } from './playwright.js';
import { reportStep, takeOverPlaywrightCalls } from './steps.js';

/** Long enough for cleanup to wait out an API outage. The scenario keeps its own limit, and Playwright's is off. */
const TEARDOWN_TIMEOUT = 30 * 60_000;

const NOT_RETRIED =
  'The scenario was not run again, since a second try would hide a race. For a rate, use: ocp-recovery run --repeat N';

/** How a scenario is declared to Playwright, besides what its definition says. */
export interface Declaration {
  caller: Caller;
  mode?: 'only' | 'skip' | 'fixme' | undefined;
  annotation?: TestDetails['annotation'];
}

interface Fixtures {
  runs: Runner[];
  owner: Owner;
}

let testWithOwner: ReturnType<typeof extendTest> | undefined;

function extendTest() {
  return playwright().test.extend<Pick<Fixtures, 'runs'>, Pick<Fixtures, 'owner'>>({
    owner: [
      // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's dependencies from this pattern.
      async ({}, use) => {
        const { owner, close } = await connectToOwner();
        await use(owner);
        close();
      },
      { scope: 'worker', box: true },
    ],
    // When Playwright is interrupted, it leaves the test's body running and goes straight to teardown.
    runs: [
      async ({ owner: _owner }, use) => {
        const runs: Runner[] = [];
        await use(runs);
        await Promise.all(runs.map((run) => run.interrupt()));
      },
      { timeout: TEARDOWN_TIMEOUT, box: true },
    ],
  });
}

function detailsOf(definition: Definition, annotation: Declaration['annotation'] = []): TestDetails {
  const { id, bugs } = definition;
  const tags = [`id-${id}`, ...tagsOf(definition), ...bugs.map((bug) => String(bug).replace(/\s+/g, '-'))];
  if (stageOf(definition) === 'hazard') tags.push('hazard');
  if ((definition.suite ?? 'bugs') !== 'bugs') tags.push(`suite-${definition.suite}`);
  const links = bugs.map(bugLink).flatMap(({ url }) => (url ? { type: 'issue', description: url } : []));
  // Playwright adds a group's tags by itself.
  const inherited = openGroups.flatMap((group) => group.tags);
  return {
    tag: [...new Set(tags)].filter((tag) => !inherited.includes(tag)).map((tag) => `@${tag}`),
    annotation: [...links, annotation].flat(),
  };
}

async function attachTimeline(result: ScenarioResult, testInfo: TestInfo): Promise<void> {
  const { drawTimeline } = await import('../../core/report/timeline/svg.js');
  const body = drawTimeline(result)?.source;
  if (body) await testInfo.attach('recovery-timeline', { body, contentType: 'image/svg+xml' });
}

/** Runs each round of a scenario, and ends Playwright's test as the verdict says. */
async function runAsTest(definition: Definition, { owner, runs }: Fixtures, testInfo: TestInfo): Promise<void> {
  const { runRounds } = await import('./rounds.js');
  const isUnderCommandLine = LAYOUT_VARIABLE in process.env;
  testInfo.setTimeout(0);
  processState.isWorker = true;
  const { outcomes, declined } = await runRounds(owner, definition, {
    step: reportStep,
    started: (run) => runs.push(run),
  });
  const worst = worstOf(outcomes.map(({ result }) => result.verdict));
  const outcome = outcomes.find(({ result }) => result.verdict === worst);
  const ending = outcome?.result ?? declined;
  if (!ending) return testInfo.skip(true, 'It was not selected.');

  const { verdict, reason } = ending;
  const summary = `${verdict}: ${reason}`;
  testInfo.annotations.push({ type: 'verdict', description: summary });
  if (outcome && !isUnderCommandLine) await attachTimeline(outcome.result, testInfo);
  if (verdict === 'passed') return;
  testInfo.skip(verdict === 'blocked' || verdict === 'not-applicable', summary);
  // Playwright keeps its worker after an expected failure. A new one takes seconds, and is needed only if the body still runs.
  testInfo.fail(isUnderCommandLine && processState.driver === undefined);
  const error = new Error(testInfo.retry > 0 && !outcome ? `${summary}\n${NOT_RETRIED}` : summary);
  // Playwright shows the code at the first frame.
  error.stack = `Error: ${error.message}\n${outcome?.specFrame ?? specFrameOf(definition.origin) ?? ''}`;
  throw error;
}

/** Declares a scenario as a Playwright test, located in its spec. */
export function declareTest(definition: Definition, { caller, mode, annotation }: Declaration): void {
  takeOverPlaywrightCalls();
  testWithOwner ??= extendTest();
  const body = ({ owner, runs }: Fixtures, testInfo: TestInfo) => runAsTest(definition, { owner, runs }, testInfo);
  const declare: (title: string, details: TestDetails, run: typeof body) => void = mode
    ? testWithOwner[mode]
    : testWithOwner;
  callFrom(caller, declare, `${definition.id}: ${definition.title}`, detailsOf(definition, annotation), body);
}
