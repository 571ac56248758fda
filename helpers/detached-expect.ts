import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../core/base/errors.js';

// Playwright's `expect` tells the reporters of each value and each failure before we could redact them, and has no
// setting against that. Its matchers of plain values are Jest's, so a scenario gets them from Jest.

interface JestExpect {
  (value: unknown): object;
  extend(matchers: object): void;
  setState(state: object): void;
}

export interface ExpectSettings {
  message?: string;
  /** In milliseconds. Zero is no limit. */
  timeout?: number;
  intervals?: number[];
}

/** What `expect(value)` or `expect.poll(read)` was given. */
export type Received = ExpectSettings & ({ value: unknown } | { read: () => unknown });

/** Playwright's defaults. */
const TIMEOUT = 5000;
const INTERVALS = [100, 250, 500, 1000];

let loaded: JestExpect | undefined;

/** Loaded on first use, which most scenarios never make. */
export function jestExpect(): JestExpect {
  if (loaded) return loaded;
  loaded = (createRequire(import.meta.url)('expect') as { expect: JestExpect }).expect;
  loaded.setState({ timeout: TIMEOUT });
  return loaded;
}

/** Calls a matcher by its path, such as `not.toBe`. */
export function callMatcher(root: unknown, path: string[], args: unknown[]): unknown {
  const matcher = path.reduce((value, key) => (value as Record<string, unknown>)[key], root);
  return (matcher as (...args: unknown[]) => unknown)(...args);
}

/** The others are about a browser, or about a file that belongs to the running test. */
export function canDetach(path: string[]): boolean {
  const name = path.at(-1) ?? '';
  return name === 'toPass' || name in jestExpect()(undefined);
}

function failure(message: string): Error {
  return Object.assign(new Error(message), { matcherResult: { pass: false } });
}

/** `attempt` resolves with why the assertion does not hold yet. */
async function retry(attempt: () => Promise<string | undefined>, settings: ExpectSettings): Promise<void> {
  const { timeout = TIMEOUT, intervals = INTERVALS } = settings;
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<false>(
    (resolve) => (timer = timeout > 0 ? setTimeout(resolve, timeout, false) : undefined),
  );
  let last = '';
  try {
    for (let round = 0, hasTime = true; hasTime; round++) {
      const why = await Promise.race([expired, attempt()]);
      if (why === undefined) return;
      last = why || last;
      hasTime = await Promise.race([expired, sleep(intervals[round] ?? intervals.at(-1), true)]);
    }
  } finally {
    clearTimeout(timer);
  }
  throw failure(`${last}\n\nTimeout ${timeout}ms exceeded while waiting on the predicate`.trim());
}

const whyItFails = (assertion: () => unknown) =>
  Promise.resolve()
    .then(assertion)
    .then(() => undefined, messageOf);

function evaluate(received: Received, path: string[], args: unknown[]): unknown {
  const match = (value: unknown) => callMatcher(jestExpect()(value), path, args);
  if ('read' in received)
    return retry(async () => {
      const value = await received.read();
      return whyItFails(() => match(value));
    }, received);
  if (path.at(-1) !== 'toPass') return match(received.value);
  return retry(
    async () => {
      const why = await whyItFails(received.value as () => unknown);
      if (!path.includes('not')) return why;
      return why === undefined ? 'It passed.' : undefined;
    },
    { timeout: 0, ...(args[0] as ExpectSettings | undefined) },
  );
}

/** Asserts as Playwright would, but unseen by its reporters. */
export function assertDetached(received: Received, path: string[], args: unknown[]): unknown {
  const fail = (error: unknown) => {
    if (received.message && error instanceof Error) error.message = `${received.message}\n\n${error.message}`;
    throw error;
  };
  try {
    const result = evaluate(received, path, args);
    return result instanceof Promise ? result.catch(fail) : result;
  } catch (error) {
    return fail(error);
  }
}

/** For an assertion that polls: a single attempt, which resolves with whether it holds. */
export function tryOnce(received: Received, path: string[], args: unknown[]): (() => Promise<boolean>) | undefined {
  const holds = (attempt: () => unknown) => whyItFails(attempt).then((why) => why === undefined);
  if ('read' in received) return () => holds(async () => callMatcher(jestExpect()(await received.read()), path, args));
  if (path.at(-1) !== 'toPass') return undefined;
  return async () => (await holds(received.value as () => unknown)) !== path.includes('not');
}
