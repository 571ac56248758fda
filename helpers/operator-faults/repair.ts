import type { Reference } from './end-states.js';
import type { EndState } from '../../core/engine/object-values.js';
import { describeWrite, type FaultProxyReport } from '../../core/engine/fault-protocol.js';
import type { Scope } from '../../core/kube/resources.js';
import { FaultProxyHandle } from '../fault-proxy-handle.js';

/** One of the steps that give an operator something to repair. */
export type RepairStep = () => Promise<unknown>;

/** What undisturbed repairs have shown. It holds for any copy of their lab. */
export interface Learned extends Pick<FaultProxyReport, 'writes' | 'scopes' | 'watched' | 'acceptsStale'> {
  /** Where the operator has written, in a plain restart too. `scopes` are those whose state before is known. */
  visited: Scope[];
  repair: Reference;
  /** The end state of a plain restart after the repair. */
  restart: Reference;
}

/** The repair once more, with a fault. */
export interface Attempt {
  /** "it was killed" */
  fault: string;
  before: EndState;
  reference: Reference;
  hasMissedEvents?: boolean;
}

/** What `disrupt.learnRepair()` returns, for the verbs that repeat the repair with a fault. */
export class LearnedRepair {
  attempt: Attempt | undefined;

  constructor(
    readonly faultProxy: FaultProxyHandle,
    readonly steps: RepairStep[],
    readonly learned: Learned,
  ) {}

  /** The repair's writes, in order. They are numbered from 1. */
  get writes(): string[] {
    return this.learned.writes.map(describeWrite);
  }
}

/** The operator answers each step before the next, and may be Degraded meanwhile. */
export async function takeSteps(faultProxy: FaultProxyHandle, steps: RepairStep[]): Promise<void> {
  const { driver, operator } = faultProxy;
  driver.expectSymptoms(operator, ['Degraded', 'unavailable']);
  for (const [index, step] of steps.entries()) {
    if (index > 0) await faultProxy.rest(driver.deadlines.relapse, {});
    await step();
  }
}
