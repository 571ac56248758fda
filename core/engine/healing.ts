import { Stop } from '../base/verdict.js';
import type { Damage } from '../checks/ledger/damage.js';
import { describeRef, type Ref } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { needsNudgeToRepair, type Pulse } from './activity.js';
import type { Driver, ScenarioState, Wait } from './driver.js';

/** The parts of a wait for an object to heal that `toHeal()` and the end of a scenario share. The ledger keeps the deadline. */
export function waitToHeal({ deadlines }: Driver, ref: Ref, operator: Operator | undefined) {
  const damageIn = (state: ScenarioState): Damage | undefined => state.damageIn(ref);
  // An operator that is done while the object is still terminating has had no chance to make it anew.
  const pulseIn = (state: ScenarioState, of: Operator): Pulse =>
    state.now.get(ref)?.metadata.deletionTimestamp ? { ...state.pulseOf(of), queues: undefined } : state.pulseOf(of);
  return {
    subject: describeRef(ref),
    expected: 'to heal',
    scopes: [ref],
    only: ref,
    operator,
    overtime: `${deadlines.resync + 4 * deadlines.stillness}ms`,
    sinceWrite: true,
    proves: 'reaction',
    isFinal: (state) => operator !== undefined && state.pulseOf(operator).queues === 'done',
    nudges: (state) =>
      operator &&
      damageIn(state)?.healing === 'drifted' &&
      needsNudgeToRepair(pulseIn(state, operator), operator, deadlines)
        ? [operator]
        : [],
  } satisfies Partial<Wait>;
}

/**
 * An object that came back with other values may hold generated ones, such as a password, or wrong ones. Only a second
 * repair can tell: a generated value differs again. So this repeats the fault, if need be, and calls `awaitRepair` again.
 */
export async function repeatIfRegenerated(driver: Driver, ref: Ref, awaitRepair: () => Promise<void>): Promise<void> {
  const { state } = driver;
  const action = state.lastWriteTo(ref)?.action;
  if (!action || state.damageIn(ref)?.healing !== 'regenerated') return;
  await driver.act(() => Promise.resolve(action), {
    title: `Repeat the fault, to see whether the new values of ${describeRef(ref)} are generated`,
  });
  await awaitRepair();
  if (state.damageIn(ref)?.healing === 'regenerated')
    throw new Stop('failed', `Expected ${describeRef(ref)} to heal, but each repair leaves other fields changed.`);
}
