import { formatDuration } from '../base/durations.js';
import { InputError } from '../base/errors.js';
import { count } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import { isAction, type Action } from '../faults/action.js';
import type { Delivery, Disruptor } from '../faults/disruptor.js';
import { kindOf, type Fault } from '../faults/fault.js';
import type { Outcome } from '../faults/kind.js';
import { commandToRepeat } from '../faults/oc.js';
import { AccessReviews, describePermissions, toPerform } from '../faults/permissions.js';
import { Vanished, type Receipt } from '../faults/receipt.js';
import { remedyOrLack } from '../faults/remedy.js';
import type { Client } from '../kube/client.js';
import { describeRef, isAtLeast, pathOf, type Ref, type Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { resolveDuration } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Step } from '../report/results.js';
import { worksInPasses } from './activity.js';
import { asAnswer } from './answer.js';
import type { Assignment } from './assignment.js';
import type { RepeatOptions } from './driver.js';
import type { Admission, Executor, Loop, StepText } from './executor.js';
import type { HiddenValues } from './hidden-values.js';
import type { LiveState } from './live-state.js';
import type { Monitor } from './monitor.js';
import { nudgesFor } from './nudge.js';
import type { StepLog } from './step-log.js';
import { askForExec } from './undeclared.js';
import type { Waiter } from './waiter.js';

export interface ExecutorTools {
  assignment: Assignment;
  client: Client;
  monitor: Monitor;
  disruptor: Disruptor;
  state: LiveState;
  waiter: Waiter;
  steps: StepLog;
  hidden: HiddenValues;
  /** Puts an operator under the checks. */
  involve(operator: Operator): Promise<void>;
  /** Watches an object, and puts whoever a write to it disturbs under the checks. */
  involveAround(ref: Ref): Promise<void>;
}

/** Carries out faults on the cluster. */
export class LiveExecutor implements Executor {
  /** How far the faults have gone, for the result's tags. */
  readonly reach = { needsExec: false, isIrreversible: false };
  /** The step of a program's latest write, which stands for all its repeats too. */
  latest: { step: Step; command: string | undefined; times: number } | undefined;
  private readonly reviews: AccessReviews;
  /** The last write to each object, until the history shows it. */
  private readonly unseen = new Map<string, Receipt>();
  private nudges = 0;
  private nodeFaultsBegun = 0;

  constructor(private readonly tools: ExecutorTools) {
    this.reviews = new AccessReviews(tools.client, tools.monitor.stopping.signal);
  }

  async admit(fault: Fault, { purpose, asProgram }: Admission): ReturnType<Executor['admit']> {
    const { tools } = this;
    // A nudge goes to an operator that is under the checks already, and disturbs no other.
    if (purpose === 'nudge') return { needsExec: false };
    if (fault.disturbs) await tools.involve(fault.disturbs);
    if (fault.ref) await tools.involveAround(fault.ref);
    const current = fault.ref && tools.state.now.get(fault.ref);
    const needsExec = kindOf(fault).needsExec?.(fault, current) === true;
    if (needsExec && !tools.assignment.mayExec)
      throw new Stop('blocked', askForExec(`The step "${this.titleOf(fault)}"`));
    this.reach.needsExec ||= needsExec;
    if (asProgram && isAction(fault)) await this.refuseUnpermittedUndo(fault, current);
    return { needsExec };
  }

  async apply(fault: Fault, how: Delivery): Promise<Outcome> {
    const { monitor, disruptor, state } = this.tools;
    if (how.purpose === 'nudge') return monitor.unlessStopped(disruptor.perform(fault, how));
    if (kindOf(fault).isOnNode) this.beginNodeFault();
    monitor.enter('disturbance');
    const sentAt = this.now();
    const outcome = await monitor.unlessStopped(disruptor.perform(fault, how));
    const { receipt, undone } = outcome;
    this.reach.isIrreversible ||= fault.irreversible === true;
    if (receipt && isAction(fault)) {
      state.writes.note(receipt, fault);
      this.unseen.set(pathOf(receipt.ref), receipt);
    } else if (undone) {
      for (const each of undone) if (each.receipt) state.writes.note(each.receipt);
      if (undone.length > 0) await monitor.catchUp(undone.flatMap((each) => each.receipt?.ref ?? each.ref ?? []));
    } else if (!kindOf(fault).historyEntry) state.writes.noteOpaque(this.titleOf(fault), sentAt);
    return outcome;
  }

  async caughtUp(): Promise<void> {
    for (const receipt of this.unseen.values()) await this.see(receipt);
  }

  step({ irreversible: _irreversible, ...text }: StepText, work: (step: StepText) => Promise<void>): Promise<void> {
    return this.tools.steps.run({ kind: 'action', ...text }, work);
  }

  addStep(text: StepText, start: number): void {
    const { steps } = this.tools;
    const { latest } = this;
    const { command } = text;
    const title = text.irreversible ? `${text.title} (cannot be undone)` : text.title;
    const end = this.now();
    if (latest && command && latest.command === command && steps.steps.at(-1) === latest.step) {
      Object.assign(latest.step, { title: `${title}, ${++latest.times} times`, end });
      return;
    }
    const step: Step = { kind: 'action', title, command, outcome: 'done', start, end };
    this.latest = { step, command, times: 1 };
    steps.add(step);
  }

  repeat(round: () => Promise<unknown>, options: RepeatOptions, loop: Loop): Promise<void> {
    const { monitor, steps } = this.tools;
    const { times, until, departure, within = 'repeat' } = options;
    const { title = `Repeat ${until ? 'at least ' : ''}${times} times` } = options;
    const limit = resolveDuration(within, monitor.deadlines);
    const isDone = () => loop.rounds >= times && (!until || asAnswer(until()));
    return steps.run({ kind: 'action', title, departure, limit: formatDuration(limit) }, async (step) => {
      try {
        for (; !isDone() && this.now() - step.start < limit; loop.rounds++) {
          steps.awaiting(title, count(loop.rounds, 'round'), limit - (this.now() - step.start));
          await monitor.unlessStopped(round());
        }
      } finally {
        const commands = loop.firstRound.flatMap(({ command }) => command ?? []);
        step.command = commandToRepeat(commands, Math.max(1, loop.rounds), loop.every);
        step.observed = `${count(loop.rounds, 'round')}, each accepted by the server`;
        step.measured = formatDuration(this.now() - step.start);
      }
      if (!isDone()) await monitor.catchUp();
      if (!isDone())
        throw new Stop(
          'inconclusive',
          `"${title}" had not done its work after ${count(loop.rounds, 'round')} in ${step.measured}, so it proves nothing.`,
        );
    });
  }

  now(): number {
    return this.tools.monitor.history.now();
  }

  pause(ms: number): Promise<void> {
    const { history, stopping } = this.tools.monitor;
    return history.clock.pause(ms, stopping.signal);
  }

  async read<T extends KubeObject>(ref: Ref<T>): Promise<T> {
    const { monitor, client, hidden } = this.tools;
    const object = await monitor.unlessStopped(client.get(ref));
    if (!object) throw new Vanished(ref);
    hidden.learn(object);
    return object;
  }

  async namesIn(scope: Scope, selector: string | undefined): Promise<string[]> {
    const { monitor, client } = this.tools;
    const { items } = await monitor.unlessStopped(client.list(scope, { query: { labelSelector: selector } }));
    return items.map(({ metadata }) => metadata.name);
  }

  nudgesFor(operator: Operator): Action[] {
    const { state, assignment } = this.tools;
    const isLab = assignment.cluster.lab;
    // Each change of overrides cancels the pass that is running, and over a real release that takes minutes.
    if (worksInPasses(operator) && !isLab && state.pulseOf(operator).sinceNudge !== Infinity) return [];
    const actions = nudgesFor(state, operator, String(++this.nudges), isLab);
    state.noteNudge(operator);
    return actions;
  }

  /** The guard cannot see a fault that has yet to land, so this keeps a second from being armed beside it. */
  private beginNodeFault(): void {
    const resolved = this.tools.state.nodeFaults.filter((account) => account.standing().outcome === 'resolved');
    if (resolved.length < this.nodeFaultsBegun)
      throw new InputError(
        'A second node fault was refused, since the cluster has not recovered from the first. Put this between them: await expect(cluster).toRecover()',
      );
    this.nodeFaultsBegun++;
  }

  private titleOf(fault: Fault): string {
    return kindOf(fault).describe(fault, this.tools.hidden).title;
  }

  /** A program's writes are in no plan, so nobody has asked yet whether we may take them back. */
  private async refuseUnpermittedUndo(action: Action, current: KubeObject | undefined): Promise<void> {
    // Whoever may send a patch may send the one that reverts it.
    if (action.verb === 'patch') return;
    const remedy = remedyOrLack(action, current ?? { metadata: { name: action.ref.name } }, undefined);
    // The guard refuses that, unless the object is our own.
    if (typeof remedy !== 'string') return;
    const missing = describePermissions(await this.reviews.missing(toPerform(action, remedy)));
    if (missing.length > 0)
      throw new InputError(
        `To ${action.verb} ${describeRef(action.ref)} and undo that needs the permission to ${missing.join('; ')}.`,
      );
  }

  /** Until the history shows our own write, an expectation could be met by the state before it. */
  private async see(receipt: Receipt): Promise<void> {
    const { waiter, state } = this.tools;
    const { ref, uid, resourceVersion } = receipt;
    await waiter.see(() => {
      const seen = state.now.get(ref)?.metadata;
      if (resourceVersion) return isAtLeast(seen?.resourceVersion, resourceVersion) || state.sawDeletionOf(uid);
      // Until the history has shown the object, its absence says nothing of our deletion.
      return (seen?.uid === uid && seen.deletionTimestamp !== undefined) || state.sawDeletionOf(uid);
    });
    if (this.unseen.get(pathOf(ref)) === receipt) this.unseen.delete(pathOf(ref));
  }
}
