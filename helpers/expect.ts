import type { Expect, ExpectMatcherState, MatcherReturnType } from '@playwright/test';
import { Stop } from '../core/base/verdict.js';
import {
  assertDetached,
  callMatcher,
  canDetach,
  type ExpectSettings,
  jestExpect,
  type Received,
  tryOnce,
} from './detached-expect.js';
import { processState } from './process-state.js';
import { EXPECTATIONS, type Subject } from './subject.js';
import { playwright } from './worker/playwright.js';

type AnyFunction = (...args: unknown[]) => unknown;
type Matchers = Record<
  string,
  // oxlint-disable-next-line typescript/no-explicit-any -- A matcher may take anything, as in Playwright's own type.
  (this: ExpectMatcherState, received: any, ...args: any[]) => MatcherReturnType | Promise<MatcherReturnType>
>;

/** Assertions over time on an object, a collection, an operator or the cluster. Any other value gets Playwright's. */
export type RecoveryExpect<Own = object> = (<Expectations>(subject: Subject<Expectations>) => Expectations) & {
  /** As `expect`, but a failure lets the scenario go on, and fails it at its end. */
  soft: RecoveryExpect<Own>;
  extend<More extends Matchers>(matchers: More): RecoveryExpect<Own & More>;
} & Expect<Own>;

/** What `expect.configure` has set. */
type ExpectVariant = ExpectSettings & { soft: boolean };

let extended: Expect | undefined;

/** Playwright's own, with every matcher that was added. */
const attached = (): Expect => extended ?? playwright().expect;

/** Takes any chain such as `.not.toBe(…)`, and has the running scenario's driver carry it out. */
function chain(soft: boolean, received: Received, path: string[] = []): unknown {
  const assertAttached = (expect: Expect, args: unknown[]) =>
    callMatcher(
      'read' in received ? expect.poll(received.read, received) : expect(received.value, received.message),
      path,
      args,
    );
  return new Proxy(() => undefined, {
    get: (_, key) => (typeof key === 'symbol' || key === 'then' ? undefined : chain(soft, received, [...path, key])),
    apply(_, __, args: unknown[]) {
      const { driver } = processState;
      if (!driver) return assertAttached(attached().configure({ soft }), args);
      const name = path.at(-1) ?? '';
      if (!(name in attached()(undefined))) throw new TypeError(`There is no matcher "${name}".`);
      return driver.assertValue(
        () => (canDetach(path) ? assertDetached(received, path, args) : assertAttached(attached(), args)),
        soft,
        tryOnce(received, path, args),
      );
    },
  });
}

function isSubject(value: unknown): value is Subject<Record<string, unknown>> {
  return typeof value === 'object' && value !== null && EXPECTATIONS in value;
}

/** The step that failed stays on record, and fails the scenario when its body has ended. */
function goingOnAfterFailure(assertion: AnyFunction): AnyFunction {
  return (...args) =>
    processState.driver?.calls.track('expect.soft', async () => {
      try {
        await assertion(...args);
      } catch (error) {
        if (!(error instanceof Stop && error.verdict === 'failed')) throw error;
      }
    });
}

/** A handle's own assertions, and after them the matchers that the user has added. */
function assertionsOn(subject: Subject<Record<string, unknown>>, soft: boolean): unknown {
  const own = subject[EXPECTATIONS]();
  return new Proxy(own, {
    get(_, key) {
      if (typeof key === 'symbol' || key === 'then') return undefined;
      if (key in own) return soft ? goingOnAfterFailure(own[key] as AnyFunction) : own[key];
      if (key in attached()) return key === 'not' ? refuse(key) : chain(soft, { value: subject }, [key]);
      return refuse(key);
    },
  });

  // Playwright's matchers would judge the handle, which is always there, and not what it names.
  function refuse(key: string): never {
    const names = Object.keys(own).filter((name) => !['driver', 'watched', 'operator'].includes(name));
    throw new TypeError(`There is no assertion "${key}" on this subject. It has: ${names.join(', ')}.`);
  }
}

function create(variant: ExpectVariant): RecoveryExpect {
  const { soft, ...settings } = variant;
  const withOptions = (given?: string | ExpectSettings) => ({
    ...settings,
    ...(typeof given === 'string' ? { message: given } : given),
  });
  const members: Record<string | symbol, () => unknown> = {
    soft: () => create({ ...variant, soft: true }),
    poll: () => (read: () => unknown, options?: string | ExpectSettings) =>
      chain(soft, { ...withOptions(options), read }),
    configure: () => (more: Partial<ExpectVariant>) => create({ ...variant, ...more }),
    extend: () => (matchers: Matchers) => {
      extended = attached().extend(matchers) as Expect;
      jestExpect().extend(matchers);
      return create(variant);
    },
  };
  const expect = (value: unknown, options?: string | ExpectSettings) =>
    isSubject(value) ? assertionsOn(value, soft) : chain(soft, { ...withOptions(options), value });
  return new Proxy(expect, {
    get: (_, key): unknown => (Object.hasOwn(members, key) ? members[key]?.() : Reflect.get(attached(), key)),
  }) as RecoveryExpect;
}

export const expect = create({ soft: false });
