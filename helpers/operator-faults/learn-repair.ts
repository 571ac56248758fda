import { hasChanged, referenceOf, type BeforeAndAfter, restartReferenceOf } from './end-states.js';
import { describeRef } from '../../core/kube/resources.js';
import { FaultProxyHandle } from '../fault-proxy-handle.js';
import { OperatorHandle } from '../places.js';
import { type RepairStep, LearnedRepair, takeSteps } from './repair.js';
import type { OnCluster } from '../subject.js';

/**
 * Takes the steps, and watches how the operator repairs what they do: which writes it makes, and in what state it ends.
 * If the repair leaves new values, it is done twice, to see which of them are generated. Then the operator is
 * restarted, to see what a restart alone changes.
 *
 * It returns the repair, which the other verbs of this section repeat with a fault. `repair.writes` describes the
 * operator's writes in order, and those verbs number them from 1.
 *
 * @example
 * const dns = cluster.operator('dns');
 * const repair = await disrupt.learnRepair(dns, () => disrupt.delete(dns.configMap('dns-default')));
 */
export async function learnRepair(
  this: OnCluster,
  operator: OperatorHandle,
  ...steps: [RepairStep, ...RepairStep[]]
): Promise<LearnedRepair> {
  const { stillness, relapse } = this.driver.deadlines;
  const faultProxy = await FaultProxyHandle.of(this.driver, operator.discovered);
  let { scopes } = await faultProxy.send({ do: 'report' });
  async function run(work: () => Promise<void>): Promise<BeforeAndAfter> {
    const before = await faultProxy.endState(scopes);
    await faultProxy.send({ do: 'begin' });
    await work();
    return [before, await faultProxy.endState(scopes)];
  }
  async function repair(): Promise<void> {
    await takeSteps(faultProxy, steps);
    await faultProxy.rest(stillness, { mustSettle: true });
  }

  let first = await run(repair);
  // It has gone to places whose state before was not known.
  if (
    faultProxy.report.scopes.length > scopes.length &&
    faultProxy.report.writes.length > 0 &&
    !faultProxy.report.wasReinstalled
  ) {
    ({ scopes } = faultProxy.report);
    first = await run(repair);
  }
  // The lab's own installation was the first of two.
  const isRepeated = !faultProxy.report.wasReinstalled && faultProxy.report.writes.length > 0 && hasChanged(first);
  const runs = isRepeated ? [first, await run(repair)] : [first];
  const { writes } = faultProxy.report;
  const restart = await run(async () => {
    await faultProxy.step(`Kill the ${operator.name} operator, to see what a restart changes`, { do: 'restart' });
    await faultProxy.rest(relapse, { expectsWrites: false });
  });
  const { watched, acceptsStale, scopes: visited } = faultProxy.report;
  const reference = referenceOf(runs, restart);
  const written = writes.map(({ ref }) => describeRef(ref));
  const learned = {
    writes,
    scopes,
    visited,
    watched,
    acceptsStale,
    repair: reference,
    restart: restartReferenceOf(reference, restart, written),
  };
  return new LearnedRepair(faultProxy, steps, learned);
}
