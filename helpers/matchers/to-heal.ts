import { NoUndo } from '../../core/faults/remedy.js';
import { worksInPasses } from '../../core/engine/activity.js';
import { isKubernetes, isPerson } from '../../core/kube/managed-fields.js';
import type { Ref } from '../../core/kube/resources.js';
import type { Condition, KubeObject } from '../../core/kube/types.js';
import { describeCondition } from '../../core/openshift/resources.js';
import type { OnObject, OnOperator, Within } from '../subject.js';
import { type ManagedBy, operatorOf } from './managed-by.js';
import { waitForOperator } from './wait-for-operator.js';
import { repeatIfRegenerated, waitToHeal } from '../../core/engine/healing.js';
import { noteExposures, nudgesToRest } from '../../core/engine/quiet.js';

export interface HealOptions extends Within, ManagedBy {
  /**
   * Also accepts an operator that only reports the damage. One of its conditions must turn bad, and good again once the
   * suite has undone the change.
   */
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
  const nudges = nudgesToRest(driver, operator);
  await waitForOperator(on, `to clear ${type}`, { within: 'turnDegraded', proves: 'reaction', nudges }, (state) => {
    const left = state.saidSince(operator, ref).find(({ condition }) => condition.type === type);
    return { holds: !left, seen: left ? `it is ${describeCondition(left.condition)}` : 'it has cleared it' };
  });
}

/**
 * Waits until every field that the operator manages is as it was before the scenario's write, and stays so. The
 * deadline runs from that write. By default it is `heal`, or `clusterVersionPass` for an object of the cluster-version
 * operator.
 *
 * Some values may rightly come back different: a valid new certificate and key, or what the API server allocates, such
 * as a `clusterIP`. For any other new value the fault is repeated, and a value that differs again counts as generated.
 * A timestamp that only forced a rollout need not come back.
 *
 * @example
 * const router = cluster.operator('ingress').deployment('router-default');
 * await disrupt.delete(router);
 * await expect(router).toHeal();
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

  const healing = () => state.damageIn(ref)?.healing;
  // A healthy operator is Degraded for a moment over what it is about to repair.
  const said = () =>
    orSaySo ? state.saidSince(operator, ref).find(({ lasted }) => lasted >= 2 * deadlines.stillness) : undefined;
  const doubt = () => {
    const damage = state.damageIn(ref);
    if (!damage || damage.isClosed) return 'The scenario has left no fault in it.';
    return damage.isHarmless ? 'Our write changed nothing that the operator manages.' : undefined;
  };
  const awaitRepair = () => {
    driver.note({
      heal: { object: subject, operator: operator?.name, managers, orSaySo, within: within && driver.ms(within) },
    });
    return driver.wait({
      ...waitToHeal(driver, ref, operator),
      expected: orSaySo ? 'to heal, or its operator to say so' : 'to heal',
      within: within ?? 'heal',
      steadyFor: 'relapse',
      doubt,
      test() {
        const condition = healing() === 'drifted' ? said()?.condition : undefined;
        if (condition) return { holds: true, seen: `the operator says ${describeCondition(condition)}` };
        return { holds: doubt() !== undefined || healing() !== 'drifted', seen: state.damageIn(ref)?.difference ?? '' };
      },
    });
  };

  if (orSaySo) driver.expectSymptoms(operator, ['Degraded', 'unavailable']);
  await awaitRepair();
  await repeatIfRegenerated(driver, ref, awaitRepair);
  const bad = healing() === 'drifted' ? said() : undefined;
  if (operator && bad) await awaitClearing({ driver, operator }, ref, bad.condition);
}
