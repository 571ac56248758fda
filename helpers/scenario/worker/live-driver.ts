import type { Action } from '../../disrupt/action.js';
import { Vanished, type Disruptor, type Receipt } from '../../disrupt/disruptor.js';
import { commandFor, commandToDeleteAll, commandToRepeat } from '../../disrupt/oc.js';
import { count } from '../../base/text.js';
import type { Scrubber } from '../../history/scrubber.js';
import { Stop } from '../../base/verdict.js';
import type { Client } from '../../kube/client.js';
import { InputError } from '../../base/errors.js';
import { pause } from '../../base/pause.js';
import { describeScope, isAtLeast, type Ref, type Scope } from '../../kube/resources.js';
import { resolveDuration, type Duration } from '../../openshift/deadlines.js';
import { formatDuration } from '../../base/durations.js';
import type { ClusterIdentity } from '../../openshift/identify.js';
import type { Definition } from '../api/definition.js';
import { LiveState } from './live-state.js';
import type { Monitor } from './monitor.js';
import type { Assignment } from './owner.js';
import { Resolver } from '../api/resolver.js';
import { titleOfAction, titleOfExpectation, titleOfKeep } from '../api/driver.js';
import type { RepeatOptions, Driver, StepOptions, Invariant, Wait } from '../api/driver.js';
import type { StepLog } from './step-log.js';
import { refuseUndeclared, refuseUnknownChecks } from '../api/undeclared.js';
import { Waiter } from './waiter.js';

/** Inside `repeat`, writes are paced and make no steps of their own. */
interface Loop {
  every: number;
  nextAt: number;
  /** Those of the first round. */
  actions: Action[];
  rounds: number;
  receipt?: Receipt;
}

/** Carries out a scenario's steps on the cluster. */
export class LiveDriver implements Driver {
  readonly cluster: ClusterIdentity;
  readonly runId: string;
  readonly scrubber: Scrubber;
  readonly state: LiveState;
  readonly waiter: Waiter;
  landed = 0;
  /** Expectations met since the first write. */
  asserted = 0;
  private readonly resolver: Resolver;
  private loop: Loop | undefined;

  constructor(
    private readonly definition: Definition,
    assignment: Pick<Assignment, 'cluster' | 'runId'>,
    private readonly client: Client,
    private readonly monitor: Monitor,
    private readonly disruptor: Disruptor,
    private readonly steps: StepLog,
  ) {
    ({ cluster: this.cluster, runId: this.runId } = assignment);
    this.scrubber = monitor.history.scrubber;
    this.state = new LiveState(monitor.history);
    this.waiter = new Waiter(monitor, this.state, steps);
    this.resolver = new Resolver(client);
  }

  ms(duration: Duration): number {
    return resolveDuration(duration, this.monitor.deadlines);
  }

  resolve(apiVersion: string, kind: string, namespace: string | undefined): ReturnType<Driver['resolve']> {
    return this.resolver.resolve(apiVersion, kind, namespace);
  }

  look(scopes: Scope[]): Promise<void> {
    return this.monitor.unlessStopped(this.monitor.recorder.watch(scopes));
  }

  /** The rehearsal has told the checks already. */
  involve(): void {}

  decline(verdict: 'not-applicable' | 'blocked', reason: string): never {
    throw new Stop(verdict, reason);
  }

  async act(action: Action, options: StepOptions): Promise<void> {
    const { loop } = this;
    if (!loop) {
      const about = {
        kind: 'action',
        title: titleOfAction(action, options),
        command: commandFor(action, this.scrubber),
        departure: options.departure,
      } as const;
      return this.steps.run(about, async (step) => {
        const receipt = await this.write(action);
        step.observed = `the server accepted it (UID ${receipt.uid})`;
        await this.see(receipt);
      });
    }
    if (loop.rounds === 0) loop.actions.push(action);
    await pause(loop.nextAt - this.monitor.history.now(), this.monitor.stopping.signal);
    loop.nextAt = this.monitor.history.now() + loop.every;
    loop.receipt = await this.write(action);
  }

  deleteAll(
    scope: Scope,
    selector: string | undefined,
    { title, departure, irreversible }: Parameters<Driver['deleteAll']>[2],
  ): Promise<void> {
    const about = {
      kind: 'action',
      title: title ?? `Delete all ${describeScope(scope)}`,
      command: commandToDeleteAll(scope, selector),
      departure,
    } as const;
    return this.steps.run(about, async (step) => {
      const { items } = await this.monitor.unlessStopped(
        this.client.list(scope, { query: { labelSelector: selector } }),
      );
      const receipts: Receipt[] = [];
      for (const { metadata } of items) {
        try {
          receipts.push(await this.write({ verb: 'delete', ref: { ...scope, name: metadata.name }, irreversible }));
        } catch (error) {
          // One deletion may take another object with it.
          if (!(error instanceof Vanished)) throw error;
        }
      }
      if (receipts.length === 0)
        throw new Stop(
          'inconclusive',
          `There are no ${describeScope(scope)} to delete, so the disturbance could not land.`,
        );
      step.observed = `deleted ${receipts.map(({ ref }) => ref.name).join(', ')}`;
      for (const receipt of receipts) await this.see(receipt);
    });
  }

  accepts(ref: Ref, patch: object): Promise<boolean> {
    refuseUndeclared(this.definition, { verb: 'patch', ref, patch });
    return this.monitor.unlessStopped(this.disruptor.accepts(ref, patch));
  }

  repeat(
    round: () => Promise<void>,
    { times, until, title, departure, every = 'repeatInterval', within = 'repeat' }: RepeatOptions,
  ): Promise<void> {
    if (this.loop) throw new InputError('A repeat cannot hold another.');
    const { history } = this.monitor;
    const limit = this.ms(within);
    return this.steps.run(
      {
        kind: 'action',
        title: title ?? `Repeat ${until ? 'at least ' : ''}${times} times`,
        departure,
        limit: formatDuration(limit),
      },
      async (step) => {
        const loop: Loop = (this.loop = { every: this.ms(every), nextAt: 0, actions: [], rounds: 0 });
        const isDone = () => loop.rounds >= times && (until?.() ?? true);
        try {
          for (; !isDone() && history.now() - step.start < limit; loop.rounds++) {
            this.steps.awaiting(step.title, count(loop.rounds, 'round'), limit - (history.now() - step.start));
            await this.monitor.unlessStopped(round());
          }
        } finally {
          this.loop = undefined;
          step.command = commandToRepeat(
            loop.actions.map((action) => commandFor(action, this.scrubber)),
            Math.max(1, loop.rounds),
            loop.every,
          );
          step.observed = `${count(loop.rounds, 'round')}, each accepted by the server`;
          step.measured = formatDuration(history.now() - step.start);
        }
        if (!isDone()) await this.monitor.catchUp();
        if (!isDone())
          throw new Stop(
            'inconclusive',
            `"${step.title}" had not done its work after ${count(loop.rounds, 'round')} in ${step.measured}, so it proves nothing.`,
          );
        if (loop.receipt) await this.see(loop.receipt);
      },
    );
  }

  wait(wait: Wait): Promise<void> {
    return this.expectation(titleOfExpectation(wait), wait.scopes, (step) => this.waiter.wait(wait, step));
  }

  invariant(invariant: Invariant): Promise<void> {
    return this.expectation(titleOfExpectation(invariant), invariant.scopes, (step) =>
      this.waiter.invariant(invariant, step),
    );
  }

  keep(checks: string[]): Promise<void> {
    refuseUnknownChecks(this.definition, checks);
    const { monitor, waiter } = this;
    return this.expectation(titleOfKeep(checks), [], async (step) => {
      const quiet = this.landed > 0 ? this.ms('quiet') : 0;
      if (quiet > 0) monitor.enter('quiet');
      await waiter.sit(step.title, waiter.stirredAt, quiet);
      monitor.history.note({ keep: checks });
      const failure = monitor.judge.failure();
      if (failure) throw new Stop('failed', failure.message);
      step.observed =
        quiet > 0 ? `nothing went wrong, through a quiet period of ${formatDuration(quiet)}` : 'nothing is wrong';
    });
  }

  private expectation(title: string, scopes: Scope[], work: Parameters<StepLog['run']>[1]): Promise<void> {
    return this.steps.run({ kind: 'wait', title }, async (step) => {
      await this.look(scopes);
      if (this.landed > 0) this.monitor.enter('recovery');
      await work(step);
      if (this.landed > 0 || this.definition.readOnly) this.asserted++;
    });
  }

  private async write(action: Action): Promise<Receipt> {
    const { monitor } = this;
    refuseUndeclared(this.definition, action);
    await this.look([action.ref]);
    monitor.enter('disturbance');
    const sentAt = monitor.history.now();
    const receipt = await monitor.unlessStopped(this.disruptor.perform(action));
    this.landed++;
    this.waiter.stirredAt = monitor.history.now();
    this.state.noteWrite(action.ref, sentAt, this.waiter.stirredAt, action.verb === 'delete' ? receipt.uid : undefined);
    return receipt;
  }

  /** Until the history shows our own write, an expectation could be met by the state before it. */
  private see({ ref, uid, resourceVersion }: Receipt): Promise<void> {
    return this.waiter.see(() => {
      const seen = this.state.now.get(ref)?.metadata;
      return resourceVersion
        ? isAtLeast(seen?.resourceVersion, resourceVersion)
        : seen?.uid !== uid || seen.deletionTimestamp !== undefined;
    });
  }
}
