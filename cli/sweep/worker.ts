import { firstLine } from '../../core/base/text.js';
import { Stop } from '../../core/base/verdict.js';
import type { RunOutcome } from '../../core/engine/runner.js';
import type { LeftOutCondition } from '../../core/openshift/left-out-conditions.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { FaultNotReached } from '../../core/engine/fault-protocol.js';
import type { Generated } from './calls.js';
import { causeOf } from './causes.js';
import { NeedsWholeDeadline } from '../../core/engine/early-deadline.js';
import { lawOf } from './laws.js';
import { isFaultCase, type AnyCase, isLearning } from './operator-faults/fault-cases.js';
import { scenarioOfFault } from './operator-faults/steps.js';
import { restart, scenarioOf, undisturbed, type Conditions } from './steps.js';

/** A late effect is looked for among this many cases before the one in which it showed. */
const MOST_SUSPECTS = 4;
/** An operator with more faults than this, when left alone, is not fit to be swept. */
const MOST_STANDING = 20;

/** A cluster or a lab, on which one scenario runs at a time. */
export interface Environment {
  /** A case that is known to fail gets short deadlines. */
  run(generated: Generated, sweepCase?: AnyCase, deadline?: 'whole'): Promise<RunOutcome>;
  /** Has a new copy take the place of the lab, for the next run. A cluster has no such thing. */
  replace?: () => Promise<void>;
  /** Restarts a lab's real operator, and leaves the servers running. Resolves with false for a stand-in. */
  restartOperator?: () => Promise<boolean>;
}

/** What the workers of one sweep share. */
export interface SweepState {
  operator: Operator;
  /** A case that no worker has taken yet. */
  next(): Promise<AnyCase | undefined>;
  /** A worker is done with this case, whether or not it has a result. */
  done(sweepCase: AnyCase): void;
  standing: string[];
  /** The causes that have shown with an operator that had started afresh. */
  confirmed: Set<string>;
  undisturbedRuns: number;
  isKnown(sweepCase: AnyCase): boolean;
  /** A later result of a case replaces an earlier one. */
  report(sweepCase: AnyCase | undefined, generated: Generated, outcome: RunOutcome): void;
  /** Reports conditions that have turned bad in an undisturbed copy, and adds them to `standing`. */
  leaveOut(conditions: LeftOutCondition[]): void;
  /** Leaves out those of these conditions that have also turned bad in a copy that nothing has disturbed. */
  leaveOutShared?: (conditions: LeftOutCondition[]) => Promise<void>;
  log(line: string): void;
}

interface RunOptions {
  /** The case ends with a whole quiet period. */
  isThorough?: boolean;
  deadline?: 'whole';
}

const hasFailed = ({ result }: RunOutcome) => result.verdict === 'failed';

/** An object that is left wrong is its own case's doing. Anything else may be the late effect of an earlier case. */
const mayBeDelayedEffect = (outcome: RunOutcome) =>
  hasFailed(outcome) && !['heals-or-says-so', 'same-end-state', 'follows-its-spec'].includes(lawOf(outcome));

const scenarioFor = (operator: Operator, sweepCase: AnyCase, conditions: Conditions) =>
  isFaultCase(sweepCase)
    ? scenarioOfFault(operator, sweepCase, conditions)
    : scenarioOf(operator, sweepCase, conditions);

const findingOf = ({ problem }: RunOutcome) => `${problem?.check} ${problem?.object ?? ''}`.trim();

/** Runs cases on one environment, one at a time, and blames none for what it has not done alone. */
export class SweepWorker {
  /** The cases that have run here since the operator last started afresh. */
  private tried: AnyCase[] = [];

  constructor(
    private readonly environment: Environment,
    private readonly sweep: SweepState,
  ) {}

  /** What the operator does wrong when it is left alone is reported once, and no case is blamed for it. */
  async takeBaseline(): Promise<void> {
    await this.settle();
  }

  async work(): Promise<void> {
    const { sweep } = this;
    for (let sweepCase = await sweep.next(); sweepCase; sweepCase = await sweep.next())
      await this.try(sweepCase).finally(sweep.done.bind(sweep, sweepCase));
    if (this.tried.length > 0) await this.proveQuiet();
  }

  /** Runs a case that has failed early once more, with its whole deadline. */
  async retryInFull(sweepCase: AnyCase): Promise<void> {
    await this.runToVerdict(sweepCase, { deadline: 'whole' });
  }

  private async try(sweepCase: AnyCase): Promise<void> {
    const { sweep } = this;
    const suspects = this.tried.slice(-MOST_SUSPECTS);
    const excused = [...sweep.standing];
    const first = await this.runToVerdict(sweepCase);
    if (!hasFailed(first) || sweep.isKnown(sweepCase) || isLearning(sweepCase)) return;
    if (await this.isDueToLab(first, excused)) return this.try(sweepCase);
    if (!mayBeDelayedEffect(first)) return this.confirm(sweepCase, first, suspects.length === 0);
    if (sweep.standing.includes(findingOf(first))) return this.try(sweepCase);
    if (suspects.length === 0 || hasFailed(await this.runCase(sweepCase, { isThorough: true }))) return;
    if (await this.pin(suspects)) return;
    first.result.warnings.push('It did not recur when the case was run again, so it may be a race.');
    sweep.report(sweepCase, scenarioFor(sweep.operator, sweepCase, sweep), first);
  }

  /** Whether a failed run had a bad condition that was not left out when it began, and is now. */
  private async isDueToLab({ badConditions = [] }: RunOutcome, excused: string[]): Promise<boolean> {
    await this.sweep.leaveOutShared?.(badConditions);
    return badConditions.some(({ id }) => this.sweep.standing.includes(id) && !excused.includes(id));
  }

  /** A failure may owe itself to an earlier case, so each cause has to show once with an operator that has started afresh. */
  private async confirm(sweepCase: AnyCase, first: RunOutcome, wasFresh: boolean): Promise<void> {
    const { environment, sweep } = this;
    const cause = causeOf(sweep.operator.name, first, sweepCase);
    if (!environment.replace || sweep.confirmed.has(cause)) return;
    const again = wasFresh || first.unrepaired === 'after a restart' ? first : await this.runToVerdict(sweepCase);
    if (hasFailed(again)) {
      sweep.confirmed.add(cause);
      return;
    }
    again.result.warnings.push(
      `It failed after other cases, and not once the operator had started afresh: ${firstLine(first.result.reason)}`,
    );
    sweep.report(sweepCase, scenarioFor(sweep.operator, sweepCase, sweep), again);
  }

  /** A lab may crash, or stall on a busy machine, so a case that it leaves inconclusive gets one more copy. */
  private async runToVerdict(sweepCase: AnyCase, options: RunOptions = {}): Promise<RunOutcome> {
    const outcome = await this.runCase(sweepCase, options);
    if (
      outcome.result.verdict !== 'inconclusive' ||
      !this.environment.replace ||
      outcome.error instanceof FaultNotReached ||
      isLearning(sweepCase)
    )
      return outcome;
    await this.recover();
    return this.runCase(sweepCase, options);
  }

  /** Runs a case, reports it, and leaves the environment fit for the next. */
  private async runCase(sweepCase: AnyCase, { isThorough = false, deadline }: RunOptions = {}): Promise<RunOutcome> {
    const { environment, sweep } = this;
    const generated = scenarioFor(sweep.operator, sweepCase, { standing: sweep.standing, isThorough });
    let outcome = await environment.run(generated, sweepCase, deadline);
    if (outcome.error instanceof NeedsWholeDeadline) {
      if (!(await this.isAsGoodAsNew(sweepCase, outcome))) await this.recover();
      outcome = await environment.run(generated, sweepCase, 'whole');
    }
    sweep.report(sweepCase, generated, outcome);
    const { verdict, reason, cleanup, cleanupNotes } = outcome.result;
    if (outcome.wasRefused) throw new Stop('blocked', reason);
    if (cleanup === 'failed' && !environment.replace)
      throw new Stop('blocked', `Nothing more is disturbed. ${cleanupNotes.at(-1)}`);
    const isFit = verdict === 'passed' ? !sweepCase.spoilsLab && cleanup !== 'failed' : !outcome.hasLanded;
    if (!isFit && (await this.canReuseLab(sweepCase, outcome))) this.tried.push(sweepCase);
    else if (!isFit)
      await this.recover({ mayBeStanding: mayBeDelayedEffect(outcome) && !sweep.isKnown(sweepCase), isThorough });
    else if (outcome.hasLanded) this.tried.push(sweepCase);
    return outcome;
  }

  /** Drift that has been undone leaves a lab as good as a new copy, which would cost as much CPU time as several cases. */
  private async canReuseLab(sweepCase: AnyCase, outcome: RunOutcome): Promise<boolean> {
    const { environment, sweep } = this;
    if (!environment.replace) return false;
    if (outcome.error instanceof FaultNotReached && !isFaultCase(sweepCase))
      return this.isAsGoodAsNew(sweepCase, outcome);
    if (!hasFailed(outcome) || outcome.problem?.check !== 'heals-or-says-so') return false;
    const isConfirmed =
      outcome.unrepaired === 'after a restart' ||
      sweep.isKnown(sweepCase) ||
      sweep.confirmed.has(causeOf(sweep.operator.name, outcome, sweepCase));
    // Where the operator has written other values, an earlier case may have left the wrong ones. Only a new copy can tell.
    const isReadyToConfirm = async () =>
      outcome.unrepaired === 'untouched' && (await environment.restartOperator?.()) === true;
    return (isConfirmed || (await isReadyToConfirm())) && this.isAsGoodAsNew(sweepCase, outcome);
  }

  private async isAsGoodAsNew(sweepCase: AnyCase, outcome: RunOutcome): Promise<boolean> {
    if (sweepCase.spoilsLab || outcome.result.cleanup === 'failed') return false;
    const [, { result }] = await this.leaveAlone();
    return result.verdict === 'passed';
  }

  /** One whole quiet period, for a loop that is slower than a case's own. */
  private async proveQuiet(): Promise<void> {
    const suspects = this.tried;
    const excused = [...this.sweep.standing];
    const [generated, outcome] = await this.leaveAlone({ isThorough: true });
    if (outcome.result.verdict === 'passed') return;
    if (!hasFailed(outcome)) return this.sweep.report(undefined, generated, outcome);
    if (await this.isDueToLab(outcome, excused)) return this.proveQuiet();
    await this.recover({ mayBeStanding: true, isThorough: true });
    if (!this.sweep.standing.includes(findingOf(outcome)) && !(await this.pin(suspects)))
      this.sweep.report(undefined, generated, outcome);
  }

  /** Halves the suspects until one is left, and runs that alone. Returns whether a case has failed. */
  private async pin(suspects: AnyCase[]): Promise<boolean> {
    const [only] = suspects;
    if (suspects.length <= 1) return only !== undefined && hasFailed(await this.runCase(only, { isThorough: true }));
    const middle = Math.floor(suspects.length / 2);
    for (const sweepCase of suspects.slice(middle)) if (hasFailed(await this.runCase(sweepCase))) return true;
    const [, outcome] = await this.leaveAlone({ isThorough: true });
    if (!hasFailed(outcome)) return this.pin(suspects.slice(0, middle));
    await this.recover({ mayBeStanding: true, isThorough: true });
    return this.pin(suspects.slice(middle));
  }

  /** No case starts on an operator that is still in trouble, or it would be blamed for that. */
  private async recover({ mayBeStanding = false, isThorough = false } = {}): Promise<void> {
    const { environment } = this;
    if (!environment.replace) return this.settle({ mayRestart: true, isThorough: mayBeStanding && isThorough });
    this.tried = [];
    await environment.replace();
    // Some loops begin by themselves, as that of csr-signer does once the signer is five minutes old.
    if (mayBeStanding) await this.settle({ isThorough });
  }

  private async settle({ mayRestart = false, isThorough = false } = {}): Promise<void> {
    const { environment, sweep } = this;
    const [generated, outcome] = await this.leaveAlone({ isThorough });
    const { verdict, reason } = outcome.result;
    if (verdict === 'passed') return;
    if (outcome.wasRefused || !hasFailed(outcome)) throw new Stop(verdict, reason);
    const { problem, badConditions = [] } = outcome;
    const isAboutConditions = environment.replace && (problem?.check ?? 'operators-healthy') === 'operators-healthy';
    if (isAboutConditions && badConditions.length > 0) sweep.leaveOut(badConditions);
    else if (mayRestart) {
      sweep.log(`Restarting the operator, which has not settled. ${firstLine(reason)}`);
      this.tried = [];
      await environment.run(restart(sweep.operator, `${generated.id}_restart`));
    } else if (problem && problem.check !== 'operators-healthy' && sweep.standing.length < MOST_STANDING) {
      if (!sweep.standing.includes(findingOf(outcome))) sweep.report(undefined, generated, outcome);
      sweep.standing.push(findingOf(outcome));
    } else
      throw new Stop('blocked', `The operator does not settle, so nothing more is disturbed. ${firstLine(reason)}`);
    await this.settle({ isThorough });
  }

  private async leaveAlone({ isThorough = false } = {}): Promise<[Generated, RunOutcome]> {
    const { operator, standing } = this.sweep;
    const generated = undisturbed(operator, `${operator.name}_none_${++this.sweep.undisturbedRuns}`, {
      standing,
      isThorough,
    });
    return [generated, await this.environment.run(generated)];
  }
}
