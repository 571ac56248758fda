import type { Action } from '../faults/action.js';
import type { Delivery } from '../faults/disruptor.js';
import type { Fault } from '../faults/fault.js';
import type { Outcome } from '../faults/kind.js';
import type { Ref, Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { RepeatOptions } from './driver.js';

/** What a report and a plan both say of a step. The work of a step fills in what it learns. */
export interface StepText {
  title: string;
  command?: string | undefined;
  departure?: string | undefined;
  observed?: string | undefined;
  isNudge?: boolean | undefined;
  /** No undo takes the step back. */
  irreversible?: boolean | undefined;
}

/** The faults of a `repeat`, which make one step together. */
export interface Loop {
  /** The least time between two faults, in milliseconds. */
  every: number;
  rounds: number;
  /** The faults of the first round. */
  firstRound: StepText[];
}

export interface Admission extends Delivery {
  /** No rehearsal has seen the fault, so its permissions have yet to be checked. */
  asProgram?: boolean | undefined;
  /** The fault is left out if we may not make it. */
  isOptional?: boolean | undefined;
}

/**
 * What becomes of a fault once the `Performer` has it. The live executor carries it out on the cluster. The dry one, in a
 * rehearsal, adds it to the plan.
 */
export interface Executor {
  /** Refuses a fault that lacks consent or permissions, and puts whoever it disturbs under the checks. */
  admit(fault: Fault, how: Admission): Promise<{ needsExec: boolean }>;
  /** Journals the fault, applies it, and tells the history. */
  apply(fault: Fault, how: Delivery): Promise<Outcome>;
  /** Resolves once the scenario's state shows every write so far. */
  caughtUp(): Promise<void>;

  /** Records `work` as a step. If it throws, the scenario cannot pass. */
  step(text: StepText, work: (step: StepText) => Promise<void>): Promise<void>;
  /** Records a fault that has landed. Repeats of one command make one step. */
  addStep(text: StepText, startedAt: number): void;
  /** Runs the rounds of a loop as one step. */
  repeat(round: () => Promise<unknown>, options: RepeatOptions, loop: Loop): Promise<void>;

  /** Milliseconds since the scenario began. */
  now(): number;
  pause(ms: number): Promise<void>;

  /** The object as the server has it. It throws if there is none. */
  read<T extends KubeObject>(ref: Ref<T>): Promise<T>;
  namesIn(scope: Scope, selector: string | undefined): Promise<string[]>;
  /** The writes that make an operator sync once. The first is needed, and the others are made where we may. */
  nudgesFor(operator: Operator): Action[];
}
