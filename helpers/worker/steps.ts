import type { TestInfo, TestStepInfo } from '@playwright/test';
import { plain } from '../../core/base/text.js';
import { processState } from '../process-state.js';
import { callerOf, callFrom, type Caller } from './caller.js';
import { playwright } from './playwright.js';

// What a scenario's body may call of Playwright's `test`. The body also runs as a rehearsal, in a process that runs no
// test, where Playwright's own versions of these would throw.

type StepBody<T> = (step: TestStepInfo) => T | Promise<T>;
type StepOptions = { box?: boolean; timeout?: number };
type PlaywrightStep = <T>(title: string, body: StepBody<T>, options?: StepOptions) => Promise<T>;

/** A rehearsal reports nothing, so its attachments and annotations go nowhere. */
function rehearsedInfo(): TestInfo & TestStepInfo {
  const info = { annotations: [], attachments: [], retry: 0, attach: () => Promise.resolve(), skip: () => undefined };
  return info as unknown as TestInfo & TestStepInfo;
}

async function stepFrom<T>(caller: Caller, title: string, body: StepBody<T>, options?: StepOptions): Promise<T> {
  const { driver, isWorker } = processState;
  if (driver && !isWorker) return body(rehearsedInfo());
  const { step: report } = originals();
  if (!driver) return callFrom(caller, report<T>, title, body, options);

  // Playwright prints what a step throws, and an error may quote a Secret. So it gets an error without any text of ours.
  let failure: { error: unknown } | undefined;
  const shielded = async (stepInfo: TestStepInfo) => {
    try {
      return await body(stepInfo);
    } catch (error) {
      failure = { error };
      throw new Error('The step did not finish.');
    }
  };
  try {
    return await callFrom(caller, report<T>, plain(driver.hidden.scrub(title)), shielded, options);
  } catch (error) {
    throw failure ? failure.error : error;
  }
}

/** Groups the steps that `body` takes under a title, in Playwright's reports and in Allure. */
export function step<T>(title: string, body: StepBody<T>, options?: StepOptions): Promise<T> {
  return stepFrom(callerOf(step), title, body, options);
}

/** Playwright's facts about the running test. A rehearsal has only `annotations` and `attach`, which keep nothing. */
export function info(): TestInfo {
  return processState.driver && !processState.isWorker ? rehearsedInfo() : originals().info();
}

/** Playwright's own functions. They are kept in the process's state, since a spec may bring a second copy of this module. */
function originals(): { step: PlaywrightStep; info: () => TestInfo } {
  const { test } = playwright();
  // oxlint-disable-next-line typescript/unbound-method -- Playwright binds them.
  processState.playwrightCalls ??= { step: test.step, info: test.info };
  return processState.playwrightCalls as ReturnType<typeof originals>;
}

/** Playwright's `test.step`, for a step of ours whose title and error are safe to print. */
export function reportStep(title: string, work: () => Promise<void>): Promise<void> {
  return originals().step(title, work);
}

/** Lets a spec take `test.step` and `test.info` from @playwright/test too. Outside a scenario they do as before. */
export function takeOverPlaywrightCalls(): void {
  Object.assign(step, originals().step);
  Object.assign(playwright().test, { step, info });
}
