import type { TestDetails } from '@playwright/test';
import { processState } from '../process-state.js';
import { callerOf, callFrom } from './caller.js';
import { playwright } from './playwright.js';
import { takeOverPlaywrightCalls } from './steps.js';

/** A `test.describe` block. */
export interface Group {
  title: string | undefined;
  tags: string[];
}

type GroupArgs = [body: () => void] | [title: string, body: () => void] | [string, TestDetails, body: () => void];
type Mode = 'only' | 'serial' | 'skip' | 'fixme';

/** The groups whose bodies are running, the outermost first. */
export const openGroups: Group[] = [];

/** Playwright's tags begin with "@", and ours do not. */
export function tagsIn({ tag = [] }: TestDetails): string[] {
  return [tag].flat().map((word) => word.replace(/^@/, ''));
}

function describeAs(mode?: Mode): (...args: GroupArgs) => void {
  return function describe(...args) {
    const body = args.at(-1) as () => void;
    const [title, details = {}] = args.slice(0, -1) as [string?, TestDetails?];
    const declareMembers = () => {
      openGroups.push({ title, tags: tagsIn(details) });
      try {
        body();
      } finally {
        openGroups.pop();
      }
    };
    if (processState.collect) {
      if (mode !== 'skip' && mode !== 'fixme') declareMembers();
      return;
    }
    const theirs = playwright().test.describe;
    const declare = (mode ? theirs[mode] : theirs) as (...all: unknown[]) => void;
    callFrom(callerOf(describe), declare, ...args.slice(0, -1), declareMembers);
  };
}

/** Declares a group of scenarios, as Playwright's `test.describe` does. Its tags are tags of each member. */
export const describe = Object.assign(describeAs(), {
  only: describeAs('only'),
  serial: describeAs('serial'),
  skip: describeAs('skip'),
  fixme: describeAs('fixme'),
  configure(options: { mode?: 'default' | 'serial' }): void {
    if (!processState.collect) playwright().test.describe.configure(options);
  },
});

/**
 * Loads a spec for the catalog, outside Playwright's runner, where `test.describe` and the hooks of @playwright/test
 * would throw. Those hooks run around a scenario and are no part of it, so the catalog passes over them.
 */
export async function loadOutsideRunner<T>(load: () => Promise<T>): Promise<T> {
  takeOverPlaywrightCalls();
  const { test } = playwright();
  const ignored = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll', 'use'].map((name) => [name, () => undefined]);
  const standIns = { describe, ...Object.fromEntries(ignored) } as object;
  const originals = Object.keys(standIns).map((name) => [name, Reflect.get(test, name)]);
  Object.assign(test, standIns);
  try {
    return await load();
  } finally {
    Object.assign(test, Object.fromEntries(originals));
  }
}
