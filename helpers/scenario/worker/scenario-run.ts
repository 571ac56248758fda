import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { CHECKS } from '../../checks/all.js';
import { Disruptor } from '../../disrupt/disruptor.js';
import type { Undone } from '../../disrupt/undo.js';
import { plain } from '../../base/text.js';
import { RecordingWriter } from '../../history/recording/writer.js';
import { learnCredentials } from '../../history/redact.js';
import { Scrubber } from '../../history/scrubber.js';
import { Stop, type Finding } from '../../base/verdict.js';
import { caching } from '../../kube/caching.js';
import { Client } from '../../kube/client.js';
import { messageOf } from '../../base/errors.js';
import { ApiError, ConnectionError, hasStatus } from '../../kube/errors.js';
import { pause } from '../../base/pause.js';
import { formatDuration } from '../../base/durations.js';
import { OPERATORS } from '../../openshift/operators/known.js';
import type { ScenarioResult } from '../../report/results.js';
import { TimelineBuilder } from '../../report/timeline/builder.js';
import { summarizeCleanup } from './cleanup.js';
import { Cluster } from '../api/cluster.js';
import type { Definition } from '../api/definition.js';
import { Disrupt } from '../api/disrupt.js';
import { gatherEvidence } from './evidence.js';
import { LiveDriver } from './live-driver.js';
import { Monitor } from './monitor.js';
import type { Assignment, Owner } from './owner.js';
import { preflight } from './preflight.js';
import { StepLog, type StepRunner } from './step-log.js';

type Decision = Pick<ScenarioResult, 'verdict' | 'reason'>;

/** Once the run has been told to stop, this is all the time there is for a write in flight, and again for logs. */
const HURRY = 1000;

/** One scenario, from preflight to cleanup. */
export class ScenarioRun {
  readonly result: Promise<ScenarioResult>;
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
    private readonly owner: Owner,
    runner: StepRunner,
  ) {
    const { server, proxy, deadlines, operators, runId } = assignment;
    const { id, checks = [], readOnly = false, allow = {} } = definition;
    const scrubber = new Scrubber(assignment.salt);
    const credentials = caching(async (refused) => {
      const fresh = await owner.credentials(refused);
      learnCredentials(fresh, scrubber);
      return fresh;
    });
    this.client = new Client(
      { server, proxy, credentials },
      { timeout: deadlines.request, retryFor: deadlines.outage },
    );
    this.client.skew = assignment.skew;
    this.monitor = new Monitor(this.client, scrubber, deadlines, [...CHECKS, ...checks], {
      id,
      operators,
      readOnly,
      allow,
    });
    const { history, stopping } = this.monitor;
    this.disruptor = new Disruptor(this.client, history, runId, async () => {
      stopping.signal.throwIfAborted();
      await owner.mayWrite();
      stopping.signal.throwIfAborted();
    });
    this.steps = new StepLog(history, runner, (progress) => void owner.progress(progress).catch(() => undefined));
    this.driver = new LiveDriver(definition, assignment, this.client, this.monitor, this.disruptor, this.steps);
    history.listen((entry) => (this.hasWritten ||= 'write' in entry));
    owner.untilStopped().catch((reason: unknown) => this.stop(reason));
    this.result = this.execute();
  }

  /** Ends it now if it is still going, and resolves once it has cleaned up. */
  async interrupt(): Promise<void> {
    this.stop(new Stop('inconclusive', 'The run was interrupted.'));
    await this.result.catch(() => undefined);
  }

  private stop(reason: unknown): void {
    this.monitor.stopping.abort(reason);
    setTimeout(() => this.hurrying.abort(), HURRY).unref();
  }

  private async execute(): Promise<ScenarioResult> {
    const { monitor, definition, assignment, steps } = this;
    const { history, judge, stopping } = monitor;
    const recording = `recordings/${definition.id}.jsonl.gz`;
    const writer = new RecordingWriter(join(assignment.out, recording), monitor.header);
    const timeline = new TimelineBuilder();
    timeline.observe(monitor.header);
    const unlisten = history.listen((entry) => {
      writer.observe(entry);
      timeline.observe(entry);
    });
    judge.onProblem = () => {
      const failure = judge.failure();
      if (failure) stopping.abort(new Stop('failed', failure.message));
    };

    const ending = await monitor.unlessStopped(this.perform()).then(
      () => undefined,
      (error: unknown) => ({ error }),
    );
    const { findings, warnings } = judge.finish();
    const outcome = this.decide(ending, findings);
    const wasRefused = monitor.phase === 'preflight' && outcome.verdict === 'blocked';
    stopping.abort(new Stop('inconclusive', 'The scenario is over.'));
    await steps.drain();

    monitor.enter('evidence');
    const forLogs = AbortSignal.any([this.hurrying.signal, AbortSignal.timeout(assignment.deadlines.request)]);
    const evidence = await gatherEvidence(this.client, history, assignment.operators, forLogs);
    const undone = await this.cleanUp();
    monitor.close();
    unlisten();
    writer.close();
    this.client.close();

    const clean = (text: string) => plain(history.scrubber.scrub(text));
    const result: ScenarioResult = {
      id: definition.id,
      title: definition.title,
      bugs: definition.bugs,
      verdict: outcome.verdict,
      reason: clean(outcome.reason),
      ...summarizeCleanup(undone),
      // Checks that saw no disturbance have not passed anything.
      findings: ['blocked', 'not-applicable'].includes(outcome.verdict)
        ? []
        : findings.map((finding) => ({ ...finding, message: clean(finding.message) })),
      warnings: warnings.map(clean),
      steps: steps.steps,
      recoveries: this.driver.waiter.recoveries,
      evidence,
      startedAt: monitor.header.startedAt,
      durationMs: history.now(),
      timeline: timeline.finish(),
      recording,
    };
    await this.owner.end({ result, blocksRest: wasRefused ? result.reason : this.whyBlockRest(result) });
    return result;
  }

  private async perform(): Promise<void> {
    const { monitor, definition, assignment, driver } = this;
    const operators = OPERATORS.filter(({ name }) => assignment.operators.includes(name));
    monitor.enter('preflight');
    await driver.look(assignment.scopes);
    const absent = operators.find(({ config }) => !driver.state.now.get(config));
    if (absent) throw new Stop('not-applicable', `This cluster has no ${absent.name} operator.`);
    if (!definition.readOnly) await driver.wait(preflight(assignment, operators));
    // The checks judge a list at the next tick, and what they find then must not count as new.
    monitor.history.note({ tick: 0 });
    driver.state.takeBaseline();
    monitor.enter('baseline');

    const limit = driver.ms(definition.limit);
    void pause(limit, monitor.stopping.signal).then(() =>
      monitor.stopping.abort(
        new Stop('inconclusive', `The scenario reached its overall limit of ${formatDuration(limit)}.`),
      ),
    );
    await definition.body({ cluster: new Cluster(driver), disrupt: new Disrupt(driver) });
    await this.steps.settle();
    const own = definition.checks?.map(({ id }) => id) ?? [];
    if (!definition.readOnly && driver.landed === 0)
      throw new Stop('inconclusive', 'The scenario disturbed nothing, so it proves nothing.');
    if (driver.asserted + own.length === 0)
      throw new Stop('inconclusive', 'The scenario expected nothing of the cluster, so it proves nothing.');
    const owesQuiet = !definition.readOnly && monitor.phase !== 'quiet';
    if (owesQuiet || own.length > 0) await driver.keep(own);
  }

  /** Evidence of a failure outranks everything, and missing evidence outranks a pass. */
  private decide(ending: { error: unknown } | undefined, findings: Finding[]): Decision {
    const { judge } = this.monitor;
    const failure = judge.failure();
    if (failure) return { verdict: 'failed', reason: failure.message };
    if (ending) return this.outcomeOf(ending.error);
    const unproven = findings.find(({ check, verdict }) => judge.kept.has(check) && verdict !== 'passed');
    if (unproven)
      return { verdict: 'inconclusive', reason: `${unproven.check} could not be judged. ${unproven.message}` };
    const held = findings.filter(({ verdict }) => verdict === 'passed').length;
    const what = this.definition.readOnly
      ? 'Every expectation was met'
      : 'The disturbance landed, the cluster recovered in time';
    return { verdict: 'passed', reason: `${what}, and ${held} checks held.` };
  }

  private outcomeOf(error: unknown): Decision {
    const reason = messageOf(error);
    const unstarted = !this.hasWritten;
    if (error instanceof Stop)
      return { verdict: unstarted || error.verdict === 'failed' ? error.verdict : 'inconclusive', reason };
    // One of Playwright's own matchers, on a plain value.
    if (error instanceof Error && 'matcherResult' in error)
      return { verdict: 'failed', reason: stripVTControlCharacters(reason) };
    if (hasStatus(error, 401, 403) && this.driver.landed === 0) return { verdict: 'blocked', reason };
    const isOurs = error instanceof ApiError || error instanceof ConnectionError;
    return { verdict: 'inconclusive', reason: isOurs ? reason : `The scenario's own code threw: ${reason}` };
  }

  private async cleanUp(): Promise<Undone[]> {
    const { monitor } = this;
    monitor.enter('cleanup');
    const start = monitor.history.now();
    const drained = new AbortController();
    void this.disruptor.drain().then(() => drained.abort());
    await pause(this.assignment.deadlines.request * 2, AbortSignal.any([drained.signal, this.hurrying.signal]));
    const undone = await this.owner.cleanUp();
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

  private whyBlockRest({ id, verdict, cleanup }: ScenarioResult): string | undefined {
    if (cleanup === 'failed') return `The cleanup of ${id} failed, so nothing more is disturbed.`;
    return verdict === 'failed' && !this.definition.readOnly
      ? `The cluster did not recover in ${id}, so nothing more is disturbed.`
      : undefined;
  }
}
