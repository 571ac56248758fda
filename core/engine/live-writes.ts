import { formatDuration } from '../base/durations.js';
import { InputError } from '../base/errors.js';
import { count } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import type { Action } from '../faults/action.js';
import { Vanished, type Delivery, type Disruptor, type Receipt } from '../faults/disruptor.js';
import type { Fault } from '../faults/fault.js';
import { commandFor, commandToDeleteAll, commandToRepeat } from '../faults/oc.js';
import type { Client } from '../kube/client.js';
import { hasStatus } from '../kube/errors.js';
import { describeRef, describeScope, isAtLeast, pathOf, type Ref, type Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { resolveDuration } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import { worksInPasses } from './activity.js';
import { asAnswer } from './answer.js';
import { titleOfAction, titleOfNudge, titleOfUndo } from './driver.js';
import type { ActionOptions, MakeAction, RepeatOptions, StepOptions } from './driver.js';
import type { HiddenValues } from './hidden-values.js';
import type { LiveState } from './live-state.js';
import type { Monitor } from './monitor.js';
import { nudgesFor } from './nudge.js';
import type { StepLog } from './step-log.js';
import type { Waiter } from './waiter.js';

/** Inside `repeat`, writes are paced and make no steps of their own. */
interface Loop {
  every: number;
  nextAt: number;
  /** Those of the first round. */
  commands: string[];
  rounds: number;
  /** Whether any write to each object has changed it. One may find the last one's work still in place. */
  changed: Map<string, boolean>;
}

export interface WriteTools {
  client: Client;
  monitor: Monitor;
  disruptor: Disruptor;
  state: LiveState;
  waiter: Waiter;
  steps: StepLog;
  hidden: HiddenValues;
  isLab: boolean;
  /** Refuses a write that the scenario has not declared, and puts whoever it disturbs under the checks. */
  prepare(fault: Fault): Promise<void>;
}

export class ChangedNothing extends Stop {
  constructor(object: string) {
    super(
      'inconclusive',
      `The write to ${object} changed nothing, so it disturbed nothing. Its values were there already, or a field's name is mistyped.`,
    );
  }
}

/** Carries out a scenario's writes, as steps. */
export class LiveWrites {
  private nudges = 0;
  private loop: Loop | undefined;
  private readonly underWay = new Set<Promise<unknown>>();
  /** The last write to each object, until the history shows it. */
  private readonly unseen = new Map<string, Receipt>();

  constructor(private readonly tools: WriteTools) {}

  async caughtUp(): Promise<void> {
    await Promise.all(this.underWay);
    for (const receipt of this.unseen.values()) await this.see(receipt);
  }

  act(make: MakeAction, options: StepOptions): Promise<void> {
    return this.begin(async () => {
      const action = await make((ref) => this.read(ref));
      await this.tools.prepare(action);
      if (this.loop) return this.actInLoop(action, this.loop);
      const about = {
        title: titleOfAction(action, options),
        command: this.commandFor(action),
        departure: options.departure,
      };
      await this.tools.steps.run({ kind: 'action', ...about }, async (step) => {
        const receipt = await this.write(action);
        if (!receipt.changed) throw new ChangedNothing(describeRef(action.ref));
        step.observed = `the server accepted it (UID ${receipt.uid})`;
        await this.see(receipt);
      });
    });
  }

  deleteAll(finding: Promise<Scope>, selector: string | undefined, options: ActionOptions): Promise<void> {
    const { monitor, client, steps } = this.tools;
    return this.begin(async () => {
      const scope = await finding;
      const { title = `Delete all ${describeScope(scope)}`, departure, irreversible } = options;
      await steps.run(
        { kind: 'action', title, command: commandToDeleteAll(scope, selector), departure },
        async (step) => {
          const { items } = await monitor.unlessStopped(client.list(scope, { query: { labelSelector: selector } }));
          const receipts: Receipt[] = [];
          for (const { metadata } of items) {
            const action = { verb: 'delete', ref: { ...scope, name: metadata.name }, irreversible } as const;
            await this.tools.prepare(action);
            try {
              receipts.push(await this.write(action, { batch: receipts }));
            } catch (error) {
              // One deletion may take another object with it.
              if (!(error instanceof Vanished)) throw error;
            }
          }
          if (!receipts.some(({ changed }) => changed))
            throw new Stop(
              'inconclusive',
              `There are no ${describeScope(scope)} to delete, so the disturbance could not land.`,
            );
          step.observed = `deleted ${receipts.map(({ ref }) => ref.name).join(', ')}`;
          for (const receipt of receipts) await this.see(receipt);
        },
      );
    });
  }

  undo(finding: Promise<Ref[]>, options: StepOptions): Promise<void> {
    const { monitor, disruptor, steps, state } = this.tools;
    return this.begin(async () => {
      const refs = await finding;
      await steps.run(
        { kind: 'action', title: titleOfUndo(refs, options), departure: options.departure },
        async (step) => {
          const untouched = refs.find((ref) => !state.lastWriteTo(ref));
          if (untouched)
            throw new Stop('inconclusive', `The scenario has done nothing to ${describeRef(untouched)} to undo.`);
          monitor.enter('disturbance');
          const undone = await monitor.unlessStopped(disruptor.undo(refs, { deadline: monitor.deadlines.recreate }));
          const failed = undone.find(({ outcome }) => outcome === 'failed');
          if (failed) throw new Stop('inconclusive', failed.note);
          step.command = undone.flatMap(({ command }) => command ?? []).join('; ') || undefined;
          step.observed = undone.map(({ note }) => note).join('; ') || 'the cluster had reconciled it already';
          for (const { receipt } of undone) if (receipt) state.writes.note(receipt);
          if (undone.length > 0)
            await monitor.catchUp([...refs, ...undone.flatMap(({ receipt }) => receipt?.ref ?? [])]);
        },
      );
    });
  }

  repeat(round: () => Promise<unknown>, options: RepeatOptions): Promise<void> {
    if (this.loop) throw new InputError('A repeat cannot hold another.');
    const { monitor, steps } = this.tools;
    const { history, deadlines } = monitor;
    const { times, until, departure, every = 'repeatInterval', within = 'repeat' } = options;
    const { title = `Repeat ${until ? 'at least ' : ''}${times} times` } = options;
    const limit = resolveDuration(within, deadlines);
    const loop: Loop = {
      every: resolveDuration(every, deadlines),
      nextAt: 0,
      commands: [],
      rounds: 0,
      changed: new Map(),
    };
    const isDone = () => loop.rounds >= times && (!until || asAnswer(until()));
    return steps.run({ kind: 'action', title, departure, limit: formatDuration(limit) }, async (step) => {
      this.loop = loop;
      try {
        for (; !isDone() && history.now() - step.start < limit; loop.rounds++) {
          steps.awaiting(title, count(loop.rounds, 'round'), limit - (history.now() - step.start));
          await monitor.unlessStopped(round());
        }
      } finally {
        this.loop = undefined;
        step.command = commandToRepeat(loop.commands, Math.max(1, loop.rounds), loop.every);
        step.observed = `${count(loop.rounds, 'round')}, each accepted by the server`;
        step.measured = formatDuration(history.now() - step.start);
      }
      if (!isDone()) await monitor.catchUp();
      if (!isDone())
        throw new Stop(
          'inconclusive',
          `"${title}" had not done its work after ${count(loop.rounds, 'round')} in ${step.measured}, so it proves nothing.`,
        );
      for (const [object, changed] of loop.changed) if (!changed) throw new ChangedNothing(object);
      await this.caughtUp();
    });
  }

  nudge(operator: Operator, times: number, { departure }: StepOptions): Promise<void> {
    const { monitor, steps } = this.tools;
    return steps.run(
      { kind: 'action', title: titleOfNudge(operator, times), departure, isNudge: true },
      async (step) => {
        for (let round = 0; round < times; round++) {
          if (round > 0) await monitor.history.clock.pause(monitor.deadlines.syncInterval, monitor.stopping.signal);
          const commands = await this.nudgeOnce(operator);
          step.command ??= commands.join('; ') || undefined;
        }
      },
    );
  }

  askLab(title: string, work: () => Promise<unknown>): Promise<void> {
    const { monitor, disruptor, steps } = this.tools;
    return steps.run({ kind: 'action', title }, async () => {
      await disruptor.mayWrite();
      monitor.enter('disturbance');
      monitor.history.note({ labFault: title });
      await monitor.unlessStopped(work());
    });
  }

  /** Returns the commands of the writes that landed. */
  async nudgeOnce(operator: Operator): Promise<string[]> {
    const { monitor, disruptor, state, isLab } = this.tools;
    // Each change of overrides cancels the pass that is running, and over a real release that takes minutes.
    if (worksInPasses(operator) && !isLab && state.pulseOf(operator).sinceNudge !== Infinity) return [];
    const actions = nudgesFor(state, operator, String(++this.nudges), isLab);
    state.noteNudge(operator);
    const send = async (action: Action, isNeeded: boolean) => {
      try {
        await monitor.unlessStopped(disruptor.perform(action, { purpose: 'nudge' }));
        return [this.commandFor(action)];
      } catch (error) {
        // A pod may be replaced at any time, the watch may not show our ConfigMap yet, and a namespace may be terminating.
        if (
          error instanceof Vanished ||
          hasStatus(error, 403, 404, 409, 422) ||
          (!isNeeded && hasStatus(error, 400, 500))
        )
          return [];
        throw error;
      }
    };
    const commands = await Promise.all(actions.map((action, index) => send(action, index === 0)));
    return commands.flat();
  }

  /** An assertion that begins meanwhile waits for this, even if the scenario does not. */
  private begin(work: () => Promise<void>): Promise<void> {
    const done = work();
    const ended: Promise<unknown> = done.catch(() => undefined).then(() => this.underWay.delete(ended));
    this.underWay.add(ended);
    return done;
  }

  private async read<T extends KubeObject>(ref: Ref<T>): Promise<T> {
    const object = await this.tools.monitor.unlessStopped(this.tools.client.get(ref));
    if (!object) throw new Vanished(ref);
    this.tools.hidden.learn(object);
    return object;
  }

  /** A patch may hold what the scenario has read. */
  commandFor(action: Action): string {
    const { hidden } = this.tools;
    return commandFor(hidden.scrubAction(action), hidden.scrubber);
  }

  private async actInLoop(action: Action, loop: Loop): Promise<void> {
    const { history, stopping } = this.tools.monitor;
    if (loop.rounds === 0) loop.commands.push(this.commandFor(action));
    await history.clock.pause(loop.nextAt - history.now(), stopping.signal);
    loop.nextAt = history.now() + loop.every;
    const { changed } = await this.write(action);
    const object = describeRef(action.ref);
    if (!loop.changed.get(object)) loop.changed.set(object, changed);
  }

  async write(action: Action, delivery?: Delivery): Promise<Receipt> {
    const { monitor, disruptor, state } = this.tools;
    monitor.enter('disturbance');
    const receipt = (await monitor.unlessStopped(disruptor.perform(action, delivery))).receipt as Receipt;
    state.writes.note(receipt, action);
    this.unseen.set(pathOf(receipt.ref), receipt);
    return receipt;
  }

  /** Until the history shows our own write, an expectation could be met by the state before it. */
  private async see(receipt: Receipt): Promise<void> {
    const { ref, uid, resourceVersion } = receipt;
    await this.tools.waiter.see(() => {
      const seen = this.tools.state.now.get(ref)?.metadata;
      if (resourceVersion) return isAtLeast(seen?.resourceVersion, resourceVersion);
      // Until the history has shown the object, its absence says nothing of our deletion.
      return (seen?.uid === uid && seen.deletionTimestamp !== undefined) || this.tools.state.sawDeletionOf(uid);
    });
    if (this.unseen.get(pathOf(ref)) === receipt) this.unseen.delete(pathOf(ref));
  }
}
