import type { LabImage } from '../../lab/index.js';
import { formatDuration } from '../../core/base/durations.js';
import { messageOf } from '../../core/base/errors.js';
import { count, firstLine, quote } from '../../core/base/text.js';
import { Stop } from '../../core/base/verdict.js';
import type { Progress } from '../../core/engine/assignment.js';
import { summarizeCleanup } from '../../core/engine/cleanup.js';
import type { OperatorWrite } from '../../core/engine/fault-protocol.js';
import type { ScenarioResult, Results } from '../../core/report/results.js';
import { asLeftOut } from '../../core/openshift/left-out-conditions.js';
import { resultOf, unjudged } from '../sweep/case-results.js';
import type { Case } from '../sweep/cases.js';
import { CutShortCases } from '../sweep/cut-short.js';
import { Forecast, workersFor } from '../sweep/estimate.js';
import { covers, excusingKnown, fixedAmong, type KnownFailure } from '../sweep/known-failures.js';
import { isFaultCase, OPERATOR_FAULTS, type AnyCase, isLearning } from '../sweep/operator-faults/fault-cases.js';
import { FaultQueue, MOST_FAULT_CASES, PER_TURN } from '../sweep/operator-faults/fault-queue.js';
import { faultCasesOf } from '../sweep/narrowing.js';
import type { SweepPlan } from '../sweep/plan.js';
import { type SweepState, SweepWorker } from '../sweep/worker.js';
import { ClusterLock } from './cluster-lock.js';
import { type CopiesSettings, LabCopies } from './lab-copies.js';
import type { SweepOptions } from './sweep-admission.js';
import { environmentFrom, environmentOn } from './sweep-environment.js';
import type { Target } from './target.js';
import { Terminal } from './terminal.js';

/** Sweeps one operator after another, on the cluster or on copies of the lab, and sees that each case gets a verdict. */
export class SweepCoordinator {
  /** What could not be tried of the operators' own faults, and the conditions that turned bad by themselves. */
  readonly leftOut: Results['leftOut'] = [];
  /** The config's known failures whose cases have all run and passed. */
  readonly fixed: KnownFailure[] = [];
  private readonly results = new Map<string, ScenarioResult>();
  private readonly rounds = new Map<string, number>();
  private image: LabImage | undefined;
  private hasWritten = false;

  constructor(
    private readonly target: Target,
    private readonly lock: ClusterLock,
    private readonly options: SweepOptions,
    private readonly terminal: Terminal,
  ) {}

  async run(plans: SweepPlan[], refusal: Stop | undefined): Promise<ScenarioResult[]> {
    let ending: unknown = refusal;
    const all: ScenarioResult[] = [];
    for (const plan of plans.filter(({ cases, triggers }) => cases.length + triggers.length > 0)) {
      const { operator, cases } = plan;
      ending ??= await this.sweep(plan).catch((error: unknown) => error);
      const { verdict, message } = this.stopFor(ending);
      const own = cases.map((each) => this.results.get(each.id) ?? unjudged(operator, each, verdict, message));
      all.push(...[...this.results.values()].filter((each) => !own.includes(each)), ...own);
      this.results.clear();
    }
    await this.image?.dispose();

    const cleanup = summarizeCleanup(this.image ? [] : await this.lock.undo());
    // An undo that failed for a case has just been tried again, or its lab is gone.
    for (const result of all)
      if (result.cleanup === 'failed' && cleanup.cleanup !== 'failed') result.cleanup = 'repaired';
    const last = all.find((each) => each.cleanup === 'failed') ?? all.at(-1);
    if (last && cleanup.cleanup === 'failed') {
      Object.assign(last, cleanup);
      this.terminal.failedCleanup(cleanup.cleanupNotes);
    }

    const omitted = plans.flatMap((plan) => plan.omitted);
    for (const [known, result] of fixedAmong(all, this.options.knownFailures, omitted)) {
      const { object, disturbance, reason } = known;
      this.fixed.push(known);
      const news = `Fixed: the known failure of ${object}, ${disturbance} (${reason}) no longer occurs. Take it out of the config.`;
      result.warnings.push(news);
      this.terminal.say(news);
    }
    return all;
  }

  private async sweep(plan: SweepPlan): Promise<void> {
    const { target, lock, options, terminal } = this;
    const { operator, cases } = plan;
    const size = cases.length + Math.min(plan.triggers.length * PER_TURN, MOST_FAULT_CASES);
    const workers = target.lab ? Math.min(size, options.workers ?? workersFor(size, target.deadlines)) : 1;
    const objects = new Set(cases.map((each) => each.target)).size;
    terminal.log(
      `${operator.name}  ${count(cases.length, 'case')}, on ${count(objects, 'object')}${workers > 1 ? `, in ${workers} labs` : ''}`,
    );

    const faults = new FaultQueue(plan);
    const forecast = new Forecast(size, workers, target.deadlines);
    const cutShort = new CutShortCases(cases);
    const state = this.stateFor(plan, faults, forecast, cutShort);
    const progress = (id: string, step: Progress) => {
      if (!('awaiting' in step)) return;
      const open = cases.filter((each) => !this.results.has(each.id));
      const extra = this.results.size - cases.length + open.length;
      const left = forecast.timeLeft(performance.now());
      terminal.status(
        `${operator.name}  `,
        `${cases.length - open.length} of ${cases.length} cases tried${extra > 0 ? `, and ${extra} more` : ''}. ${workers > 1 ? '' : `${id}: ${step.seen}`}`,
        left,
      );
    };
    const wrote = (sweepCase: Case, writes: OperatorWrite[]) => faults.noteWrites(sweepCase, writes);
    const settings = {
      options,
      operator,
      isKnown: (sweepCase: AnyCase) => state.isKnown(sweepCase),
      wrote,
      progress,
      shortenedQuiet: (quiet: number) => forecast.shortenClosing(quiet),
      rounds: this.rounds,
    };

    if (!target.lab) {
      const worker = new SweepWorker(environmentOn({ target, lock }, settings), state);
      await worker.takeBaseline();
      return worker.work();
    }
    const image = (this.image ??= await target.lab.snapshot());
    const copies: CopiesSettings = {
      create: () => environmentFrom(image, target, settings),
      workers,
      hasControl: target.cluster.realOperators?.includes(operator.name) ?? false,
      cutShort,
      signal: target.signal,
      beginRecheck: (early) => {
        const { heal } = target.deadlines;
        const failures = count(early.length, 'early failure');
        state.log(`Repeating the damage of ${failures} for ${formatDuration(heal)}, in case a timer repairs it`);
        forecast.noteBusyUntil(performance.now() + heal);
      },
      retract: ({ id }) => this.results.delete(id),
    };
    const errors = await new LabCopies(copies, state).run();
    this.noteUntriedFaults(plan, faults);
    if (errors.length === 0) return;
    // A worker that has ended early has left its cases to the others.
    if (target.signal.aborted || cases.some(({ id }) => !this.results.has(id))) throw errors[0];
    state.log(`A lab ended early: ${messageOf(errors[0])}`);
  }

  private noteUntriedFaults(plan: SweepPlan, faults: FaultQueue): void {
    const { repairs, cases } = faults.untried;
    if (repairs + cases === 0) return;
    plan.omitted.push(...plan.triggers.map(faultCasesOf));
    this.leftOut.push({
      id: `${plan.operator.name} ${OPERATOR_FAULTS}`,
      reason: `A sweep tries ${MOST_FAULT_CASES} of these, which leaves out ${count(cases, 'case')} and ${count(repairs, 'further repair')}. To try those of one object, name it with --only.`,
    });
  }

  private stateFor(
    { operator, cases }: SweepPlan,
    faults: FaultQueue,
    forecast: Forecast,
    cutShort: CutShortCases,
  ): SweepState {
    const { target, options, terminal } = this;
    // In a lab the slow ones go first, so that no lab is left with one at the end. Those that show a repair come next, since the
    // operator's own faults and the last check of early failures wait for them. Changes of settings are quick, and those of specs quicker.
    const isLast = ({ effect, target: { isSetting }, spoilsLab }: Case) =>
      Boolean(target.lab && (effect || isSetting) && !spoilsLab);
    const rank = ({ mustHeal, spoilsLab }: Case) => (spoilsLab ? 0 : mustHeal ? 1 : 2);
    const last = cases.filter(isLast).sort((a, b) => Number(Boolean(a.effect)) - Number(Boolean(b.effect)));
    const queue = cases.filter((each) => !isLast(each));
    if (target.lab) queue.sort((a, b) => rank(a) - rank(b));
    const standing: string[] = [];
    return {
      operator,
      next: async () => {
        const sweepCase = faults.early() ?? queue.shift() ?? faults.ready() ?? last.shift() ?? (await faults.next());
        if (sweepCase) forecast.begin(sweepCase, performance.now());
        else forecast.noteNoMore();
        return sweepCase;
      },
      done: (sweepCase) => {
        forecast.end(sweepCase, performance.now());
        faults.done(sweepCase, this.results.get(sweepCase.id));
        if (!isFaultCase(sweepCase)) cutShort.done(sweepCase);
      },
      standing,
      leaveOut: (conditions) => {
        for (const { id, description } of conditions) {
          if (standing.includes(id)) continue;
          standing.push(id);
          const leftOut = asLeftOut({ id, description: target.scrubber.scrub(description) });
          this.leftOut.push(leftOut);
          terminal.log(`${operator.name}  Left out: ${id}. ${quote(leftOut.reason, 400)}`);
        }
      },
      confirmed: new Set(),
      undisturbedRuns: 0,
      isKnown: (sweepCase) =>
        options.knownFailures.some((known) =>
          covers(known, { object: sweepCase.target.name, disturbance: sweepCase.name }),
        ),
      log: (line) => terminal.log(`${operator.name}  ${target.scrubber.scrub(line)}`),
      report: (sweepCase, generated, outcome) => {
        this.hasWritten ||= outcome.hasLanded;
        const result = excusingKnown(resultOf(operator, sweepCase, generated, outcome, target), options.knownFailures);
        if (sweepCase && isFaultCase(sweepCase) && isLearning(sweepCase) && result.law !== 'no-panic') {
          if (result.verdict === 'passed') faults.learn(sweepCase.trigger, generated.learned);
          else
            this.leftOut.push({
              id: sweepCase.id,
              reason: `Its undisturbed repair could not be repeated. ${firstLine(result.reason)}`,
            });
          return;
        }
        if (sweepCase && !isFaultCase(sweepCase) && result.verdict !== 'not-applicable')
          cutShort.note(sweepCase, outcome);
        const earlier = this.results.get(result.id);
        this.results.set(result.id, result);
        const subject = `${result.object}, ${result.disturbance}${result.law ? ` (${result.law})` : ''}`;
        const isNews = earlier ? earlier.verdict !== result.verdict : result.law || result.verdict === 'inconclusive';
        if (isNews) terminal.verdict(result.verdict, subject, result.reason);
      },
    };
  }

  private stopFor(ending: unknown): Stop {
    const { stopped } = this.lock;
    const cause: unknown = stopped.aborted ? stopped.reason : ending;
    const message = this.target.scrubber.scrub(cause === undefined ? 'It never started.' : messageOf(cause));
    if (cause instanceof Stop) return new Stop(cause.verdict === 'failed' ? 'blocked' : cause.verdict, message);
    return new Stop(this.hasWritten ? 'inconclusive' : 'blocked', message);
  }
}
