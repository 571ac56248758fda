import type { Driver } from '../core/engine/driver.js';

type Word = (this: unknown, ...args: unknown[]) => Promise<unknown>;

/** Makes methods of a list of verbs or assertions. Each gets `context` as `this`, and the driver hears of each call. */
export function bindAll<Words extends object, Context extends { driver: Driver }>(
  words: Words,
  context: Context,
  before?: () => Promise<void>,
): Words & Context {
  const bind =
    (name: string, word: Word) =>
    (...args: unknown[]) =>
      context.driver.calls.track(name, async () => {
        if (before) await before();
        return word.apply(context, args);
      });
  const methods = Object.entries(words).map(([name, word]) => [name, bind(name, word as Word)]);
  return { ...context, ...Object.fromEntries(methods) } as Words & Context;
}

/** No assertion begins before the history shows our writes, or it could be met by the state before them. */
export function bindAssertions<Words extends object, Context extends { driver: Driver }>(
  words: Words,
  context: Context,
) {
  return bindAll(words, context, () => context.driver.caughtUp());
}
