import { formatDuration } from '../base/durations.js';
import { count, firstLine } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import type { JudgedProblem } from '../checks/judge.js';
import { noHotLoop } from '../checks/no-hot-loop.js';
import type { ScenarioResult } from '../report/results.js';
import { inBatches } from './batches.js';
import { CaseResults, titleOf } from './case-results.js';
import type { Case } from './cases.js';
import { baselineTime, timeFor, type Tempo } from './estimate.js';
import { Narrowing, type TrialSummary } from './narrowing.js';
import { hadHealedBefore, likeliestOf, mayHaveCaused } from './suspects.js';
import type { Attempt } from './trial/attempt.js';
import { releaseCopies, repair, type Repair } from './trial/repair.js';
import type { TrialSetting } from './trial/setting.js';
import { Trial, type TrialOptions } from './trial/trial.js';

/** First what a bad value has spread to is deleted, then the operator is restarted. */
const MOST_REPAIRS = 2;

const isLoop = ({ check }: JudgedProblem) => check === noHotLoop.id;
const subjectsOf = (attempts: Attempt[]) => attempts.map(({ subject }) => subject);

/** Hears of a sweep as it goes. */
export interface SweepListener {
  /** A verdict that will not change. */
  decided(result: ScenarioResult): void;
  log(line: string): void;
  progress(doing: string, done: number, total: number, left: number): void;
}

/** Runs the cases of one operator, and blames none until it has failed alone. */
export class OperatorSweep {
  private readonly results: CaseResults;
  private readonly narrowing: Narrowing;
  private readonly open: Set<Case>;
  /** They have passed so far, and wait for a quiet period that they share. */
  private readonly unproven = new Map<Case, ScenarioResult>();
  private readonly trials = new WeakMap<TrialSummary, Trial>();
  /** The operator has not been seen to settle since a batch panicked it. */
  private isUnsettled = false;

  constructor(
    private readonly setting: TrialSetting,
    private readonly cases: Case[],
    private readonly tempo: Tempo,
    out: string,
    private readonly listener: SweepListener,
  ) {
    this.open = new Set(cases);
    this.results = new CaseResults(setting.operator, setting.history.scrubber, out, setting.deadlines.heal);
    this.narrowing = new Narrowing({
      run: (some, withQuiet, atOnce) => this.runCases(some, withQuiet, atOnce),
      isUnproven: (each) => this.unproven.has(each),
      unexplained: (summary) => this.reportTogether(this.trials.get(summary)),
    });
  }

  async run(): Promise<void> {
    const { narrowing, tempo, setting } = this;
    const owned = this.cases.filter(({ target }) => target.role === 'owned');
    const inputs = this.cases.filter(({ target }) => target.role === 'input');
    // The inputs leave a rollout of some minutes behind. In a lab, the slow trials of what did not heal can run meanwhile.
    const endsInRollout = tempo.isLab && setting.operator.revisions && inputs.length > 0;
    const unhealed: Case[] = [];
    const hasOwnQuiet = tempo.batchSize !== undefined;

    await this.takeBaseline();
    for (const batch of inBatches(owned, tempo.batchSize)) {
      if (endsInRollout && !hasOwnQuiet) unhealed.push(...(await narrowing.examineAllButUnhealed(batch)));
      else await narrowing.examine(batch, hasOwnQuiet);
    }
    await this.proveQuiet();
    for (const batch of inBatches(inputs, tempo.batchSize)) await narrowing.examine(batch, hasOwnQuiet);
    await narrowing.oneByOne(unhealed);
    await this.proveQuiet();
  }

  /** What is wrong before we disturb anything is reported once, and no case is blamed for it. */
  private async takeBaseline(): Promise<void> {
    const { setting } = this;
    const trial = await this.trial('Watching the operator undisturbed', [], {
      quietFor: baselineTime(setting.deadlines),
      isBaseline: true,
    });
    setting.activity.excuseRestless();
    setting.operandLeaders.learn();
    this.takeAsStanding(trial);
    await this.recover(false, 'before any case');
  }

  private takeAsStanding(trial: Trial, warning?: string): void {
    for (const problem of trial.problems) {
      this.listener.decided(this.results.standing(problem, trial, warning));
      this.setting.letStand(problem);
    }
  }

  private async proveQuiet(): Promise<void> {
    while (this.unproven.size > 0) {
      const cases = [...this.unproven.keys()];
      const trial = await this.trial(`One quiet period for ${count(cases.length, 'case')}`, [], {
        quietFor: this.setting.deadlines.quiet,
      });
      const [trouble] = trial.problems;
      if (!trouble) return this.confirm(cases, trial);
      await this.recover(true, 'after a quiet period');
      if (trial.problems.every((problem) => this.setting.isStanding(problem))) continue;
      this.unproven.clear();
      for (const each of cases) this.open.add(each);
      const isExplained = this.narrowing.watchFor(trouble);
      for (const batch of inBatches(cases)) await this.narrowing.examine(batch, true);
      if (!isExplained()) this.reportTogether(trial);
    }
  }

  private async runCases(cases: Case[], withQuiet: boolean, atOnce = false): Promise<TrialSummary> {
    const [only] = cases.length === 1 ? cases : [];
    if (this.isUnsettled && (only || !atOnce)) await this.recover(false, 'after a batch');
    for (const each of cases) {
      this.unproven.delete(each);
      this.open.add(each);
    }
    const doing = only ? `Alone: ${titleOf(only)}` : `A batch of ${count(cases.length, 'case')}`;
    const trial = await this.trial(doing, cases, { quietFor: withQuiet ? this.setting.deadlines.quiet : 0 });
    await this.clearUp(trial, `after ${only ? only.id : 'a batch'}`).catch((error: unknown) => {
      // What the trial has shown still holds, though the sweep cannot go on.
      this.decide(trial, withQuiet);
      throw error;
    });
    const wasSpoiled = trial.problems.some((problem) => this.setting.isStanding(problem));
    return wasSpoiled ? this.runCases(cases, withQuiet) : this.decide(trial, withQuiet);
  }

  private async clearUp(trial: Trial, when: string): Promise<void> {
    const { attempts, problems } = trial;
    const failedUndo = attempts.flatMap(({ undone }) => undone).find(({ outcome }) => outcome === 'failed');
    if (failedUndo) throw new Stop('blocked', `Nothing more is disturbed. ${failedUndo.note}`);
    if (attempts.some(({ subject }) => subject.hold)) await releaseCopies(this.setting);
    this.isUnsettled = trial.isShruggedOff();
    if (problems.length > 0 && !this.isUnsettled) await this.recover(problems.some(isLoop), when);
  }

  private decide(trial: Trial, withQuiet: boolean): TrialSummary {
    const { attempts, problems, neededQuiet } = trial;
    const isAlone = attempts.length === 1;
    const isTroubled = problems.length > 0;
    const isClear = (each: Attempt) =>
      !each.isInDoubt() && (!isTroubled || hadHealedBefore(each, problems, this.setting.deadlines.stillness));
    const decided = attempts.filter((each) => isAlone || each.outcome === 'refused' || isClear(each));
    for (const attempt of decided) {
      const result = this.results.of(attempt, trial, !isAlone);
      this.open.delete(attempt.subject);
      if (result.verdict === 'passed') this.unproven.set(attempt.subject, result);
      else this.listener.decided(result);
    }
    if (withQuiet && !isTroubled) this.confirm(subjectsOf(attempts), trial);

    const possible = attempts.filter((each) => !decided.includes(each) && mayHaveCaused(each, problems));
    const summary = {
      problems,
      neededQuiet,
      mayGoOn: this.isUnsettled,
      decided: subjectsOf(decided),
      unhealed: subjectsOf(attempts.filter((each) => !decided.includes(each) && each.outcome === 'unhealed')),
      possible: subjectsOf(possible),
      likely: subjectsOf(likeliestOf(possible, problems, (each) => this.narrowing.failuresLike(each))),
    };
    this.trials.set(summary, trial);
    return summary;
  }

  /** No case starts on an operator that is still in trouble, or it would be blamed for that. */
  private async recover(mayLoop: boolean, when: string): Promise<void> {
    let quietFor = mayLoop ? baselineTime(this.setting.deadlines) : 0;
    const repairs: Repair[] = [];
    for (;;) {
      const trial = await this.trial('Waiting for the operator to settle', [], { quietFor });
      const [problem] = trial.problems;
      this.isUnsettled = false;
      if (!problem) return;
      if (repairs.at(-1)?.isRestart && trial.problems.every(isLoop)) {
        // Some loops begin by themselves, as that of csr-signer does once the signer is five minutes old.
        this.takeAsStanding(trial, `It was first seen ${when}, and outlasted our undo and a restart of the operator.`);
        quietFor = 0;
      } else if (repairs.length === MOST_REPAIRS) {
        const reason = `The operator did not recover ${when}, so nothing more is disturbed.`;
        throw new Stop('blocked', `${reason} ${firstLine(problem.message)}`);
      } else {
        const done = await repair(this.setting);
        repairs.push(done);
        this.listener.log(done.note);
      }
    }
  }

  private async trial(
    doing: string,
    cases: Case[],
    options: Pick<TrialOptions, 'quietFor' | 'isBaseline'>,
  ): Promise<Trial> {
    const { setting, tempo, listener, narrowing } = this;
    const { history, deadlines, operator } = setting;
    // A lab's rollout takes a few minutes at most, and harms nobody, so only a quiet period waits for its end.
    const settleWithin = tempo.isLab ? Math.min(deadlines.settle, 2 * deadlines.revision) : deadlines.settle;
    const trial = new Trial(setting, cases, { ...options, settleWithin, skipsRollout: tempo.isLab });
    const start = history.now();
    const others = [...this.open].filter((each) => !narrowing.suspects.has(each) && !cases.includes(each));
    const alone =
      [...narrowing.suspects].filter((each) => !cases.includes(each)).length * (deadlines.heal + deadlines.stillness);
    const later = alone + timeFor(others, operator, tempo);
    const own = timeFor(cases, operator, tempo) || options.quietFor;
    setting.onGlance = () => {
      const done =
        this.cases.length - this.open.size + trial.attempts.filter(({ outcome }) => outcome !== 'unstarted').length;
      listener.progress(
        doing,
        done,
        this.cases.length,
        later + Math.max(deadlines.stillness, own - (history.now() - start)),
      );
    };
    await trial.run();
    const doubts = cases.length > 1 ? trial.attempts.filter((each) => each.isInDoubt()).length : 0;
    const outcome = firstLine(trial.problems[0]?.message ?? (doubts > 0 ? `${doubts} to be tried alone` : ''));
    listener.log(`${doing}  (${formatDuration(history.now() - start)})${outcome && `  ${outcome}`}`);
    return trial;
  }

  private confirm(cases: Case[], quietPeriod: Trial): void {
    for (const each of cases) {
      const result = this.unproven.get(each);
      if (result) this.listener.decided(this.results.afterQuiet(result, quietPeriod));
      this.unproven.delete(each);
    }
  }

  private reportTogether(trial: Trial | undefined): void {
    for (const problem of trial?.problems ?? [])
      if (trial) this.listener.decided(this.results.together(problem, trial));
  }
}
