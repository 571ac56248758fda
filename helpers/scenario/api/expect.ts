import { expect as expectValue } from '@playwright/test';
import { loading } from './definition.js';
import { EXPECTATIONS, type Subject } from './subject.js';

/** Accepts any chain of properties and calls. In a rehearsal nothing has happened, so no value can be judged. */
const anything: unknown = new Proxy(() => undefined, {
  get: (_, key) => (key === 'then' ? undefined : anything),
  apply: () => undefined,
});

/** Assertions over time on an object, a collection, an operator or the cluster. Any other value gets Playwright's. */
export function expect<Expectations>(subject: Subject<Expectations>): Expectations;
export function expect<Value>(value: Value): ReturnType<typeof expectValue<Value>>;
export function expect(value: unknown): unknown {
  if (typeof value === 'object' && value !== null && EXPECTATIONS in value)
    return (value as Subject<unknown>)[EXPECTATIONS]();
  return loading.rehearsing ? anything : expectValue(value);
}
