import { AsyncLocalStorage } from 'node:async_hooks';
import { formatDuration } from '../base/durations.js';
import { InputError } from '../base/errors.js';
import { Stop } from '../base/verdict.js';
import type { Disruptor } from '../faults/disruptor.js';
import { signingKeyId } from '../faults/token-probe.js';
import type { Assertion, Symptom } from '../history/entries.js';
import type { Client } from '../kube/client.js';
import { nodes, pods, type Ref, type Scope } from '../kube/resources.js';
import { type Deadlines, type Duration, resolveDuration } from '../openshift/deadlines.js';
import { type ClusterIdentity, whyAbsent } from '../openshift/identify.js';
import { isFromRelease } from '../openshift/operators/find-deployment.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import type { ScenarioResult, Step } from '../report/results.js';
import { worksInPasses } from './activity.js';
import { endDeadlineEarly } from './early-deadline.js';
import { faultProxySocketOf } from './fault-protocol.js';
import { followQueues } from './follow-queues.js';
import { AssertionLog } from './assertion-log.js';
import type { Assignment } from './assignment.js';
import { Calls } from './calls.js';
import type { Definition } from './definition.js';
import {
  type Driver,
  type Invariant,
  type KeepWhen,
  type ScenarioState,
  type StepOptions,
  titleOfExpectation,
  titleOfKeep,
  type Wait,
} from './driver.js';
import { HELD, nothing, type Proof, proofOfWait } from './evidence.js';
import type { Failure } from './failure-details.js';
import type { HiddenValues } from './hidden-values.js';
import { relayTo } from './relay-to.js';
import type { Relay } from './relay.js';
import { Resolver } from './resolver.js';
import { specLineOf } from './spec-line.js';
import { refuseUndeclared, refuseUnknownChecks } from './undeclared.js';
import { LiveState } from './live-state.js';
import { LiveExecutor } from './live-executor.js';
import { Performer } from './performer.js';
import { POLL, type Monitor } from './monitor.js';
import type { Account } from '../checks/ledger/account.js';
import { Damage } from '../checks/ledger/damage.js';
import { preflight } from './preflight.js';
import { CheckFailed, type StepLog } from './step-log.js';
import { Waiter } from './waiter.js';
import { Settling } from './settling.js';

const identityOf = ({ subject, expected }: Wait | Invariant) => `${subject} ${expected}`;

/** Carries out a scenario's steps on the cluster. */
export class LiveDriver implements Driver {
  readonly cluster: ClusterIdentity;
  readonly operators: OperatorIndex;
  readonly runId: string;
  readonly deadlines: Deadlines;
  readonly calls = new Calls();
  readonly waiter: Waiter;
  readonly executor: LiveExecutor;
  readonly asserted: AssertionLog;
  readonly relay: Relay;
  /** What the source of the steps adds to the result. */
  readonly attached: Pick<ScenarioResult, 'evidence' | 'spec' | 'script' | 'outputWithheld'> & Pick<Failure, 'source'> =
    { evidence: [] };
  /** The errors of soft assertions on plain values. */
  readonly softFailures: unknown[] = [];
  readonly settling: Settling;
  /** When the checks were last held through a quiet period, and whether that was by `toGoQuiet()`. */
  quietEndedAt = 0;
  hasGoneQuiet = false;
  private readonly performer: Performer;
  private readonly resolver: Resolver;
  private readonly live: LiveState;
  /** Holds another state while a poll is asked whether it would have held then. */
  private readonly stateOverride = new AsyncLocalStorage<ScenarioState>();

  constructor(
    readonly definition: Definition,
    private readonly assignment: Assignment,
    private readonly client: Client,
    readonly monitor: Monitor,
    private readonly disruptor: Disruptor,
    readonly steps: StepLog,
    readonly hidden: HiddenValues,
  ) {
    ({ cluster: this.cluster, runId: this.runId, deadlines: this.deadlines } = assignment);
    this.operators = monitor.judge.operators;
    const state = (this.live = new LiveState(monitor.history, monitor.judge));
    state.writes.currentLine = () => this.calls.currentLine();
    this.settling = new Settling(monitor.history, monitor.judge.ledger);
    const waiter = (this.waiter = new Waiter(monitor, state, steps, (operator) => this.nudgeInWait(operator)));
    this.asserted = new AssertionLog(monitor.history, state, hidden);
    // A node that stops being Ready is one of the symptoms by which an opaque fault shows.
    monitor.history.listen((entry) => {
      if ('landed' in entry && entry.landed.kind === 'opaque') this.watchNodes();
    });
    this.executor = new LiveExecutor({
      assignment,
      client,
      monitor,
      disruptor,
      state,
      waiter,
      steps,
      hidden,
      involve: (operator) => this.involve(operator),
      involveAround: (ref) => this.involveAround(ref),
    });
    this.performer = new Performer(definition, this.executor, hidden, this.deadlines);
    this.relay = relayTo(this.performer, definition, { client, stopped: monitor.stopping.signal, isDryRun: false });
    this.resolver = new Resolver(client);
  }

  readonly act: Driver['act'] = (make, options) => this.performer.act(make, options);
  readonly deleteAll: Driver['deleteAll'] = (scope, selector, options) =>
    this.performer.deleteAll(scope, selector, options);
  readonly undo: Driver['undo'] = (refs, options) => this.performer.undo(refs, options);
  readonly repeat: Driver['repeat'] = (round, options) => this.performer.repeat(round, options);
  readonly caughtUp: Driver['caughtUp'] = () => this.performer.caughtUp();
  readonly resolve: Driver['resolve'] = (...names) => this.resolver.resolve(...names);

  readonly note: Driver['note'] = (entry) => this.monitor.history.note(entry);

  get state(): ScenarioState {
    return this.stateOverride.getStore() ?? this.live;
  }

  /** Whether a fault or a nudge has reached the cluster. */
  get hasLanded(): boolean {
    return this.hasFault || this.monitor.judge.ledger.hasNudged;
  }

  get hasFault(): boolean {
    return this.monitor.judge.ledger.accounts.length > 0;
  }

  async nudge(operator: Operator, times: number, options: StepOptions): Promise<void> {
    if (this.definition.readOnly)
      throw new InputError(`It is declared readOnly, but would nudge the ${operator.name} operator.`);
    await this.involve(operator);
    await this.performer.nudge(operator, times, options);
  }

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
    const absence = whyAbsent(this.cluster, operator.name);
    if (absence) throw new Stop('not-applicable', absence);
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
    const isUnchecked = !assignment.expectedOperators.includes(operator.name) && !this.hasLanded;
    if (isUnchecked && !definition.readOnly) {
      const health = preflight({ ...assignment, wasQuiet: true }, [operator]);
      // The scenario has begun with such a step, so there is a second one only if there is something to wait for.
      if (!health.test(this.live).holds) await this.expectOwn({ ...health, subject: `the ${operator.name} operator` });
    }
    await monitor.involve(operator);
    if (this.cluster.lab && !definition.readOnly) await this.followInLab(operator);
  }

  accepts(ref: Ref, patch: object): Promise<boolean> {
    refuseUndeclared(this.definition, { verb: 'patch', ref, patch });
    return this.monitor.unlessStopped(this.disruptor.accepts(ref, patch));
  }

  signingKeyId(): Promise<string | undefined> {
    return this.monitor.unlessStopped(signingKeyId(this.client, this.monitor.stopping.signal));
  }

  async wait(wait: Wait): Promise<void> {
    const line = this.calls.currentLine();
    const about = this.asserted.disturbedIn(wait);
    // The author's deadline for an object takes the place of the ledger's, where it is longer.
    // The default deadline counts from the fault, or a wait that begins late would excuse a late repair.
    const sinceWrite = wait.sinceWrite === true || wait.within === 'recreate';
    if (!wait.proves && this.hasFault && about.length > 0)
      this.note({ awaits: { about, within: this.ms(wait.within), sinceWrite } });
    await this.expectOwn(wait, wait.otherwise ? undefined : identityOf(wait));
    // A precondition says nothing of recovery.
    if (!wait.otherwise && this.isUnderWay()) this.asserted.addWait(wait, line);
  }

  /** As `wait`, but it is the suite's own and no assertion of the author's, so it resolves nothing. */
  async expectOwn(wait: Wait, assertion?: string): Promise<void> {
    if (wait.operator) await this.involve(wait.operator);
    await this.expectation({ title: titleOfExpectation(wait), assertion }, wait.scopes, (step) =>
      this.waiter.wait(wait, step),
    );
  }

  async invariant(invariant: Invariant): Promise<void> {
    const line = this.calls.currentLine();
    if (invariant.operator) await this.involve(invariant.operator);
    const about = { title: titleOfExpectation(invariant), assertion: identityOf(invariant) };
    await this.expectation(about, invariant.scopes, (step) => this.waiter.invariant(invariant, step));
    if (this.isUnderWay()) this.asserted.addWindow(invariant, line);
  }

  /** Records an assertion of a script's own, such as `oc wait`, that has held. */
  noteAssertion(assertion: Assertion): void {
    this.asserted.add(assertion);
    if (assertion.proof.shows === 'reaction') this.waiter.noteActivity(this.monitor.history.now());
  }

  /** Opens an account for a command that goes past the API server, such as `ssh`. */
  noteOpaque(title: string, sentAt?: number): void {
    this.live.writes.noteOpaque(title, sentAt);
  }

  /** Resolves once no fault so far has time left: each is resolved, overdue, or owed by nobody. */
  async untilAccounted(): Promise<void> {
    const { judge, history, stopping } = this.monitor;
    await this.caughtUp();
    const isAwaited = (account: Account) => !(account instanceof Damage) || account.healing === 'drifted';
    while (!stopping.signal.aborted && judge.ledger.pending().some(isAwaited))
      await history.clock.pause(POLL, stopping.signal);
  }

  async keep(checks: string[], when: KeepWhen = 'after quiet'): Promise<void> {
    const line = this.calls.currentLine();
    refuseUnknownChecks(this.definition, checks);
    await this.holdChecks(checks, when);
    const isOwn = this.definition.checks?.some(({ id }) => checks.includes(id));
    const proof =
      isOwn || this.monitor.judge.involved.size > 0
        ? HELD
        : nothing('the scenario involves no operator for a check to hold of');
    if (this.isUnderWay()) this.asserted.add({ title: titleOfKeep(checks), line, proof });
  }

  /** As `keep`, but it is no assertion of the scenario's. */
  async holdChecks(checks: string[], when: KeepWhen = 'after quiet'): Promise<void> {
    const { monitor, waiter } = this;
    await this.expectation({ title: titleOfKeep(checks) }, [], async (step) => {
      const quiet = this.hasLanded && when === 'after quiet' ? this.ms('quiet') : 0;
      const isQuietPeriod = this.hasLanded && when !== 'now';
      if (isQuietPeriod) monitor.enter('quiet');
      try {
        await waiter.keepQuiet(step.title, quiet);
      } catch (error) {
        // Here a failing check does not cut the step short: it is what the step is about.
        throw error instanceof CheckFailed ? new Stop('failed', error.message) : error;
      }
      monitor.history.note({ keep: checks });
      if (isQuietPeriod) [this.quietEndedAt, this.hasGoneQuiet] = [monitor.history.now(), when === 'is quiet'];
      const failure = monitor.judge.failure();
      if (failure) throw new Stop('failed', failure.message);
      step.observed =
        quiet > 0 ? `nothing went wrong, through a quiet period of ${formatDuration(quiet)}` : 'nothing is wrong';
    });
  }

  expectSymptoms({ name }: Operator, symptoms: Symptom[]): void {
    this.monitor.history.note({ expects: { operator: name, symptoms } });
  }

  assertValue(assertion: () => unknown, soft: boolean, tryOnce?: () => Promise<boolean>): unknown {
    const line = specLineOf(new Error());
    const count = (proof: Proof) => {
      if (this.isUnderWay()) this.asserted.add({ title: 'expect() on a value', line, proof });
    };
    const oneLook = nothing(
      'one look at a value does not show who made it so. Use expect.poll(), or an assertion on the object',
    );
    const fail = (error: unknown) => {
      if (!soft || !(error instanceof Error && 'matcherResult' in error)) throw error;
      this.softFailures.push(error);
    };
    if (tryOnce)
      return this.calls.track('expect', async () => {
        await this.caughtUp();
        const wasTrue = await this.monitor.unlessStopped(
          this.stateOverride.run(this.asserted.stateAfterLastWrite(), tryOnce),
        );
        const proof = proofOfWait([{ holds: wasTrue, isOurs: true }]);
        await this.monitor.unlessStopped(Promise.resolve(assertion())).then(() => count(proof), fail);
        // What it waited for may be the end of a recovery, and the quiet period begins only then.
        this.waiter.noteActivity(this.monitor.history.now());
      });
    try {
      const result = assertion();
      if (!(result instanceof Promise)) return count(oneLook);
      return this.calls.track('expect', () => this.monitor.unlessStopped(result).then(() => count(oneLook), fail));
    } catch (error) {
      return fail(error);
    }
  }

  /** What is asserted before the first write is a precondition. */
  private isUnderWay(): boolean {
    return this.hasLanded || this.definition.readOnly === true;
  }

  /** The first nudge after a write is a step, as a repair may owe itself to that. The later ones would be noise. */
  private async nudgeInWait(operator: Operator): Promise<void> {
    if (this.definition.readOnly) return;
    if (this.live.pulseOf(operator).sinceNudge === Infinity) await this.performer.nudge(operator, 1, {});
    else await this.performer.sendNudges(operator);
  }

  /** A lab can see when an operator that runs with `--real` has finished its work. */
  private async followInLab(operator: Operator): Promise<void> {
    const { stopping } = this.monitor;
    const isReal = this.cluster.realOperators?.includes(operator.name) && !worksInPasses(operator);
    const socket = isReal ? await faultProxySocketOf(this.client, operator.name) : undefined;
    if (!socket) return;
    void followQueues(socket, operator.name, this.live.activity, stopping.signal);
    if (this.assignment.endsDeadlineEarly)
      endDeadlineEarly(this, socket, operator).catch((error: unknown) => stopping.abort(error));
  }

  private watchNodes(): void {
    this.monitor.recorder.watchIfAllowed([{ resource: nodes }]).catch(() => undefined);
  }

  private expectation(
    about: Pick<Step, 'title' | 'assertion'>,
    scopes: Scope[],
    work: Parameters<StepLog['run']>[1],
  ): Promise<void> {
    return this.steps.run({ kind: 'wait', ...about }, async (step) => {
      this.hasGoneQuiet = false;
      await this.look(scopes);
      if (this.hasLanded) this.monitor.enter('recovery');
      await work(step);
    });
  }

  /** Watches an object, and puts whoever a write to it disturbs under the checks. */
  private async involveAround(ref: Ref): Promise<void> {
    await this.look([ref]);
    const object = this.state.now.get(ref);
    const { disturbs = [] } = this.definition;
    for (const operator of this.operators.disturbedBy(ref, object)) {
      // An input of a declared operator may lie in the namespace of one that this cluster lacks.
      const isBystander = object !== undefined && disturbs.length > 0 && !disturbs.includes(operator.name);
      await this.involve(operator).catch((error: unknown) => {
        if (!(isBystander && error instanceof Stop && error.verdict === 'not-applicable')) throw error;
      });
    }
    // The cluster-version operator tells of its writes in its log alone.
    if (object && isFromRelease(object))
      await this.monitor.unlessStopped(
        this.monitor.recorder.watchIfAllowed([{ resource: pods, namespace: clusterVersionOperator.home }]),
      );
  }
}
