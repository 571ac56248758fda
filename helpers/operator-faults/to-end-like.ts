import { InputError } from '../../core/base/errors.js';
import { Stop } from '../../core/base/verdict.js';
import { differencesFrom, type Difference } from './end-states.js';
import { endStateOf } from '../../core/engine/object-values.js';
import { type OperatorWrite, describeWrite } from '../../core/engine/fault-protocol.js';
import { type Attempt, LearnedRepair } from './repair.js';
import { differencesAfter, strayWrites } from './stray-writes.js';
import type { OnOperator } from '../subject.js';
import { toGoQuiet } from '../matchers/to-go-quiet.js';

const MOST_DIFFERENCES = 6;
/** This many writes of a long series are shown on either side of the fault. */
const NEIGHBOURS = 12;

function listed(label: string, lines: string[], around: number): string[] {
  const [from, to] = [Math.max(0, around - NEIGHBOURS), around + NEIGHBOURS];
  const shown = [...(from > 0 ? ['…'] : []), ...lines.slice(from, to), ...(lines.length > to ? ['…'] : [])];
  return shown.map((line, index) => `  ${(index === 0 ? label : '').padEnd(11)}  ${line}`);
}

function describe(
  { faultProxy, learned }: LearnedRepair,
  { fault }: Attempt,
  [first, ...others]: Difference[],
): string {
  const { writes, struckAt = 0 } = faultProxy.report;
  const numbered = (all: OperatorWrite[]) => all.map((write, index) => `${index + 1}. ${describeWrite(write)}`);
  return [
    `The ${faultProxy.operator.name} operator did not end where its undisturbed repair ends: ${first?.text}.`,
    ...listed(
      'also',
      others.slice(0, MOST_DIFFERENCES).map(({ text }) => text),
      0,
    ),
    ...listed('undisturbed', numbered(learned.writes), struckAt),
    ...listed('this time', numbered(writes).toSpliced(struckAt, 0, `✕  ${fault}`), struckAt),
  ].join('\n');
}

/**
 * Follows a verb that repeats a repair with a fault, such as `disrupt.crashAfterWrite`. It expects the operator to
 * reach the state in which its undisturbed repair ended, without a nudge, and to go quiet there. It fails once the
 * operator has been idle in any other state for the deadline `heal`.
 *
 * @example
 * const dns = cluster.operator('dns');
 * const repair = await disrupt.learnRepair(dns, () => disrupt.delete(dns.configMap('dns-default')));
 * await disrupt.crashAfterWrite(repair, 1);
 * await expect(dns).toEndLike(repair);
 */
export async function toEndLike(this: OnOperator, repair: LearnedRepair): Promise<void> {
  const { driver, operator } = this;
  const { faultProxy, attempt } = repair;
  if (!attempt) throw new InputError('toEndLike() follows a fault in the repair, such as disrupt.crashAfterWrite().');
  const { before, reference, hasMissedEvents } = attempt;
  const { heal, relapse } = driver.deadlines;
  const { scopes, visited } = repair.learned;
  let strays: OperatorWrite[] = [];
  const compare = () => [
    ...differencesFrom(reference, [before, endStateOf(driver.state.now, scopes, operator)], hasMissedEvents),
    ...differencesAfter(strays, driver.state.now, operator),
  ];

  /** Compares the states again, and also watches the places that the operator has strayed to. */
  async function compareAfresh(): Promise<Difference[]> {
    const { writes } = await faultProxy.send({ do: 'report' });
    strays = strayWrites(writes, visited);
    await driver.look(strays.map(({ ref }) => ref));
    return compare();
  }

  async function awaitEnd(): Promise<void> {
    let seen = { report: faultProxy.report, differences: compare() };
    await faultProxy.wait('to end where its undisturbed repair ends', { proves: 'reaction' }, (state) => {
      const { report } = faultProxy;
      if (report.idleFor < relapse / 2) return { holds: false, seen: 'it is still at work' };
      if (seen.report !== report) seen = { report, differences: compare() };
      const unfinished =
        seen.differences[0]?.text ?? (report.wasReinstalled ? faultProxy.whyUnsettled(state) : undefined);
      return { holds: !unfinished || report.idleFor >= heal, seen: unfinished ?? 'it has' };
    });
    const differences = await compareAfresh();
    if (differences.length === 0 || driver.relay.isDryRun) return;
    if (faultProxy.report.idleFor < heal) return awaitEnd();
    const difference = driver.hidden.scrub(describe(repair, attempt as Attempt, differences));
    driver.note({ endState: { operator: operator.name, object: differences[0]?.object, difference } });
    throw new Stop('failed', difference);
  }

  for (let isThere = false; !isThere; isThere = driver.relay.isDryRun || (await compareAfresh()).length === 0) {
    await awaitEnd();
    await toGoQuiet.call(this);
  }
  driver.note({ endState: { operator: operator.name } });
}
