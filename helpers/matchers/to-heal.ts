import { Stop } from '../../core/base/verdict.js';
import { describeDrift, healingOf } from '../../core/checks/healed.js';
import { NoUndo } from '../../core/faults/remedy.js';
import { needsNudgeToRepair, needsNudgeToRest, worksInPasses } from '../../core/engine/activity.js';
import type { ScenarioState } from '../../core/engine/driver.js';
import { isKubernetes, isPerson } from '../../core/kube/managed-fields.js';
import type { Ref } from '../../core/kube/resources.js';
import type { Condition, KubeObject } from '../../core/kube/types.js';
import { describeCondition } from '../../core/openshift/resources.js';
import type { OnObject, OnOperator, Within } from '../subject.js';
import { type ManagedBy, noteExposures, operatorOf } from './managed-by.js';
import { waitForOperator } from './wait-for-operator.js';

export interface HealOptions extends Within, ManagedBy {
  /** It is enough that a condition of the operator turns bad, if it turns good again once the fault is undone. */
  orSaySo?: boolean;
}

/** Where the operator's managers are not known, all count but people and Kubernetes itself. */
function programsOf(object: KubeObject | undefined): string[] {
  const all = object?.metadata.managedFields?.map(({ manager = '' }) => manager) ?? [];
  return all.filter((each) => !isPerson(each) && !isKubernetes(each));
}

async function awaitClearing(on: OnOperator, ref: Ref, { type }: Condition): Promise<void> {
  const { driver, operator } = on;
  const action = driver.state.lastWriteTo(ref)?.action;
  noteExposures(driver, operator, ref, false);
  if (action?.irreversible) throw new NoUndo(action, `nothing can show that ${type} is about this fault`);
  await driver.undo(Promise.resolve([ref]), {});
  const needsNudge = (state: ScenarioState) => needsNudgeToRest(state.pulseOf(operator), driver.deadlines);
  await waitForOperator(on, `to clear ${type}`, { within: 'turnDegraded', proves: 'reaction', needsNudge }, (state) => {
    const left = state.saidSince(operator, ref).find(({ condition }) => condition.type === type);
    return { holds: !left, seen: left ? `it is ${describeCondition(left.condition)}` : 'it has cleared it' };
  });
}

/**
 * Every field that the operator manages is as it was before our write, and stays so. A value may differ only if it is
 * valid key material, the server allocates it, or it differs again when the fault is repeated. A rollout's marker may go.
 */
export async function toHeal(this: OnObject, options: HealOptions = {}): Promise<void> {
  const { driver } = this;
  const { state, deadlines } = driver;
  const { subject, only: ref } = await this.watched();
  const { operator, managers: known } = operatorOf(driver, ref, options);
  const managers = known.length > 0 ? known : programsOf(state.original(ref));
  const orSaySo = operator !== undefined && options.orSaySo === true;
  // A lab's release is small, and a pass over it takes seconds.
  const within =
    options.within ?? (operator && worksInPasses(operator) && !driver.cluster.lab ? 'clusterVersionPass' : undefined);

  const healing = (which: 'first' | 'drift' = 'drift') => {
    const repair = state.repairOf(ref);
    return repair?.[which] && healingOf(repair[which], repair.earlier, managers);
  };
  // A healthy operator is Degraded for a moment over what it is about to repair.
  const said = () =>
    orSaySo ? state.saidSince(operator, ref).find(({ lasted }) => lasted >= 2 * deadlines.stillness) : undefined;
  const doubt = () => {
    if (!healing() || state.repairOf(ref)?.isUndone) return 'The scenario has left no fault in it.';
    return healing('first') === 'healed' ? 'Our write changed nothing that the operator manages.' : undefined;
  };
  const awaitRepair = () => {
    driver.note({
      heal: { object: subject, operator: operator?.name, managers, orSaySo, within: within && driver.ms(within) },
    });
    return driver.wait({
      subject,
      expected: orSaySo ? 'to heal, or its operator to say so' : 'to heal',
      scopes: [ref],
      only: ref,
      operator,
      within: within ?? 'heal',
      overtime: `${deadlines.resync + 4 * deadlines.stillness}ms`,
      steadyFor: 'relapse',
      sinceWrite: true,
      proves: 'reaction',
      doubt,
      needsNudge: () =>
        operator !== undefined &&
        healing() === 'drifted' &&
        needsNudgeToRepair(state.pulseOf(operator), operator, deadlines),
      test() {
        const { drift, earlier = [] } = state.repairOf(ref) ?? {};
        const condition = healing() === 'drifted' ? said()?.condition : undefined;
        if (condition) return { holds: true, seen: `the operator says ${describeCondition(condition)}` };
        return {
          holds: doubt() !== undefined || healing() !== 'drifted',
          seen: drift ? describeDrift(drift, earlier, managers) : '',
        };
      },
    });
  };

  if (orSaySo) driver.expectSymptoms(operator, ['Degraded', 'unavailable']);
  await awaitRepair();
  const action = state.lastWriteTo(ref)?.action;
  if (action && healing() === 'regenerated') {
    await driver.act(() => Promise.resolve(action), {
      title: `Repeat the fault, to see whether the new values of ${subject} are generated`,
    });
    await awaitRepair();
  }
  const bad = healing() === 'drifted' ? said() : undefined;
  if (operator && bad) await awaitClearing({ driver, operator }, ref, bad.condition);
  else if (action && healing() !== 'healed')
    throw new Stop('failed', `Expected ${subject} to heal, but each repair leaves other fields changed.`);
}
