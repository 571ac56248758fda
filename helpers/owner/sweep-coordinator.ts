import { setMaxListeners } from 'node:events';
import { messageOf } from '../base/errors.js';
import { count } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import type { ScenarioResult } from '../report/results.js';
import { summarizeCleanup } from '../engine/cleanup.js';
import { unjudged } from '../sweep/case-results.js';
import { excusingKnown, fixedAmong } from '../sweep/known-failures.js';
import type { SweepPlan } from '../sweep/plan.js';
import { sweep, type SweepHost } from '../sweep/sweep.js';
import { refuseUnfinishedJournal } from './admission.js';
import type { ClusterLock } from './cluster-lock.js';
import type { SweepOptions } from './sweep-admission.js';
import type { Target } from './target.js';
import type { Terminal } from './terminal.js';

/** Sweeps one operator after another under the Lease, and sees that each case gets a verdict. */
export class SweepCoordinator {
  private readonly results = new Map<string, ScenarioResult>();
  private readonly stopped: AbortSignal;
  private acquiring: Promise<void> | undefined;
  private hasWritten = false;

  constructor(
    private readonly target: Target,
    private readonly lock: ClusterLock,
    private readonly options: SweepOptions,
    private readonly terminal: Terminal,
  ) {
    this.stopped = AbortSignal.any([target.signal, lock.lease.lost.signal]);
    setMaxListeners(0, this.stopped);
  }

  async run(plans: SweepPlan[], refusal: Stop | undefined): Promise<ScenarioResult[]> {
    let ending: unknown = refusal;
    const all: ScenarioResult[] = [];
    for (const plan of plans.filter(({ cases }) => cases.length > 0)) {
      const { operator, cases } = plan;
      const objects = new Set(cases.map(({ target }) => target)).size;
      this.terminal.log(`${operator.name}  ${count(cases.length, 'case')}, on ${count(objects, 'object')}`);
      ending ??= await sweep(this.target, plan, this.hostFor(operator.name)).catch((error: unknown) => error);
      const { verdict, message } = this.stopFor(ending);
      const own = cases.map((each) => this.results.get(each.id) ?? unjudged(operator, each, verdict, message));
      const results = [...[...this.results.values()].filter((each) => !own.includes(each)), ...own];
      this.results.clear();
      all.push(...results);
      const cleanup = summarizeCleanup(await this.lock.undo());
      // An undo that failed for a case has just been tried again.
      for (const each of results)
        if (each.cleanup === 'failed' && cleanup.cleanup !== 'failed') each.cleanup = 'repaired';
      const last = results.find((each) => each.cleanup === 'failed') ?? results.at(-1);
      if (last && cleanup.cleanup === 'failed') {
        Object.assign(last, cleanup);
        this.terminal.failedCleanup(cleanup.cleanupNotes);
        ending ??= new Stop(
          'blocked',
          `The cleanup after the sweep of ${operator.name} failed, so nothing more is disturbed.`,
        );
      }
    }
    await this.acquiring?.catch(() => undefined);
    for (const [{ object, disturbance, reason }, result] of fixedAmong(all, this.options.knownFailures)) {
      const news = `Fixed: the known failure of ${object}, ${disturbance} (${reason}) no longer occurs. Take it out of the config.`;
      result.warnings.push(news);
      this.terminal.say(news);
    }
    return all;
  }

  private stopFor(ending: unknown): Stop {
    const cause: unknown = this.stopped.aborted ? this.stopped.reason : ending;
    const message = this.target.scrubber.scrub(cause === undefined ? 'It never started.' : messageOf(cause));
    if (cause instanceof Stop) return new Stop(cause.verdict, message);
    return new Stop(this.hasWritten ? 'inconclusive' : 'blocked', message);
  }

  private hostFor(operator: string): SweepHost {
    const { terminal, options, stopped } = this;
    return {
      out: options.out,
      ignoredOperators: options.ignoredOperators,
      batchSize: options.batchSize,
      isFresh: this.target.lab !== undefined && !this.hasWritten,
      stopped,
      mayWrite: () => this.mayWrite(),
      log: (line) => terminal.log(`${operator}  ${this.target.scrubber.scrub(line)}`),
      progress: (doing, done, total, left) =>
        terminal.status(`${operator}  `, `${done} of ${total} cases tried. ${doing}`, left),
      decided: (found) => {
        const result = excusingKnown(found, options.knownFailures);
        this.results.set(result.id, result);
        const subject = `${result.object}, ${result.disturbance}${result.law ? ` (${result.law})` : ''}`;
        if (result.law || result.verdict === 'inconclusive') terminal.verdict(result.verdict, subject, result.reason);
      },
    };
  }

  private async mayWrite(): Promise<void> {
    this.stopped.throwIfAborted();
    await (this.acquiring ??= takeCluster(this.target, this.lock));
    await this.lock.lease.confirm(this.stopped);
    this.stopped.throwIfAborted();
    this.hasWritten = true;
    this.lock.markDirty();
  }
}

async function takeCluster(target: Target, { lease }: ClusterLock): Promise<void> {
  await lease.acquire(target.signal);
  await refuseUnfinishedJournal(target).catch(async (error: unknown) => {
    // That journal is someone else's, and must outlast our leaving.
    await lease.release(false);
    throw error;
  });
}
