import { nudgesToRest } from '../../core/engine/quiet.js';
import type { Driver, ScenarioState } from '../../core/engine/driver.js';
import { describeRef, type Ref } from '../../core/kube/resources.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { FaultProxyHandle } from '../fault-proxy-handle.js';

/**
 * Waits, for the deadline `heal` at most, until a lab's operator has read an object that the scenario has just written.
 * An operator that gets its input by name knows nothing of a change before then, however quiet it is. Returns false if
 * the lab can tell that the operator has not seen the change.
 */
export async function awaitRead(driver: Driver, operator: Operator, ref: Ref): Promise<boolean> {
  const faultProxy = await FaultProxyHandle.find(driver, operator);
  const question = { do: 'look up', ref } as const;
  const { use } = (await faultProxy?.send(question)) ?? {};
  if (!faultProxy || use?.readAgo === undefined) return true;
  const { deadlines, state: current } = driver;
  // An operator that never read the bad value has nothing to learn from the undo.
  if (current.repairOf(ref)?.isUndone && use.readAgo > current.time - current.startedAt) return true;
  const sinceWrite = (state: ScenarioState) => state.pulseOf(operator).sinceWrite;
  let hasRead = use.readAgo < sinceWrite(current);
  if (hasRead || (use.isWatched && !use.isFetched)) return true;

  let looked = faultProxy.report;
  await faultProxy.wait(
    `to read ${describeRef(ref)}`,
    { proves: 'nothing', nudges: nudgesToRest(driver, operator) },
    (state) => {
      if (looked !== faultProxy.report) hasRead ||= (faultProxy.report.use?.readAgo ?? Infinity) < sinceWrite(state);
      looked = faultProxy.report;
      // It may have got the object by name only while it was starting, and go by its watch since.
      const hasHandledEvent = use.isWatched && state.pulseOf(operator).queues === 'done';
      return {
        holds: hasRead || hasHandledEvent || sinceWrite(state) >= deadlines.heal,
        seen: hasRead ? 'it has' : 'it has not asked for it',
      };
    },
    () => faultProxy.send(question),
  );
  // The time without a write that counts as rest has to begin after the read.
  if (hasRead && driver.state.pulseOf(operator).sinceNudge > deadlines.relapse) await driver.nudge(operator, 1, {});
  return hasRead || use.isWatched;
}
