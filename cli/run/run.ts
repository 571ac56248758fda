import { accessSync, constants, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { hasConsent } from '../../core/faults/consent.js';
import { firstLine } from '../../core/base/text.js';
import { recordingOf } from '../../core/engine/assignment.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { Stop } from '../../core/base/verdict.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import { describeCluster, UNKNOWN_CLUSTER } from '../../core/openshift/identify.js';
import { exitCode, overall, unstarted } from '../../core/report/outcome.js';
import { OUTPUT } from '../../core/report/output.js';
import { RESULTS_FORMAT, type Results, type ScenarioResult } from '../../core/report/results.js';
import { refuseForeignFiles } from '../../core/report/own-files.js';
import { saveSteps } from '../../core/report/saved-steps.js';
import { asLeftOut } from '../../core/openshift/left-out-conditions.js';
import { clearReports, REPORT_FILES, writeReports } from '../../core/report/write.js';
import type { Definition } from '../../core/engine/definition.js';
import { admit, mayExec } from './admission.js';
import { buildsOf } from './builds.js';
import { Coordinator } from './coordinator.js';
import type { KnownScenario } from './known-scenarios.js';
import { ClusterLock } from './cluster-lock.js';
import { describeLeftOut, describeTally } from './run-progress.js';
import { createScratch } from './scratch.js';
import { openTarget, type Target, type TargetOptions } from './target.js';
import { shortest, type Terminal } from './terminal.js';
import { VERSION } from '../../core/base/version.js';

export interface RunOptions extends TargetOptions, Pick<Results, 'invocation' | 'junit' | 'job'> {
  confirm?: string | undefined;
  irreversible: boolean;
  allowExec?: boolean | undefined;
  allowNodeFaults?: boolean | undefined;
  allowManaged?: boolean | undefined;
  ignoredOperators: string[];
  knownScenarios?: KnownScenario[] | undefined;
  /** How many rounds of each scenario. */
  repeat?: number | undefined;
  keepGoing?: boolean | undefined;
  /** Playwright's own filters choose among the scenarios, and do not tell us. */
  mayRunFewer?: boolean;
  /** Absolute. */
  out: string;
  /** The names of the files in `out` that are not to be written. */
  omittedReports?: string[];
}

/** What lasts for a whole run, from the lab and the Lease to the reports. Workers reach it through a Coordinator. */
export class Run {
  readonly scratch: string;
  private readonly startedAt = new Date().toISOString();
  private readonly scrubber = new Scrubber();
  private target: Target | undefined;
  private builds: string[] | undefined;
  private lock: ClusterLock | undefined;
  private coordinator: Coordinator | undefined;

  constructor(
    private readonly options: RunOptions,
    private readonly terminal: Terminal,
    private readonly signal: AbortSignal,
  ) {
    refuseForeignFiles(options.out, REPORT_FILES);
    try {
      mkdirSync(options.out, { recursive: true });
      accessSync(options.out, constants.W_OK);
      this.scratch = createScratch(options.out);
    } catch (error) {
      throw new InputError(`Cannot write to ${options.out}: ${messageOf(error)}`);
    }
  }

  /** Reaches the cluster, or starts the lab. It does so once. */
  async reach(definitions: Definition[]): Promise<Target> {
    if (this.target) return this.target;
    const { options, terminal } = this;
    await clearReports(options.out);
    const rounds = Array.from({ length: options.repeat ?? 1 }, (_, index) => index + 1);
    refuseForeignFiles(
      options.out,
      definitions.flatMap(({ id }) => rounds.map((round) => recordingOf(id, round))),
    );
    const target = (this.target = await openTarget(options, this.scrubber, this.signal));
    terminal.log(`Cluster ${describeCluster(target.cluster)}, at the ${target.pace} pace`);
    void target.lab?.crashed.then(({ message }) => terminal.log(`The lab has crashed: ${message}`));
    this.builds = buildsOf(target.cluster, options.lab);
    return target;
  }

  /** Our hold on the cluster. It is given up when the reports are written. */
  lockOf(target: Target): ClusterLock {
    return (this.lock ??= new ClusterLock(target));
  }

  /** Decides which scenarios may start, and gets ready to answer their workers. */
  async open(definitions: Definition[]): Promise<Coordinator> {
    const { options, terminal } = this;
    const target = await this.reach(definitions);
    const lock = this.lockOf(target);
    const consent = target.lab !== undefined || hasConsent(target.cluster, options.confirm);
    const admissions = await admit(target, lock.lease, definitions, { ...options, consent });

    const { out, ignoredOperators, repeat, keepGoing, mayRunFewer } = options;
    this.coordinator = new Coordinator(
      target,
      lock,
      admissions,
      { out, ignoredOperators, repeat, keepGoing, mayRunFewer, mayExec: mayExec(options) },
      terminal,
      options.knownScenarios,
    );
    return this.coordinator;
  }

  /**
   * Undoes what is left, writes the reports and returns the exit code. Each of `expected` gets a verdict; `trouble` is
   * what kept some from getting their own.
   */
  async close(expected: Definition[], about: Pick<Results, 'leftOut' | 'shard'>, trouble?: unknown): Promise<number> {
    const { signal } = this;
    const cause: unknown = signal.aborted ? signal.reason : trouble;
    const reason = cause === undefined ? 'It never started.' : this.scrubber.scrub(messageOf(cause));
    const verdict = cause instanceof Stop ? cause.verdict : 'blocked';
    const scenarios =
      (await this.coordinator?.conclude(
        expected.map(({ id }) => id),
        reason,
      )) ?? expected.map((each) => unstarted(each, verdict, reason));
    const results = this.resultsOf(scenarios, about);
    if (!this.coordinator) Object.assign(results, { verdict, reason });
    return this.publish(results, trouble instanceof InputError && !signal.aborted ? reason : undefined);
  }

  /** Ends a run whose verdicts have not come from workers. */
  report(scenarios: ScenarioResult[], about: Pick<Results, 'leftOut' | 'shard'>): Promise<number> {
    return this.publish(this.resultsOf(scenarios, about), undefined);
  }

  /** `badCall` says what was wrong with the call, if that ended the run. */
  private async publish(results: Results, badCall: string | undefined): Promise<number> {
    const { terminal, target } = this;
    const leaving = (async () => {
      const leftOver = await this.lock?.leave({ awaitRemoval: target?.lab === undefined });
      if (leftOver) terminal.say(leftOver);
      await target?.close();
    })();
    const { out, omittedReports = [] } = this.options;
    const unwritten = await writeReports(results, {
      out,
      allureResults: [join(this.scratch, 'allure-results'), join(out, 'allure-results')],
      scratch: this.scratch,
      omitted: omittedReports,
    }).then(() => undefined, messageOf);
    const saved = await saveSteps(results, out).then(
      (paths) => paths.map((path) => `Saved: ${shortest(path)}`),
      (error: unknown) => [messageOf(error)],
    );
    await leaving;
    rmSync(this.scratch, { recursive: true, force: true });

    if (badCall !== undefined) throw new InputError(badCall);
    for (const line of describeLeftOut(results.leftOut)) terminal.say(line);
    terminal.say('');
    this.printOverallVerdict(results);
    const pages = [OUTPUT.summary, OUTPUT.allure].filter((page) => !omittedReports.includes(page));
    terminal.say(unwritten ?? `Reports: ${pages.map((page) => shortest(join(out, page))).join(', ')}`);
    for (const line of saved) terminal.say(line);
    return exitCode(results) || (unwritten ? 3 : 0);
  }

  /** A reason is printed once, so the last line only counts the scenarios that have had a line of their own. */
  private printOverallVerdict({ verdict, reason, scenarios, interrupted }: Results): void {
    // A sweep prints only the cases that went wrong.
    const hadOwnLines = this.coordinator ? scenarios.length > 0 : verdict === 'failed';
    if (!hadOwnLines) return this.terminal.verdict(verdict, '', firstLine(reason));
    if (scenarios.length === 1 && scenarios[0]?.verdict === verdict) return;
    this.terminal.verdict(verdict, '', describeTally(scenarios, interrupted));
  }

  private resultsOf(scenarios: ScenarioResult[], about: Pick<Results, 'leftOut' | 'shard'>): Results {
    const {
      foreign: _foreign,
      absentOperators: _absent,
      managed: _managed,
      settledAt: _settledAt,
      leftOutConditions = [],
      ...cluster
    } = this.target?.cluster ?? UNKNOWN_CLUSTER;
    const interrupted = this.signal.aborted;
    return {
      format: RESULTS_FORMAT,
      ...overall(scenarios, interrupted),
      cluster: { ...cluster, lab: cluster.lab || this.options.lab !== undefined, builds: this.builds },
      suiteVersion: VERSION,
      pace: this.target?.pace ?? this.options.pace ?? 'cluster',
      startedAt: this.startedAt,
      finishedAt: new Date().toISOString(),
      interrupted,
      invocation: this.options.invocation,
      junit: this.options.junit,
      job: this.options.job || undefined,
      scenarios,
      ...about,
      leftOut: [...leftOutConditions.map(asLeftOut), ...about.leftOut],
    };
  }
}
