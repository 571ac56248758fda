import { formatDuration } from '../base/durations.js';
import { Stop } from '../base/verdict.js';
import type { Action } from '../disrupt/action.js';
import type { Disruptor } from '../disrupt/disruptor.js';
import { signingKeyId } from '../disrupt/token-probe.js';
import type { Symptom } from '../history/entries.js';
import type { Client } from '../kube/client.js';
import { pods, type Ref, type Scope } from '../kube/resources.js';
import { resolveDuration, type Duration } from '../openshift/deadlines.js';
import type { ClusterIdentity } from '../openshift/identify.js';
import { isFromRelease } from '../openshift/operators/find-deployment.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import { Calls } from './calls.js';
import type { Definition } from './definition.js';
import { titleOfExpectation, titleOfKeep, type Driver, type Invariant, type Wait } from './driver.js';
import type { HiddenValues } from './hidden-values.js';
import { Resolver } from './resolver.js';
import { refuseUndeclared, refuseUnknownChecks } from './undeclared.js';
import { LiveState } from './live-state.js';
import { LiveWrites } from './live-writes.js';
import type { Monitor } from './monitor.js';
import type { Assignment } from '../scenario/worker/owner.js';
import { preflight } from './preflight.js';
import { CheckFailed, type StepLog } from './step-log.js';
import { Waiter } from './waiter.js';

/** Carries out a scenario's steps on the cluster. */
export class LiveDriver implements Driver {
  readonly cluster: ClusterIdentity;
  readonly operators: OperatorIndex;
  readonly runId: string;
  readonly state: LiveState;
  readonly calls = new Calls();
  readonly waiter: Waiter;
  readonly writes: LiveWrites;
  /** Assertions met since the first write. */
  asserted = 0;
  /** The errors of soft assertions on plain values. */
  readonly softFailures: unknown[] = [];
  private readonly resolver: Resolver;

  constructor(
    private readonly definition: Definition,
    private readonly assignment: Assignment,
    private readonly client: Client,
    private readonly monitor: Monitor,
    private readonly disruptor: Disruptor,
    private readonly steps: StepLog,
    readonly hidden: HiddenValues,
  ) {
    ({ cluster: this.cluster, runId: this.runId } = assignment);
    this.operators = monitor.judge.operators;
    const state = (this.state = new LiveState(monitor.history, this.operators.all));
    const waiter = (this.waiter = new Waiter(monitor, state, steps));
    const prepare = (action: Action) => this.prepare(action);
    this.writes = new LiveWrites({ client, monitor, disruptor, state, waiter, steps, hidden, prepare });
    this.resolver = new Resolver(client);
  }

  readonly act: Driver['act'] = (make, options) => this.writes.act(make, options);
  readonly deleteAll: Driver['deleteAll'] = (scope, selector, options) =>
    this.writes.deleteAll(scope, selector, options);
  readonly undo: Driver['undo'] = (refs, options) => this.writes.undo(refs, options);
  readonly repeat: Driver['repeat'] = (round, options) => this.writes.repeat(round, options);
  readonly caughtUp: Driver['caughtUp'] = () => this.writes.caughtUp();
  readonly resolve: Driver['resolve'] = (...names) => this.resolver.resolve(...names);

  ms(duration: Duration): number {
    return resolveDuration(duration, this.monitor.deadlines);
  }

  look(scopes: Scope[]): Promise<void> {
    return this.monitor.unlessStopped(this.monitor.recorder.watch(scopes));
  }

  decline(verdict: 'not-applicable' | 'blocked', reason: string): never {
    throw new Stop(verdict, reason);
  }

  /** Watches an operator, and refuses one that we only assumed and the cluster lacks. */
  async watchOperator(operator: Operator): Promise<void> {
    await this.monitor.watchOperator(operator);
    if (operator.source === 'assumed' && operator.config && !this.state.now.get(operator.config))
      throw new Stop('not-applicable', `This cluster has no ${operator.name} operator.`);
  }

  /** From now on the scenario answers for this operator. */
  async involve(operator: Operator): Promise<void> {
    const { assignment, definition, monitor } = this;
    if (monitor.judge.involved.has(operator.name)) return;
    if (!definition.readOnly && assignment.ignoredOperators.includes(operator.name))
      throw new Stop('blocked', `The ${operator.name} operator cannot be ignored: this scenario disturbs it.`);
    await this.watchOperator(operator);
    // After a write of ours, it may be unsettled with good reason.
    const isUnchecked = !assignment.expectedOperators.includes(operator.name) && this.writes.landed === 0;
    if (isUnchecked && !definition.readOnly) await this.wait(preflight({ ...assignment, wasQuiet: true }, [operator]));
    await monitor.involve(operator);
  }

  accepts(ref: Ref, patch: object): Promise<boolean> {
    refuseUndeclared(this.definition, { verb: 'patch', ref, patch });
    return this.monitor.unlessStopped(this.disruptor.accepts(ref, patch));
  }

  signingKeyId(): Promise<string | undefined> {
    return this.monitor.unlessStopped(signingKeyId(this.client, this.monitor.stopping.signal));
  }

  async wait(wait: Wait): Promise<void> {
    if (wait.operator) await this.involve(wait.operator);
    await this.expectation(titleOfExpectation(wait), wait.scopes, (step) => this.waiter.wait(wait, step));
    // A precondition says nothing of recovery.
    if (!wait.otherwise) this.countAssertion();
  }

  async invariant(invariant: Invariant): Promise<void> {
    if (invariant.operator) await this.involve(invariant.operator);
    await this.expectation(titleOfExpectation(invariant), invariant.scopes, (step) =>
      this.waiter.invariant(invariant, step),
    );
    this.countAssertion();
  }

  async keep(checks: string[], atOnce = false): Promise<void> {
    refuseUnknownChecks(this.definition, checks);
    const { monitor, waiter } = this;
    await this.expectation(titleOfKeep(checks), [], async (step) => {
      const quiet = this.writes.landed > 0 && !atOnce ? this.ms('quiet') : 0;
      if (quiet > 0) monitor.enter('quiet');
      try {
        await waiter.keepQuiet(step.title, quiet);
      } catch (error) {
        // Here a failing check does not cut the step short: it is what the step is about.
        throw error instanceof CheckFailed ? new Stop('failed', error.message) : error;
      }
      monitor.history.note({ keep: checks });
      const failure = monitor.judge.failure();
      if (failure) throw new Stop('failed', failure.message);
      step.observed =
        quiet > 0 ? `nothing went wrong, through a quiet period of ${formatDuration(quiet)}` : 'nothing is wrong';
    });
    this.countAssertion();
  }

  expectSymptoms({ name }: Operator, symptoms: Symptom[]): void {
    this.monitor.history.note({ expects: { operator: name, symptoms } });
  }

  assertValue(assertion: () => unknown, soft: boolean): unknown {
    const fail = (error: unknown) => {
      if (!soft || !(error instanceof Error && 'matcherResult' in error)) throw error;
      this.softFailures.push(error);
    };
    try {
      const result = assertion();
      if (!(result instanceof Promise)) return this.countAssertion();
      return this.calls.track('expect', async () => {
        await this.monitor.unlessStopped(result).then(() => this.countAssertion(), fail);
        // What it waited for may be the end of a recovery, and the quiet period begins only then.
        this.waiter.stirredAt = this.monitor.history.now();
      });
    } catch (error) {
      return fail(error);
    }
  }

  private countAssertion(): void {
    if (this.writes.landed > 0 || this.definition.readOnly) this.asserted++;
  }

  private expectation(title: string, scopes: Scope[], work: Parameters<StepLog['run']>[1]): Promise<void> {
    return this.steps.run({ kind: 'wait', title }, async (step) => {
      await this.look(scopes);
      if (this.writes.landed > 0) this.monitor.enter('recovery');
      await work(step);
    });
  }

  private async prepare(action: Action): Promise<void> {
    const { ref } = action;
    refuseUndeclared(this.definition, action);
    await this.look([ref]);
    const object = this.state.now.get(ref);
    for (const operator of this.operators.disturbedBy(ref, object)) await this.involve(operator);
    // The cluster-version operator tells of its writes in its log alone.
    if (object && isFromRelease(object))
      await this.monitor.unlessStopped(
        this.monitor.recorder.watchIfAllowed([{ resource: pods, namespace: clusterVersionOperator.home }]),
      );
  }
}
