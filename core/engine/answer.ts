import { Stop } from '../base/verdict.js';

/** A promise, a function and an empty list are all "true" to JavaScript, whatever they stand for. */
export function asAnswer(result: unknown): boolean {
  if (result instanceof Promise) result.catch(() => undefined);
  if (typeof (result as Partial<Promise<unknown>> | undefined)?.then === 'function')
    throw new Stop('inconclusive', 'The test returned a promise, which says nothing yet. Take "async" off it.');
  if (typeof result === 'function' || (Array.isArray(result) && result.length === 0))
    throw new Stop('inconclusive', 'The test returned a function or an empty list. It must return true or false.');
  return Boolean(result);
}
