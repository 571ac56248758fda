import pLimit, { type LimitFunction } from 'p-limit';
import type { Case } from '../sweep/cases.js';
import { type SweepState, SweepWorker } from '../sweep/worker.js';
import type { LabCopy } from './sweep-environment.js';

/** Spreads one operator's sweep over copies of a lab, and stops each copy when its work is done. */
export class LabCopies {
  /** The count is what fits into memory, so a case that is run again waits for a worker's copy to stop. */
  private readonly inTurn: LimitFunction;

  constructor(
    private readonly create: () => LabCopy,
    private readonly count: number,
    private readonly sweep: SweepState,
  ) {
    this.inTurn = pLimit(count);
  }

  /** The first copy watches the operator undisturbed while the others start. Then each takes cases until none is left. */
  work(): Promise<PromiseSettledResult<void>[]> {
    let baseline: Promise<void> | undefined;
    const workIn = async (copy: LabCopy) => {
      const worker = new SweepWorker(copy, this.sweep);
      if (baseline) await Promise.allSettled([copy.start()]);
      await (baseline ??= worker.takeBaseline());
      await worker.work();
    };
    return Promise.allSettled(Array.from({ length: this.count }, () => this.inTurn(() => this.inCopy(workIn))));
  }

  /** Gives each group of early failures one whole deadline. If the operator then touches an object, each of its cases gets its own. */
  async waitOutDeadline(groups: Case[][]): Promise<void> {
    const retry = (sweepCase: Case) => this.inCopy((copy) => new SweepWorker(copy, this.sweep).retryInFull(sweepCase));
    await allEnded(
      groups.map(async (group) => {
        const doubtful = await this.inCopy((copy) => copy.findRepaired(group));
        await allEnded(doubtful.map((sweepCase) => this.inTurn(retry, sweepCase)));
      }),
    );
  }

  private async inCopy<T>(use: (copy: LabCopy) => Promise<T>): Promise<T> {
    const copy = this.create();
    try {
      return await use(copy);
    } finally {
      await copy.replace();
    }
  }
}

/** As `Promise.all`, but it does not reject while a lab is still running. */
async function allEnded(jobs: Promise<void>[]): Promise<void> {
  await Promise.allSettled(jobs);
  await Promise.all(jobs);
}
