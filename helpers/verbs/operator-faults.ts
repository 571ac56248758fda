import { InputError } from '../../core/base/errors.js';
import { count } from '../../core/base/text.js';
import { describeWrite, type WriteFault, type WriteFailure } from '../../core/gateway/fault-protocol.js';
import { takeSteps, type RepairStep, FaultNotReached, LearnedRepair } from '../repair.js';
import type { OnCluster } from '../subject.js';

const FAULTS: Record<WriteFault['kind'], (write: string) => string> = {
  crash: (write) => `it is killed once ${write} is stored`,
  error: (write) => `${write} gets a 500`,
  conflict: (write) => `${write} meets a conflict`,
  'lost reply': (write) => `${write} is stored, and its reply is lost`,
};

async function disturbWrite(repair: LearnedRepair, place: number, kind: WriteFault['kind']): Promise<void> {
  const { gateway, learned } = repair;
  const { driver, operator } = gateway;
  const write = learned.writes[place - 1];
  if (!write && !driver.relay.isDryRun)
    throw new FaultNotReached(
      `The repair has ${count(learned.writes.length, 'write')}, so there is no write ${place}.`,
    );
  const identity = write?.identity ?? '';
  const earlier = learned.writes.slice(0, place - 1).filter((each) => each.identity === identity).length;
  const fault = FAULTS[kind](`write ${place}${write ? ` (${describeWrite(write)})` : ''}`);

  repair.attempt = { fault, before: await gateway.endState(learned.scopes), reference: learned.repair };
  await gateway.step(`Repeat the ${operator.name} operator's repair, but ${fault}`, {
    do: 'begin',
    fault: { kind, identity, earlier },
  });
  await takeSteps(gateway, repair.steps);
  await gateway.wait(`to reach write ${place}`, { otherwise: 'inconclusive' }, (state) => {
    const { struckAt, idleFor, writes } = gateway.report;
    const isOver = idleFor >= (gateway.whyUnsettled(state) ? driver.deadlines.heal : driver.deadlines.nudge);
    return { holds: struckAt !== undefined || isOver, seen: `it has made ${count(writes.length, 'write')}` };
  });
  if (gateway.report.struckAt !== undefined || driver.relay.isDryRun) return;
  // Otherwise it could strike in a later scenario.
  await gateway.send({ do: 'begin' });
  throw new FaultNotReached(`This time the repair did not come to the point where ${fault}.`);
}

/** Repeats the repair, and kills the operator once this write of it has been stored. It starts again at once. */
export function crashAfterWrite(this: OnCluster, repair: LearnedRepair, write: number): Promise<void> {
  return disturbWrite(repair, write, 'crash');
}

/** Repeats the repair, and has this write of it fail once. */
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

/** Holds the operator's watches during the repair's steps, or these others. They then expire, so it has to list again. */
export async function missEvents(this: OnCluster, repair: LearnedRepair, ...others: RepairStep[]): Promise<void> {
  const { gateway, learned } = repair;
  const { name } = gateway.operator;
  const fault = 'its watches expire, without the events that they had held';
  repair.attempt = {
    fault,
    before: await gateway.endState(learned.scopes),
    reference: learned.repair,
    hasMissedEvents: true,
  };
  await gateway.send({ do: 'begin' });
  await gateway.step(`Hold the watches of the ${name} operator`, { do: 'hold watches' });
  try {
    await takeSteps(gateway, others.length > 0 ? others : repair.steps);
    await gateway.step(`Let the watches of the ${name} operator expire`, { do: 'expire watches' });
  } catch (error) {
    await gateway.send({ do: 'begin' });
    throw error;
  }
}

/** Repeats the repair, and restarts the operator. Its first lists with `resourceVersion=0` show the state before the repair. */
export async function staleRead(this: OnCluster, repair: LearnedRepair): Promise<void> {
  const { gateway, learned } = repair;
  await gateway.send({ do: 'begin', marksVersion: true });
  await takeSteps(gateway, repair.steps);
  await gateway.rest(this.driver.deadlines.stillness, { mustSettle: true });
  if (!this.driver.relay.isDryRun && !(learned.acceptsStale && gateway.report.writes.length > 0))
    throw new FaultNotReached('The operator has written nothing, or asks for no list that may be stale.');
  const fault = 'it is restarted, and its first lists show the state before write 1';
  repair.attempt = { fault, before: await gateway.endState(learned.scopes), reference: learned.restart };
  await gateway.step(`Restart the ${gateway.operator.name} operator on an API server that lags`, {
    do: 'restart stale',
  });
}
