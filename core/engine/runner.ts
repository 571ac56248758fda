import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Clock } from '../base/clock.js';
import type { JudgedProblem } from '../checks/judge.js';
import { Disruptor } from '../faults/disruptor.js';
import { summarized } from '../faults/summary.js';
import type { Undone } from '../faults/undo.js';
import { awaitUndoRollouts } from '../faults/undo-rollout.js';
import { plain } from '../base/text.js';
import type { Feeds } from '../history/live/feeds.js';
import { RecordingWriter } from '../history/recording/writer.js';
import { learnCredentials } from '../history/redact.js';
import { Scrubber } from '../history/scrubber.js';
import { Stop, type Verdict } from '../base/verdict.js';
import { caching } from '../kube/caching.js';
import { Client } from '../kube/client.js';
import { pause } from '../base/pause.js';
import { formatDuration } from '../base/durations.js';
import type { Credentials } from '../kube/transport.js';
import type { ScenarioResult } from '../report/results.js';
import { TimelineBuilder } from '../report/timeline/builder.js';
import { type Assignment, type Progress, recordingOf } from './assignment.js';
import { badConditionsIn, conditionsToLeaveOut } from './bad-conditions.js';
import type { LeftOutCondition } from '../openshift/left-out-conditions.js';
import { countingRepairs, summarizeCleanup } from './cleanup.js';
import { tagsOf, type Definition } from './definition.js';
import { HiddenValues } from './hidden-values.js';
import { resolveOperator } from './resolver.js';
import type { Damage } from '../checks/ledger/damage.js';
import { decide } from '../checks/ledger/verdict.js';
import { describeFailure } from '../checks/ledger/wording.js';
import { describeRef } from '../kube/resources.js';
import { closeAccounts } from './closing.js';
import { earlyEndBy } from './ending.js';
import { type Failure, objectBeforeAndAfter, sourceAround, unresolvedFault } from './failure-details.js';
import { specFileOf } from './spec-line.js';
import { faultResults, recoveryTime } from './fault-results.js';
import { withOwnChecks } from './own-checks.js';
import { gatherEvidence } from './diagnostics.js';
import { LiveDriver } from './live-driver.js';
import { Monitor } from './monitor.js';
import { preflight } from './preflight.js';
import { CheckFailed, StepLog, type StepRunner } from './step-log.js';

/** Once the run has been told to stop, this is all the time there is for a write in flight, and again for logs. */
const HURRY = 1000;

function rehearsalWarning({ incomplete }: Assignment): string[] {
  if (incomplete === undefined) return [];
  return [
    `The rehearsal ended early, so the permissions for the later steps were not checked beforehand: ${incomplete}`,
  ];
}

/** What the runner needs of whoever owns the run. */
export interface RunnerHost {
  /** Aborts, with the reason, when the run must stop. */
  stopped: AbortSignal;
  credentials(refused: boolean): Promise<Credentials>;
  /** Resolves while we have consent and hold the Lease. */
  mayWrite(): Promise<void>;
  /** `check` is the one that has failed, if any. */
  cleanUp(verdict: Verdict, check?: string): Promise<Undone[]>;
  progress(progress: Progress): void;
  step?: StepRunner;
  /** Watches and logs that an earlier scenario has left open. */
  feeds?: Feeds;
  clock?: Clock;
}

/** A scenario's result, and what is behind its verdict. */
export interface RunOutcome {
  result: ScenarioResult;
  /** What a check has found, if that failed it. */
  problem: JudgedProblem | undefined;
  /** What ended it early. */
  error: unknown;
  hasLanded: boolean;
  /** The scenario's preflight found the cluster unfit. */
  wasRefused: boolean;
  /** Set if the operator never wrote the damaged object. It says whether that held even after a restart. */
  unrepaired?: Damage['neglect'];
  /** The bad conditions of a lab's real operators when the verdict was fixed. */
  badConditions?: LeftOutCondition[];
}

/** Runs one scenario, from preflight to cleanup, whether its steps come from a spec, a script or a sweep. */
export class Runner {
  readonly outcome: Promise<RunOutcome>;
  private readonly client: Client;
  private readonly monitor: Monitor;
  private readonly disruptor: Disruptor;
  private readonly steps: StepLog;
  private readonly driver: LiveDriver;
  private readonly hurrying = new AbortController();
  private hasWritten = false;

  constructor(
    private readonly definition: Definition,
    private readonly assignment: Assignment,
    private readonly host: RunnerHost,
  ) {
    const { server, proxy, http2, namespace, deadlines, operators, runId } = assignment;
    const { id, checks = [], readOnly = false, allow = {} } = definition;
    const scrubber = new Scrubber(assignment.salt);
    const credentials = caching(async (refused) => {
      const fresh = await host.credentials(refused);
      learnCredentials(fresh, scrubber);
      return fresh;
    });
    this.client = new Client(
      { server, proxy, http2, namespace, credentials },
      { timeout: deadlines.request, retryFor: deadlines.outage },
    );
    this.client.skew = assignment.skew;
    // The owner has used these credentials.
    this.client.wasAccepted = true;
    const hidden = new HiddenValues(scrubber);
    this.monitor = new Monitor(this.client, scrubber, deadlines, withOwnChecks(checks, hidden), {
      operators,
      clock: host.clock,
      auditLog: assignment.auditLog,
      feeds: host.feeds,
      leftOutConditions: conditionsToLeaveOut(assignment.cluster, allow),
      scenario: { id, operators: assignment.expectedOperators, readOnly, allow, isScript: definition.script && true },
    });
    const { history, stopping } = this.monitor;
    this.disruptor = new Disruptor(this.client, history, {
      run: runId,
      isLab: assignment.cluster.lab,
      mayWrite: () => host.mayWrite(),
      stopped: stopping.signal,
    });
    this.steps = new StepLog(history, host.step ?? ((_title, work) => work()), (progress) => host.progress(progress));
    this.driver = new LiveDriver(definition, assignment, this.client, this.monitor, this.disruptor, this.steps, hidden);
    history.listen((entry) => (this.hasWritten ||= 'write' in entry || 'landed' in entry || 'labFault' in entry));
    const stop = () => this.stop(host.stopped.reason);
    if (host.stopped.aborted) stop();
    host.stopped.addEventListener('abort', stop);
    this.outcome = this.execute().finally(() => host.stopped.removeEventListener('abort', stop));
  }

  /** Ends it now if it is still going, and resolves once it has cleaned up. */
  async interrupt(): Promise<void> {
    this.stop(new Stop('inconclusive', 'The run was interrupted.'));
    await this.outcome.catch(() => undefined);
  }

  private stop(reason: unknown): void {
    void this.monitor.stopping.interrupt(reason).then(() => setTimeout(() => this.hurrying.abort(), HURRY).unref());
  }

  private async execute(): Promise<RunOutcome> {
    const { monitor, definition, assignment, steps } = this;
    const { history, judge, stopping } = monitor;
    const recording = recordingOf(definition.id, assignment.round);
    const writer = new RecordingWriter(join(assignment.out, recording), monitor.header);
    const timeline = new TimelineBuilder();
    timeline.observe(monitor.header);
    const unlisten = history.listen((entry) => {
      writer.observe(entry);
      timeline.observe(entry);
    });
    this.stopAtFailure();
    if (definition.script && definition.file) this.stopScriptInDoubt();

    const ending = await monitor.unlessStopped(this.perform()).then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
    monitor.samplers.stop();
    this.noteEnd(ending);
    const { findings, warnings } = judge.finish();
    const failure = judge.failure();
    const problem = judge.problems().find(({ check, counts }) => counts && check === failure?.check);
    stopping.abort(new Stop('inconclusive', 'The scenario is over.'));
    await steps.drain();
    const { driver } = this;
    const outcome = decide(judge);
    const recoveryMs = recoveryTime(judge.ledger, driver.settling.since);
    const isInDoubt = outcome.verdict === 'failed' || outcome.verdict === 'inconclusive';
    const details = isInDoubt ? this.describeFailure(ending?.error, outcome.reason) : undefined;
    const wasRefused = monitor.phase === 'preflight' && outcome.verdict === 'blocked';

    monitor.enter('evidence');
    const names = [...judge.involved, ...assignment.expectedOperators];
    const ofInterest = judge.operators.all.filter(({ name }) => names.includes(name));
    const badConditions = badConditionsIn(history.view, assignment.cluster, ofInterest);
    const forLogs = AbortSignal.any([this.hurrying.signal, AbortSignal.timeout(assignment.deadlines.request)]);
    const isBrief = assignment.isBrief && outcome.verdict !== 'failed';
    const evidence = isBrief ? [] : await gatherEvidence(this.client, history, ofInterest, forLogs);
    const undone = await this.cleanUp(outcome.verdict);
    const repaired = undone.flatMap(({ outcome: how, ref }) => (how === 'repaired' && ref ? describeRef(ref) : []));
    if (repaired.length > 0) history.note({ repaired });
    // What the cleanup had to repair can only take a pass away.
    const { verdict, reason } = outcome.verdict === 'passed' ? decide(judge) : outcome;
    const stillRolling = await this.awaitRollouts(undone);
    monitor.close();
    unlisten();
    writer.close();
    if (isBrief) rmSync(join(assignment.out, recording), { force: true });
    this.client.close();

    const clean = (text: string) => plain(history.scrubber.scrub(text));
    const faults = faultResults(judge.ledger, clean);
    const figures = judge.availability.figures();
    const result: ScenarioResult = {
      id: definition.id,
      title: definition.title,
      bugs: definition.bugs,
      tags: tagsOf(
        definition,
        ofInterest.map(({ name }) => name),
        driver.executor.reach,
      ),
      verdict,
      reason: clean(reason),
      ...summarizeCleanup([...countingRepairs(undone, faults), ...summarized(this.disruptor.lasting), ...stillRolling]),
      // Checks that saw no disturbance have not passed anything.
      findings: ['blocked', 'not-applicable'].includes(outcome.verdict)
        ? []
        : findings.map((finding) => ({
            ...finding,
            message: clean(finding.message),
            proof: finding.proof?.map(clean),
          })),
      warnings: [...warnings, ...rehearsalWarning(assignment), ...(writer.failure ? [writer.failure] : [])].map(clean),
      steps: steps.steps,
      recoveries: this.driver.waiter.recoveries,
      faults,
      recoveryMs: verdict === 'passed' ? recoveryMs : undefined,
      ...figures,
      failure: details,
      evidence: [...driver.attached.evidence, ...evidence],
      spec: driver.attached.spec,
      script: driver.attached.script,
      outputWithheld: driver.attached.outputWithheld,
      startedAt: monitor.header.startedAt,
      durationMs: history.now(),
      ...(!isBrief && { timeline: timeline.finish(figures), recording: writer.failure ? undefined : recording }),
    };
    const unrepaired = judge.ledger.damageIn(problem?.object ?? '')?.neglect;
    return {
      result,
      problem,
      error: ending?.error,
      hasLanded: driver.hasLanded,
      wasRefused,
      unrepaired,
      badConditions,
    };
  }

  /** To be called before the cleanup changes the object. */
  private describeFailure(error: unknown, reason: string): Failure | undefined {
    const { driver, definition, monitor, steps } = this;
    const fault = unresolvedFault(monitor.judge.ledger);
    const file = definition.script ? undefined : specFileOf(definition.origin);
    const published = [definition.title, reason, ...steps.steps.flatMap(({ title, command }) => [title, command])];
    const place = driver.calls.lineOf(error) ?? fault?.line;
    const source = file ? sourceAround(file, place, published.join('\n')) : driver.attached.source;
    const object = fault && objectBeforeAndAfter(fault.object, driver.state, monitor.history.scrubber);
    return source || object ? { source, object } : undefined;
  }

  /** Completes the history, from which alone the verdict then follows. */
  private noteEnd(ending: { error: unknown } | undefined): void {
    const { driver, definition, monitor } = this;
    const errors = [...driver.softFailures, ...(ending ? [ending.error] : [])];
    if (errors.length === 0) driver.asserted.noteLapses();
    const own = definition.checks?.map(({ id }) => id) ?? [];
    const ownFindings =
      own.length > 0 ? monitor.judge.finish().findings.filter(({ check }) => own.includes(check)) : undefined;
    monitor.history.note({ ended: { stop: earlyEndBy(errors, driver, this.hasWritten), ownFindings } });
  }

  /** A script may be waiting without end for an object that nobody owes. A person at a recorded shell is left to go on. */
  private stopScriptInDoubt(): void {
    const { history, judge, stopping } = this.monitor;
    const { ledger, operators } = judge;
    history.listen((entry) => {
      if (!('tick' in entry) || ledger.pending().some(({ fault }) => fault.isOwed)) return;
      const doubtful = ledger.accounts.find(
        (account) => account.fault.kind === 'damage' && account.standing().outcome === 'open',
      );
      if (doubtful) stopping.abort(new Stop('inconclusive', describeFailure(doubtful, operators)));
    });
  }

  /** The first failure ends the scenario. One of an operator's health waits a little, as it may be about to be expected. */
  private stopAtFailure(): void {
    const { judge, history, stopping, deadlines } = this.monitor;
    const stop = () => {
      const failure = judge.failure();
      if (failure) stopping.abort(new CheckFailed(failure.message));
    };
    judge.onProblem = () => {
      const mayBeExpected = this.monitor.phase === 'disturbance' && judge.failure()?.check === 'operators-healthy';
      if (mayBeExpected) setTimeout(stop, deadlines.request).unref();
      else stop();
    };
    history.listen((entry) => 'phase' in entry && entry.phase !== 'disturbance' && stop());
  }

  private async perform(): Promise<void> {
    const { monitor, definition, assignment, driver } = this;
    const find = (name: string) => resolveOperator(driver.operators, name);
    const findDeclared = () => Promise.resolve(definition.disturbs?.map(find) ?? []);
    const declared = await driver.calls.track('scenario', findDeclared, definition.origin);
    const expected = assignment.expectedOperators.map(find);
    monitor.enter('preflight');
    await driver.look(assignment.scopes);
    for (const operator of expected) await driver.watchOperator(operator);
    if (!definition.readOnly && !assignment.skipsPreflight) await driver.expectOwn(preflight(assignment, expected));
    // A lab's downtime says nothing of OpenShift's, and a sweep would measure it in hundreds of cases.
    if (!(assignment.isBrief && assignment.cluster.lab)) await monitor.startSampling(assignment.cluster);
    if (definition.maxDowntime)
      monitor.history.note({ availabilityLimit: { seconds: driver.ms(definition.maxDowntime) / 1000 } });
    // The checks judge a list at the next tick, and what they find then must not count as new.
    monitor.history.note({ tick: 0 });
    monitor.enter('baseline');
    for (const operator of declared) await driver.involve(operator);

    const limit = driver.ms(definition.limit);
    void pause(limit, monitor.stopping.signal).then(() =>
      monitor.stopping.abort(
        new Stop('inconclusive', `The scenario reached its overall limit of ${formatDuration(limit)}.`),
      ),
    );
    await definition.perform(driver);
    await this.steps.settle();
    if (driver.softFailures.length > 0) return;
    const forgotten = driver.calls.forgotten();
    if (forgotten) throw new Stop('inconclusive', forgotten);
    const own = definition.checks?.map(({ id }) => id) ?? [];
    const uncleared = driver.operators.all.find((operator) => driver.state.expected(operator).length > 0);
    // What cannot be undone may leave the operator with good reason to stay so.
    if (uncleared && !definition.irreversible)
      throw new Stop(
        'inconclusive',
        `The scenario let the ${uncleared.name} operator turn Degraded, and did not see it recover. End it with toClearDegraded() or toGoQuiet().`,
      );
    if (driver.hasLanded) await closeAccounts(driver);
    if (own.length > 0) await driver.keep(own, 'now');
    await monitor.samplers.catchUp();
  }

  private async cleanUp(verdict: Verdict): Promise<Undone[]> {
    const { monitor } = this;
    monitor.enter('cleanup');
    const start = monitor.history.now();
    const drained = new AbortController();
    void this.disruptor.handOver().then(() => drained.abort());
    await pause(this.assignment.deadlines.request * 2, AbortSignal.any([drained.signal, this.hurrying.signal]));
    const undone = await this.host.cleanUp(verdict, monitor.judge.failure()?.check);
    for (const { note, command, outcome } of undone) {
      this.steps.add({
        kind: 'cleanup',
        title: note,
        command,
        outcome: outcome === 'failed' ? 'failed' : 'done',
        start,
        end: monitor.history.now(),
      });
    }
    return undone;
  }

  /** Returns those that were not seen to finish. */
  private async awaitRollouts(undone: Undone[]): Promise<Undone[]> {
    const { client, monitor, steps } = this;
    const start = monitor.history.now();
    const rollouts = await awaitUndoRollouts(undone, monitor.judge.operators.all, {
      client,
      within: monitor.deadlines.operandRollout,
      signal: this.hurrying.signal,
      waiting: (...progress) => steps.awaiting(...progress),
    });
    for (const { title, warning } of rollouts)
      steps.add({ kind: 'cleanup', title, outcome: warning ? 'stopped' : 'done', start, end: monitor.history.now() });
    return rollouts.flatMap(({ warning }) => (warning ? { outcome: 'left', note: warning } : []));
  }
}
