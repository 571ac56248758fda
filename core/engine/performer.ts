import { InputError } from '../base/errors.js';
import { Stop } from '../base/verdict.js';
import type { Action } from '../faults/action.js';
import { kindOf, type Fault } from '../faults/fault.js';
import type { ClientWrite } from '../faults/client-write.js';
import type { Outcome, Redactor } from '../faults/kind.js';
import { commandToDeleteAll } from '../faults/oc.js';
import { Vanished } from '../faults/receipt.js';
import { hasStatus } from '../kube/errors.js';
import { describeRef, describeScope, type Ref, type Scope } from '../kube/resources.js';
import { resolveDuration, type Deadlines } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Definition } from './definition.js';
import type { ActionOptions, MakeFault, RepeatOptions, StepOptions } from './driver.js';
import type { Admission, Executor, Loop, StepText } from './executor.js';
import { refuseUndeclared } from './undeclared.js';

export class ChangedNothing extends Stop {
  constructor(object: string) {
    super(
      'inconclusive',
      `The write to ${object} changed nothing, so it disturbed nothing. Its values were there already, or a field's name is mistyped.`,
    );
  }
}

interface PacedLoop extends Loop {
  nextAt: number;
  /** The deletions of one `deleteAll` are paced as one fault. */
  batch?: object | undefined;
  /** Whether any write to each object has changed it. One may find the last one's work still in place. */
  changed: Map<string, boolean>;
}

interface Options extends StepOptions, Admission {
  /** The fault is part of a step that is running, and its text goes into this list. */
  partOf?: StepText[];
}

/** Every fault of a scenario passes through `run`, whether it comes from a spec, a script, a sweep or a nudge. */
export class Performer {
  private loop: PacedLoop | undefined;
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly definition: Definition,
    private readonly executor: Executor,
    private readonly redactor: Redactor,
    private readonly deadlines: Deadlines,
  ) {}

  /** Performs one of a scenario's own faults, as a step. A write that changes nothing ends the scenario. */
  act(make: MakeFault, { title, departure }: StepOptions): Promise<void> {
    return this.track(async () => {
      await this.run(await make((ref) => this.executor.read(ref)), { title, departure });
    });
  }

  /** Performs a fault for a program such as `oc`. An error is left to that program, and a write may change nothing. */
  relay(fault: Fault, clientWrite?: ClientWrite): Promise<Outcome> {
    return this.track(() => this.run(fault, { asProgram: true, clientWrite }));
  }

  undo(finding: Promise<Ref[]>, options: StepOptions): Promise<void> {
    return this.act(async () => ({ verb: 'undo', refs: await finding, deadline: this.deadlines.recreate }), options);
  }

  /** Refuses a fault that the scenario has not declared or may not make. It sends nothing. */
  async admit(fault: Fault, how: Admission = {}): ReturnType<Executor['admit']> {
    refuseUndeclared(this.definition, fault);
    return this.executor.admit(fault, how);
  }

  /** Resolves once the scenario's state shows every fault that was begun before this call. */
  async caughtUp(): Promise<void> {
    await Promise.all(this.underWay);
    await this.executor.caughtUp();
  }

  deleteAll(finding: Promise<Scope>, selector: string | undefined, options: ActionOptions): Promise<void> {
    return this.track(async () => {
      const scope = await finding;
      const { title = `Delete all ${describeScope(scope)}`, departure, irreversible } = options;
      const text = { title, departure, irreversible, command: commandToDeleteAll(scope, selector) };
      if (this.loop?.rounds === 0) this.loop.firstRound.push(text);
      await this.executor.step(text, async (step) => {
        const parts: StepText[] = [];
        const deleted: string[] = [];
        for (const name of await this.executor.namesIn(scope, selector)) {
          const fault = { verb: 'delete', ref: { ...scope, name }, irreversible } as const;
          try {
            const { receipt } = await this.run(fault, { partOf: parts, batch: parts });
            if (receipt?.changed !== false) deleted.push(name);
          } catch (error) {
            // One deletion may take another object with it.
            if (!(error instanceof Vanished)) throw error;
          }
        }
        if (deleted.length === 0)
          throw new Stop(
            'inconclusive',
            `There are no ${describeScope(scope)} to delete, so the disturbance could not land.`,
          );
        step.observed = `deleted ${deleted.join(', ')}`;
        await this.executor.caughtUp();
      });
    });
  }

  async repeat(round: () => Promise<unknown>, options: RepeatOptions): Promise<void> {
    if (this.loop) throw new InputError('A repeat cannot hold another.');
    const every = resolveDuration(options.every ?? 'repeatInterval', this.deadlines);
    const loop: PacedLoop = { every, nextAt: 0, rounds: 0, firstRound: [], changed: new Map() };
    this.loop = loop;
    try {
      await this.executor.repeat(round, options, loop);
    } finally {
      this.loop = undefined;
    }
    for (const [object, changed] of loop.changed) if (!changed) throw new ChangedNothing(object);
    await this.caughtUp();
  }

  /** Makes an operator sync this many times, as one step. */
  nudge(operator: Operator, times: number, { departure }: StepOptions): Promise<void> {
    const title =
      times > 1 ? `Provoke ${times} syncs of the ${operator.name} operator` : `Nudge the ${operator.name} operator`;
    return this.executor.step({ title, departure, isNudge: true }, async (step) => {
      for (let round = 0; round < times; round++) {
        if (round > 0) await this.executor.pause(this.deadlines.syncInterval);
        const landed = await this.sendNudges(operator);
        step.command ??= landed.map(({ command }) => command).join('; ') || undefined;
      }
    });
  }

  /** Makes an operator sync once, with no step. Returns the writes that landed. */
  async sendNudges(operator: Operator): Promise<StepText[]> {
    const send = async (action: Action, isOptional: boolean) => {
      const landed: StepText[] = [];
      try {
        await this.run(action, { purpose: 'nudge', isOptional, partOf: landed });
      } catch (error) {
        // A pod may be replaced at any time, the watch may not show our ConfigMap yet, and a namespace may be terminating.
        const isExpected = error instanceof Vanished || hasStatus(error, 403, 404, 409, 422);
        if (!isExpected && !(isOptional && hasStatus(error, 400, 500))) throw error;
      }
      return landed;
    };
    const sent = await Promise.all(this.executor.nudgesFor(operator).map((action, index) => send(action, index > 0)));
    return sent.flat();
  }

  /** Admits a fault, paces it, has it journalled and applied, and records it. */
  private async run(fault: Fault, options: Options): Promise<Outcome> {
    const { executor } = this;
    const { partOf, asProgram, departure } = options;
    const { needsExec } = await this.admit(fault, options);

    const loop = options.purpose === 'nudge' ? undefined : this.loop;
    if (loop) await this.pace(loop, options.batch);

    const { title, command } = kindOf(fault).describe(fault, this.redactor);
    const text = { title: options.title ?? title, command, departure, irreversible: fault.irreversible || needsExec };
    if (!partOf && !loop && !asProgram) return this.applyAsStep(fault, options, text);
    const startedAt = executor.now();
    const outcome = await executor.apply(fault, options);

    if (loop?.rounds === 0 && !partOf) loop.firstRound.push({ ...text, command: command ?? outcome.command });
    if (loop && outcome.receipt && !partOf && !asProgram) {
      const object = describeRef(outcome.receipt.ref);
      loop.changed.set(object, loop.changed.get(object) === true || outcome.receipt.changed);
    }
    if (partOf) partOf.push(text);
    else if (!loop) executor.addStep(text, startedAt);
    return outcome;
  }

  private async applyAsStep(fault: Fault, options: Options, text: StepText): Promise<Outcome> {
    let outcome: Outcome = {};
    await this.executor.step(text, async (step) => {
      outcome = await this.executor.apply(fault, options);
      const { receipt, command, observed } = outcome;
      if (receipt?.changed === false) throw new ChangedNothing(describeRef(receipt.ref));
      step.command ??= command;
      step.observed = observed ?? (receipt && `the server accepted it (UID ${receipt.uid})`);
      await this.executor.caughtUp();
    });
    return outcome;
  }

  private async pace(loop: PacedLoop, batch: object | undefined): Promise<void> {
    if (batch && batch === loop.batch) return;
    const now = this.executor.now();
    const turn = Math.max(now, loop.nextAt);
    loop.nextAt = turn + loop.every;
    loop.batch = batch;
    await this.executor.pause(turn - now);
  }

  /** An assertion that begins meanwhile waits for this work, even if the scenario does not. */
  private track<T>(work: () => Promise<T>): Promise<T> {
    const done = work();
    const ended: Promise<unknown> = done.catch(() => undefined).then(() => this.underWay.delete(ended));
    this.underWay.add(ended);
    return done;
  }
}
