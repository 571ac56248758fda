import { InputError } from '../../core/base/errors.js';

type Values = Record<string, unknown>;

/** Sets a value up, hands it to `use`, and tears it down when that resolves. */
export type Fixture<Value, Others> = (others: Others, use: (value: Value) => Promise<void>) => Promise<unknown>;
export type Fixtures = Record<string, Fixture<unknown, Values>>;

const COMMENT = /\/\*[^]*?\*\/|\/\/.*/g;
const FIRST_PATTERN = /^[^(]*\(\s*\{([^}]*)\}/;

/** As in Playwright, a function names its fixtures in the pattern of its first parameter: `({ cluster, map }) => …`. */
export function fixturesNamedBy(user: (...args: never[]) => unknown): string[] {
  const [, pattern = ''] = FIRST_PATTERN.exec(user.toString().replace(COMMENT, '')) ?? [];
  return pattern.split(',').flatMap((property) => /^\s*([\w$]+)/.exec(property)?.[1] ?? []);
}

/** Runs `work` and then `tearDown`, whatever happens. The first error is the one that counts. */
export async function withTeardown(work: () => Promise<unknown>, tearDown: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    await tearDown().catch(() => undefined);
    throw error;
  }
  await tearDown();
}

/** The named fixtures and those that they need, each after its own needs. */
function inSetupOrder(fixtures: Fixtures, names: string[], given: Values, needing: string[] = []): string[] {
  const order = names
    .filter((name) => !(name in given))
    .flatMap((name) => {
      const fixture = Object.hasOwn(fixtures, name) ? fixtures[name] : undefined;
      if (!fixture) {
        const known = [...Object.keys(given), ...Object.keys(fixtures)].join(', ');
        throw new InputError(`There is no fixture "${name}" in a scenario. Its fixtures are: ${known}.`);
      }
      if (needing.includes(name)) throw new InputError(`The fixture "${name}" needs itself.`);
      return [...inSetupOrder(fixtures, fixturesNamedBy(fixture), given, [...needing, name]), name];
    });
  return [...new Set(order)];
}

/**
 * Sets up the named fixtures around `work`. We do this in Playwright's stead, so that it happens inside the scenario:
 * a fixture's writes are then rehearsed, journalled and judged as the body's are.
 */
export function withFixtures(
  fixtures: Fixtures,
  names: string[],
  given: Values,
  work: (values: Values) => Promise<unknown>,
): Promise<unknown> {
  async function setUp([name, ...rest]: string[], values: Values): Promise<unknown> {
    if (name === undefined) return work(values);
    let used: Promise<unknown> | undefined;
    const use = async (value: unknown) => {
      used = setUp(rest, { ...values, [name]: value });
      await used.catch(() => undefined);
    };
    try {
      await fixtures[name]?.(values, use);
    } finally {
      // An error of the body goes before one of the teardown.
      await used;
    }
    if (!used) throw new InputError(`The fixture "${name}" did not call use().`);
    return used;
  }
  return setUp(inSetupOrder(fixtures, names, given), given);
}
