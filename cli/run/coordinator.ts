import type { Undone } from '../../core/faults/undo.js';
import { Stop } from '../../core/base/verdict.js';
import { messageOf } from '../../core/base/errors.js';
import { describeDowntime } from '../../core/openshift/downtime.js';
import type { Assignment, Progress } from '../../core/engine/assignment.js';
import type { Credentials } from '../../core/kube/transport.js';
import { firstLine } from '../../core/base/text.js';
import { tagsOf } from '../../core/engine/definition.js';
import { resolveDuration } from '../../core/openshift/deadlines.js';
import { describeProgress } from './run-progress.js';
import { describeRate, ofRounds } from './rounds.js';
import { unstarted } from '../../core/report/outcome.js';
import type { ScenarioResult } from '../../core/report/results.js';
import { summarizeCleanup } from '../../core/engine/cleanup.js';
import type { Declined, Owner } from '../../helpers/worker/owner.js';
import { type Admission } from './admission.js';
import type { ClusterLock } from './cluster-lock.js';
import { knownFailureOf, markKnown, type KnownScenario } from './known-scenarios.js';
import { aborted } from './signals.js';
import { aboutCluster, type Target } from './target.js';
import type { Terminal } from './terminal.js';

/** Answers the workers, and remembers what one scenario means for the next. */
export class Coordinator implements Owner {
  readonly results = new Map<string, ScenarioResult>();
  private readonly stopped: AbortSignal;
  /** Under `--repeat`, the results so far of the scenario that is being repeated. */
  private readonly rounds = new Map<string, ScenarioResult[]>();
  private readonly beganAt = new Map<string, number>();
  private lastReason: string | undefined;
  private current: Admission | undefined;
  private blocksRest: string | undefined;
  private blocksAfterRounds: string | undefined;
  private wasQuiet = false;

  private onIdle = () => {};

  constructor(
    private readonly target: Target,
    private readonly lock: ClusterLock,
    private readonly admissions: Admission[],
    private readonly settings: Pick<Assignment, 'out' | 'ignoredOperators' | 'keepGoing' | 'mayExec'> & {
      repeat?: number | undefined;
      mayRunFewer?: boolean | undefined;
    },
    private readonly terminal: Terminal,
    private readonly knownScenarios: KnownScenario[] = [],
  ) {
    this.stopped = lock.stopped;
  }

  async begin(id: string): Promise<Assignment | Declined> {
    await this.abandonCurrent('Its worker process ended without a verdict.');
    const admission = this.admissions.find(({ definition }) => definition.id === id);
    if (!admission) return { declined: null };
    if (this.results.has(id) || this.refusalOf(admission) || !admission.plan) {
      const { verdict, reason } = this.results.get(id) ?? this.decline(admission, 'It has no plan.');
      return { declined: { verdict, reason } };
    }
    this.current = admission;
    const { repeat = 1, mayRunFewer: _mayRunFewer, ...settings } = this.settings;
    const done = this.rounds.get(id) ?? [];
    if (done.length === 0) this.beganAt.set(id, Date.now());
    const what = repeat > 1 ? `round ${done.length + 1} of ${repeat}` : admission.definition.title;
    const ofRun = this.describeRun();
    this.terminal.beginScenario(`${id}  begins  ${ofRun && `[${ofRun}] `}${what}`);

    const { operators: expectedOperators, scopes, incomplete } = admission.plan;
    return {
      ...settings,
      ...aboutCluster(this.target),
      expectedOperators,
      scopes,
      incomplete,
      round: done.length + 1,
      wasQuiet: this.wasQuiet,
    };
  }

  credentials(refused: boolean): Promise<Credentials> {
    return this.target.client.connection.credentials(refused);
  }

  async untilStopped(): Promise<never> {
    await aborted(this.stopped);
    throw this.stopped.reason;
  }

  async mayWrite(): Promise<void> {
    if (!this.current || this.current.definition.readOnly)
      throw new Stop('inconclusive', 'No scenario that may write is running.');
    await this.lock.mayWrite(this.current.definition.script && this.lock.stoppedAfterTrap);
  }

  progress(progress: Progress): Promise<void> {
    this.terminal.progress(this.current?.definition.id ?? '', progress, this.describeRun());
    return Promise.resolve();
  }

  async cleanUp(): Promise<Undone[]> {
    // After a failed cleanup only read-only scenarios run, and they are not to answer for it.
    return this.current?.definition.readOnly ? [] : this.lock.undo();
  }

  end({ result, wasRefused }: Parameters<Owner['end']>[0]): Promise<boolean> {
    const done = [...(this.rounds.get(result.id) ?? []), result];
    // A failure is what a race is repeated for. The undo has repaired it, and the next preflight waits for the rest.
    const canGoOn = ['passed', 'failed', 'inconclusive'].includes(result.verdict) && result.cleanup !== 'failed';
    const isRepeated = canGoOn && done.length < (this.settings.repeat ?? 1) && !this.stopped.aborted;
    this.blocksAfterRounds ??= wasRefused ? result.reason : this.whyBlockRest(result);
    if (!this.current?.definition.readOnly && result.verdict !== 'not-applicable')
      this.wasQuiet = result.verdict === 'passed';
    this.current = undefined;
    if (['passed', 'not-applicable'].includes(result.verdict) && result.cleanup !== 'failed') this.terminal.dropSteps();
    if (isRepeated) {
      this.rounds.set(result.id, done);
      this.terminal.log(`${result.id}  ${result.verdict}  ${firstLine(result.reason)}`);
    } else this.record(result);
    this.onIdle();
    return Promise.resolve(isRepeated);
  }

  /** Gives its verdict at once to each scenario that may not start, so that the user hears of it before any write. */
  announceRefusals(): void {
    for (const { definition, refusal } of this.admissions)
      if (refusal) this.record(unstarted(definition, refusal.verdict, refusal.message));
  }

  /** Resolves when no scenario is running. */
  idle(): Promise<void> {
    return new Promise((resolve) => (this.current ? (this.onIdle = resolve) : resolve()));
  }

  /** Once the workers have gone: gives each of `ids` that has no verdict one, with `reason` unless there is a better. */
  async conclude(ids: string[], reason: string): Promise<ScenarioResult[]> {
    await this.abandonCurrent(this.stopped.aborted ? messageOf(this.stopped.reason) : reason);
    for (const admission of this.admissions) {
      if (ids.includes(admission.definition.id) && !this.results.has(admission.definition.id))
        this.decline(admission, reason);
    }

    return this.admissions.flatMap(({ definition }) => this.results.get(definition.id) ?? []);
  }

  /** How far the run has come. It is empty if Playwright's own filters choose the scenarios. */
  private describeRun(): string {
    const { mayRunFewer, repeat = 1 } = this.settings;
    if (mayRunFewer) return '';
    const estimates = this.admissions.map(({ definition: { id, expected } }) => {
      const [began, result] = [this.beganAt.get(id), this.results.get(id)];
      const rounds = result && (result.rounds ?? [result]);
      const spent = rounds?.reduce((sum, { durationMs }) => sum + durationMs, 0) ?? Date.now() - (began ?? 0);
      return {
        expected: repeat * resolveDuration(expected, this.target.deadlines),
        spent: began === undefined ? undefined : spent,
        isOver: result !== undefined,
      };
    });
    return describeProgress(estimates, this.target.pace === 'lab');
  }

  private whyBlockRest({ id, verdict, cleanup }: ScenarioResult): string | undefined {
    if (cleanup === 'failed') return `The cleanup of ${id} failed, so nothing more is disturbed.`;
    const isFatal = verdict === 'failed' && !this.current?.definition.readOnly && !this.settings.keepGoing;
    return isFatal && !this.knownFailureOf(id) ? `${id} failed, so nothing more is disturbed.` : undefined;
  }

  private knownFailureOf(id: string): KnownScenario | undefined {
    return knownFailureOf(this.knownScenarios, id, this.target.cluster.version);
  }

  private refusalOf({ definition, refusal }: Admission): Stop | undefined {
    if (refusal) return refusal;
    if (this.stopped.aborted) return new Stop('inconclusive', `Not started. ${messageOf(this.stopped.reason)}`);
    const blocked = this.lock.refusal ?? this.blocksRest;
    return blocked !== undefined && !definition.readOnly ? new Stop('blocked', blocked) : undefined;
  }

  private decline(admission: Admission, otherwise: string): ScenarioResult {
    const { verdict, message } = this.refusalOf(admission) ?? new Stop('inconclusive', otherwise);
    return this.record(unstarted(admission.definition, verdict, message));
  }

  private async abandonCurrent(reason: string): Promise<void> {
    const { current } = this;
    if (!current) return;
    this.current = undefined;
    this.blocksRest ??= `${current.definition.id} ended abruptly, so nothing more is disturbed.`;
    this.record({
      ...unstarted(current.definition, 'inconclusive', reason),
      ...summarizeCleanup(await this.lock.undo()),
    });
  }

  private record(last: ScenarioResult): ScenarioResult {
    if (this.results.has(last.id)) return last;
    this.blocksRest ??= this.blocksAfterRounds;
    const { definition, plan } = this.admissions.find((each) => each.definition.id === last.id) ?? {};
    const rounds = [...(this.rounds.get(last.id) ?? []), last];
    const isRepeated = this.settings.repeat !== undefined && rounds[0]?.startedAt !== undefined;
    const result = markKnown(isRepeated ? ofRounds(rounds, last) : last, this.knownFailureOf(last.id));
    result.tags ??= definition && tagsOf(definition, plan?.operators, plan);
    if (definition?.generic)
      result.generic = { scenario: definition.generic.scenario, operator: definition.generic.profile.name };
    this.results.set(result.id, result);
    const isEcho = result.startedAt === undefined && result.reason === this.lastReason;
    this.lastReason = result.reason;
    this.terminal.verdict(result.verdict, result.id, isEcho ? 'For the same reason.' : result.reason);
    if (result.rounds) this.terminal.say(`  ${describeRate(result.rounds)}`);
    if (result.downtime) this.terminal.say(`  downtime: ${describeDowntime(result.downtime)}`);
    for (const warning of result.warnings) this.terminal.say(`  warning: ${warning}`);
    if (result.cleanup === 'failed') this.terminal.failedCleanup(result.cleanupNotes);
    for (const note of result.stays ?? []) this.terminal.say(`  stays: ${note}`);
    return result;
  }
}
