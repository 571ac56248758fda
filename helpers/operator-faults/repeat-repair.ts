import { InputError } from '../../core/base/errors.js';
import { count } from '../../core/base/text.js';
import {
  describeWrite,
  FaultNotReached,
  type WriteFault,
  type WriteFailure,
} from '../../core/engine/fault-protocol.js';
import { takeSteps, type RepairStep, LearnedRepair } from './repair.js';
import type { OnCluster } from '../subject.js';

const FAULTS: Record<WriteFault['kind'], (write: string) => string> = {
  crash: (write) => `it is killed once ${write} is stored`,
  error: (write) => `${write} gets a 500`,
  conflict: (write) => `${write} meets a conflict`,
  'lost reply': (write) => `${write} is stored, and its reply is lost`,
};

async function disturbWrite(repair: LearnedRepair, place: number, kind: WriteFault['kind']): Promise<void> {
  const { faultProxy, learned } = repair;
  const { driver, operator } = faultProxy;
  const write = learned.writes[place - 1];
  if (!write && !driver.relay.isDryRun)
    throw new FaultNotReached(
      `The repair has ${count(learned.writes.length, 'write')}, so there is no write ${place}.`,
    );
  const identity = write?.identity ?? '';
  const earlier = learned.writes.slice(0, place - 1).filter((each) => each.identity === identity).length;
  const fault = FAULTS[kind](`write ${place}${write ? ` (${describeWrite(write)})` : ''}`);

  repair.attempt = { fault, before: await faultProxy.endState(learned.scopes), reference: learned.repair };
  await faultProxy.step(`Repeat the ${operator.name} operator's repair, but ${fault}`, {
    do: 'begin',
    fault: { kind, identity, earlier },
  });
  await takeSteps(faultProxy, repair.steps);
  await faultProxy.wait(`to reach write ${place}`, { otherwise: 'inconclusive' }, (state) => {
    const { struckAt, idleFor, writes } = faultProxy.report;
    const { heal, nudge, relapse } = driver.deadlines;
    const whenSettled = writes.length > 0 && state.pulseOf(operator).queues === 'done' ? relapse : nudge;
    const isOver = idleFor >= (faultProxy.whyUnsettled(state) ? heal : whenSettled);
    return { holds: struckAt !== undefined || isOver, seen: `it has made ${count(writes.length, 'write')}` };
  });
  if (faultProxy.report.struckAt !== undefined || driver.relay.isDryRun) return;
  // Otherwise it could strike in a later scenario.
  await faultProxy.send({ do: 'begin' });
  throw new FaultNotReached(`This time the repair did not come to the point where ${fault}.`);
}

/**
 * Repeats the repair, and kills the operator as soon as the API server has stored the write with this number. The
 * operator starts again at once.
 *
 * @example
 * const dns = cluster.operator('dns');
 * const repair = await disrupt.learnRepair(dns, () => disrupt.delete(dns.configMap('dns-default')));
 * await disrupt.crashAfterWrite(repair, 1);
 * await expect(dns).toEndLike(repair);
 */
export function crashAfterWrite(this: OnCluster, repair: LearnedRepair, write: number): Promise<void> {
  return disturbWrite(repair, write, 'crash');
}

/**
 * Repeats the repair, and makes the write with this number fail once. With `'error'` the operator gets a 500, and with
 * `'conflict'` a 409. With `'lost reply'` the write is stored, but the operator never hears so.
 *
 * @example
 * const dns = cluster.operator('dns');
 * const repair = await disrupt.learnRepair(dns, () => disrupt.delete(dns.configMap('dns-default')));
 * await disrupt.failWrite(repair, 1, 'lost reply');
 * await expect(dns).toEndLike(repair);
 */
export function failWrite(
  this: OnCluster,
  repair: LearnedRepair,
  write: number,
  how: WriteFailure = 'error',
): Promise<void> {
  if (!['error', 'conflict', 'lost reply'].includes(how))
    throw new InputError(`A write can fail with 'error', 'conflict' or 'lost reply'.`);
  return disturbWrite(repair, write, how);
}

/**
 * Holds back the operator's watches while the repair's steps are taken, or the `others` if any are given. The watches
 * then expire, so the operator never gets those events and has to list again.
 *
 * @example
 * const dns = cluster.operator('dns');
 * const repair = await disrupt.learnRepair(dns, () => disrupt.delete(dns.configMap('dns-default')));
 * await disrupt.missEvents(repair);
 * await expect(dns).toEndLike(repair);
 */
export async function missEvents(this: OnCluster, repair: LearnedRepair, ...others: RepairStep[]): Promise<void> {
  const { faultProxy, learned } = repair;
  const { name } = faultProxy.operator;
  const fault = 'its watches expire, without the events that they had held';
  repair.attempt = {
    fault,
    before: await faultProxy.endState(learned.scopes),
    reference: learned.repair,
    hasMissedEvents: true,
  };
  await faultProxy.send({ do: 'begin' });
  await faultProxy.step(`Hold the watches of the ${name} operator`, { do: 'hold watches' });
  try {
    await takeSteps(faultProxy, others.length > 0 ? others : repair.steps);
    await faultProxy.step(`Let the watches of the ${name} operator expire`, { do: 'expire watches' });
  } catch (error) {
    await faultProxy.send({ do: 'begin' });
    throw error;
  }
}

/**
 * Repeats the repair, and then restarts the operator against an API server that lags. Its first lists with
 * `resourceVersion=0` show the state from before the repair.
 *
 * @example
 * const dns = cluster.operator('dns');
 * const repair = await disrupt.learnRepair(dns, () => disrupt.delete(dns.configMap('dns-default')));
 * await disrupt.staleRead(repair);
 * await expect(dns).toEndLike(repair);
 */
export async function staleRead(this: OnCluster, repair: LearnedRepair): Promise<void> {
  const { faultProxy, learned } = repair;
  await faultProxy.send({ do: 'begin', marksVersion: true });
  await takeSteps(faultProxy, repair.steps);
  await faultProxy.rest(this.driver.deadlines.stillness, { mustSettle: true });
  if (!this.driver.relay.isDryRun && !(learned.acceptsStale && faultProxy.report.writes.length > 0))
    throw new FaultNotReached('The operator has written nothing, or asks for no list that may be stale.');
  const fault = 'it is restarted, and its first lists show the state before write 1';
  repair.attempt = { fault, before: await faultProxy.endState(learned.scopes), reference: learned.restart };
  await faultProxy.step(`Restart the ${faultProxy.operator.name} operator on an API server that lags`, {
    do: 'restart stale',
  });
}
