import type { Finding } from '../../base/verdict.js';
import type { ScenarioResult, Step } from '../results.js';

type Sides = Record<'before' | 'after', ScenarioResult | undefined>;

/** The same step or check in both runs. `named` is whichever of them is there. */
export interface Paired<T> {
  named: T;
  before: T | undefined;
  after: T | undefined;
}

/** Keeps the order of both lists. An item that only one of them has stays in its place. */
export function pairUp<T>(before: T[], after: T[], keyOf: (item: T) => string): Paired<T>[] {
  const paired: Paired<T>[] = [];
  const rest = [...after];
  const takeAlone = (amount: number) =>
    paired.push(...rest.splice(0, amount).map((named) => ({ named, before: undefined, after: named })));
  for (const item of before) {
    const index = rest.findIndex((other) => keyOf(other) === keyOf(item));
    takeAlone(Math.max(0, index));
    const match = index < 0 ? undefined : rest.shift();
    paired.push({ named: match ?? item, before: item, after: match });
  }
  takeAlone(rest.length);
  return paired;
}

/** The number that ends an object's name, such as a revision's, may differ from run to run. */
export function withoutNumbers(text: string): string {
  return text.replace(/-\d+\b/g, '-N');
}

/** For showing two runs side by side. Cleanup is left out, as it depends on what went wrong. */
export function pairSteps({ before, after }: Sides): Paired<Step>[] {
  const stepsOf = (scenario: ScenarioResult | undefined) =>
    scenario?.steps.filter(({ kind }) => kind !== 'cleanup') ?? [];
  return pairUp(stepsOf(before), stepsOf(after), ({ title }) => withoutNumbers(title));
}

/** The checks that failed in either run. */
export function pairFailedChecks({ before, after }: Sides): Paired<Finding>[] {
  const findingsOf = (scenario: ScenarioResult | undefined) =>
    scenario?.findings.toSorted((a, b) => a.check.localeCompare(b.check, 'en')) ?? [];
  return pairUp(findingsOf(before), findingsOf(after), ({ check }) => check).filter(
    (paired) => paired.before?.verdict === 'failed' || paired.after?.verdict === 'failed',
  );
}
