import { Stop } from '../base/verdict.js';
import type { Damage } from '../checks/ledger/damage.js';
import type { Ref } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { unfinishedWorkload } from '../openshift/settled.js';
import { isAtRest } from './activity.js';
import { callFaultProxy } from './fault-protocol.js';
import type { Driver } from './driver.js';
import { type Monitor, POLL } from './monitor.js';
import type { StepLog } from './step-log.js';

type RunningDriver = Driver & { monitor: Monitor; steps: StepLog };

/** The restart has changed things, so only a case with its whole deadline can tell whether a periodic sync would have. */
export class NeedsWholeDeadline extends Stop {
  constructor(object: string) {
    super('inconclusive', `The operator dealt with ${object} only after a restart.`);
  }
}

/** Whether the operator has been woken, has finished its work, and has neither repaired nor reported the damage. */
function isIgnored({ state, deadlines }: RunningDriver, operator: Operator, damage: Damage): boolean {
  const pulse = state.pulseOf(operator);
  const isDone = pulse.queues === 'done' && isAtRest(pulse, deadlines) && !unfinishedWorkload(state.now, operator);
  return isDone && damage.healing === 'drifted' && damage.neglect === 'untouched' && damage.reports().length === 0;
}

async function tryRestart(driver: RunningDriver, socket: string, operator: Operator, damage: Damage): Promise<void> {
  const { history, stopping } = driver.monitor;
  const { object } = damage.fault;
  const { difference } = damage;
  const hasReacted = () => damage.difference !== difference || damage.reports().length > 0;
  // This has to come before the wait for the repair sees one, or a repair that needed the restart would pass.
  history.listen(() => hasReacted() && stopping.abort(new NeedsWholeDeadline(object)));
  const title = `Restart the ${operator.name} operator, to see whether any sync repairs ${object}`;
  await driver.steps.run({ kind: 'action', title }, async () => {
    await callFaultProxy(socket, operator.name, { do: 'restart' }, stopping.signal);
    const { queues } = await callFaultProxy(socket, operator.name, { do: 'await queues' }, stopping.signal);
    if (queues !== 'done') throw new NeedsWholeDeadline(object);
  });
  history.note({ ignored: object });
}

/**
 * Ends the deadline of damage that a lab's operator is never going to repair. Most of the deadline `heal` is there for a
 * periodic sync, and no such sync does more than the first one after a start. So once the operator is done with its work,
 * the lab restarts it. If that changes nothing either, the damage is overdue at once. A timer outside the operator's
 * workqueues could still repair it, which the sweep rules out for all such cases together.
 */
export async function endDeadlineEarly(driver: RunningDriver, socket: string, operator: Operator): Promise<void> {
  const { history, stopping } = driver.monitor;
  const isAwaited = (ref: Ref) => {
    const damage = driver.state.damageIn(ref);
    // Nobody can make an object anew while it is terminating.
    if (driver.state.now.get(ref)?.metadata.deletionTimestamp) return false;
    return (
      damage?.claim !== undefined && damage.standing().outcome === 'pending' && isIgnored(driver, operator, damage)
    );
  };
  for (; !stopping.signal.aborted; await history.clock.pause(POLL, stopping.signal)) {
    const ref = driver.state.disturbed().find(isAwaited);
    if (!ref) continue;
    const { use } = await callFaultProxy(socket, operator.name, { do: 'look up', ref }, stopping.signal);
    const damage = driver.state.damageIn(ref);
    // Whoever else has made the object may repair it too, and the restart would not reach them.
    if (use?.isMadeByIt && damage && isAwaited(ref)) await tryRestart(driver, socket, operator, damage);
    return;
  }
}
