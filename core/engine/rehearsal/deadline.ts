import { setImmediate } from 'node:timers/promises';
import { formatDuration } from '../../base/durations.js';
import { sharedAbort } from '../../base/pause.js';
import { Stop } from '../../base/verdict.js';

const TICK = 100;

/**
 * Ends a rehearsal. Nothing changes in one, so a spec that waits for a change in a loop of its own would wait for ever.
 * The time that the cluster takes to answer does not count.
 */
export class RehearsalDeadline {
  /** Aborts at the deadline, when the run is interrupted, and when the rehearsal is over. */
  readonly signal: AbortSignal;
  private readonly ending = sharedAbort();
  private readonly timer: NodeJS.Timeout;
  private reads = 0;

  constructor(limit: number, interrupted: AbortSignal) {
    this.signal = AbortSignal.any([interrupted, this.ending.signal]);
    let spent = 0;
    this.timer = setInterval(() => {
      if (this.reads === 0) spent += TICK;
      if (spent < limit) return;
      const why = `the spec was still running after ${formatDuration(limit)}. Nothing changes in a rehearsal, so wait with expect() and not in a loop`;
      this.ending.abort(new Stop('inconclusive', why));
    }, TICK);
  }

  /**
   * Lets timers and signals in, which a loop over what has been read already would never do. Once the rehearsal has ended
   * this never resolves, since a spec's loop might catch an error and go on.
   */
  async checkpoint(): Promise<void> {
    await setImmediate();
    if (this.ending.signal.aborted) await new Promise(() => {});
    this.signal.throwIfAborted();
  }

  async whileReading<T>(read: Promise<T>): Promise<T> {
    this.reads++;
    try {
      return await read;
    } finally {
      this.reads--;
    }
  }

  close(): void {
    clearInterval(this.timer);
    this.ending.abort(new Stop('inconclusive', 'The rehearsal is over.'));
  }
}
