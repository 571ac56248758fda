import { expect as attached, type Expect, type ExpectMatcherState, type MatcherReturnType } from '@playwright/test';
import { Stop } from '../../base/verdict.js';
import { detachedExpect } from './detached-expect.js';
import { processState } from './process-state.js';
import { EXPECTATIONS, type Subject } from './subject.js';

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

/** How an `expect` differs from Playwright's plain one. */
interface ExpectVariant {
  derive: (base: Expect) => Expect;
  soft: boolean;
}

/** These compare with a file that belongs to the running test. */
const NEEDS_TEST = /Snapshot$|Screenshot$/;

const follow = (root: unknown, path: string[]) =>
  path.reduce((value, key) => (value as Record<string, unknown>)[key], root);

/** Takes any chain such as `.not.toBe(…)`, and has the running scenario's driver carry it out. */
function chain({ derive, soft }: ExpectVariant, begin: (expect: Expect) => unknown, path: string[] = []): unknown {
  return new Proxy(() => undefined, {
    get: (_, key) =>
      typeof key === 'symbol' || key === 'then' ? undefined : chain({ derive, soft }, begin, [...path, key]),
    apply(_, __, args: unknown[]) {
      const { driver } = processState;
      const assert = (base: Expect) => (follow(begin(base), path) as AnyFunction)(...args);
      if (!driver) return assert(derive(attached).configure({ soft }));
      return driver.assertValue(() => assert(derive(NEEDS_TEST.test(path.join()) ? attached : detachedExpect())), soft);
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
function assertionsOn(subject: Subject<Record<string, unknown>>, variant: ExpectVariant): unknown {
  const own = subject[EXPECTATIONS]();
  return new Proxy(own, {
    get(_, key) {
      if (typeof key === 'symbol' || key === 'then') return undefined;
      if (key in own) return variant.soft ? goingOnAfterFailure(own[key] as AnyFunction) : own[key];
      if (key in variant.derive(attached))
        return key === 'not' ? refuse(key) : chain(variant, (base) => base(subject), [key]);
      return refuse(key);
    },
  });

  // Playwright's matchers would judge the handle, which is always there, and not what it names.
  function refuse(key: string): never {
    const names = Object.keys(own).filter((name) => !['driver', 'watched', 'operator'].includes(name));
    throw new Stop('inconclusive', `There is no assertion "${key}" on this subject. It has: ${names.join(', ')}.`);
  }
}

function create(variant: ExpectVariant): RecoveryExpect {
  const { derive, soft } = variant;
  const members: Record<string | symbol, () => unknown> = {
    soft: () => create({ derive, soft: true }),
    poll: () => (read: () => unknown, options?: object) => chain(variant, (base) => base.poll(read, options)),
    configure: () => (settings: { soft?: boolean }) =>
      create({ derive: (base) => derive(base).configure({ ...settings, soft: false }), soft: settings.soft ?? soft }),
    extend: () => (matchers: Matchers) => {
      // Playwright also adds them to the `expect` that is extended.
      for (const base of [attached, detachedExpect()]) base.extend(matchers);
      return create({ derive: (base) => derive(base).extend(matchers) as Expect, soft });
    },
  };
  const expect = (value: unknown, message?: string) =>
    isSubject(value) ? assertionsOn(value, variant) : chain(variant, (base) => base(value, message));
  return new Proxy(expect, {
    get: (_, key): unknown => (Object.hasOwn(members, key) ? members[key]?.() : Reflect.get(derive(attached), key)),
  }) as RecoveryExpect;
}

export const expect = create({ derive: (base) => base, soft: false });
