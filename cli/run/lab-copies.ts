import pLimit, { type LimitFunction } from 'p-limit';
import pRetry from 'p-retry';
import type { Case } from '../sweep/cases.js';
import type { CutShortCases } from '../sweep/cut-short.js';
import { type SweepState, SweepWorker } from '../sweep/worker.js';
import { ControlLab } from './control-lab.js';
import type { LabCopy } from './sweep-environment.js';

export interface CopiesSettings {
  create: () => LabCopy;
  workers: number;
  /** Whether to keep a copy undisturbed, to compare with. */
  hasControl: boolean;
  cutShort: CutShortCases;
  signal: AbortSignal;
  /** Told that these early failures now get a whole deadline together. */
  beginRecheck(cases: Case[]): void;
  /** Takes back the verdict of an early failure that could not be given its whole deadline. */
  retract(sweepCase: Case): void;
}

/** Spreads one operator's sweep over copies of a lab, and stops each copy when its work is done. */
export class LabCopies {
  /** The number of workers is what fits into memory, so a case that is run again waits for a worker's copy to stop. */
  private readonly inTurn: LimitFunction;
  private readonly errors: unknown[] = [];

  constructor(
    private readonly settings: CopiesSettings,
    private readonly sweep: SweepState,
  ) {
    this.inTurn = pLimit(settings.workers);
  }

  /** Resolves once every copy has stopped, with the errors that ended any of them early. */
  async run(): Promise<unknown[]> {
    const { create, hasControl, cutShort } = this.settings;
    const control = hasControl ? new ControlLab(create(), this.sweep) : undefined;
    if (control) this.sweep.leaveOutShared = (conditions) => control.leaveOutShared(conditions);
    await Promise.all([this.work().finally(() => cutShort.close()), this.recheckEarlyFailures()]);
    // A case that was run a second time may have failed early only then.
    await this.recheckEarlyFailures();
    await control?.stop();
    return this.errors;
  }

  /** The first copy watches the operator undisturbed while the others start. Then each takes cases until none is left. */
  private async work(): Promise<void> {
    let baseline: Promise<void> | undefined;
    const workIn = async (copy: LabCopy) => {
      const worker = new SweepWorker(copy, this.sweep);
      if (baseline) await Promise.allSettled([copy.start()]);
      await (baseline ??= worker.takeBaseline());
      await worker.work();
    };
    const work = () => this.inTurn(() => this.inCopy(workIn)).catch((error: unknown) => this.errors.push(error));
    await Promise.all(Array.from({ length: this.settings.workers }, work));
  }

  /** Gives each group of early failures one whole deadline. If the operator then touches an object, each of its cases gets its own. */
  private async recheckEarlyFailures(): Promise<void> {
    const { cutShort, signal } = this.settings;
    const groups = await cutShort.groups();
    if (groups.length === 0 || signal.aborted) return;
    this.settings.beginRecheck(groups.flat());
    const retry = (sweepCase: Case) =>
      this.inTurn(() => this.inCopy((copy) => new SweepWorker(copy, this.sweep).retryInFull(sweepCase))).catch(
        (error: unknown) => this.giveUp([sweepCase], error),
      );
    const recheck = async (group: Case[]) => {
      const doubtful = await pRetry(() => this.inCopy((copy) => copy.findRepaired(group)), {
        retries: 1,
        minTimeout: 0,
      });
      await Promise.all(doubtful.map(retry));
    };
    await Promise.all(groups.map((group) => recheck(group).catch((error: unknown) => this.giveUp(group, error))));
  }

  private giveUp(cases: Case[], error: unknown): void {
    this.errors.push(error);
    // Whoever has stopped the sweep still wants to see what has failed so far.
    if (!this.settings.signal.aborted) for (const sweepCase of cases) this.settings.retract(sweepCase);
  }

  private async inCopy<T>(use: (copy: LabCopy) => Promise<T>): Promise<T> {
    const copy = this.settings.create();
    try {
      return await use(copy);
    } finally {
      await copy.replace();
    }
  }
}
