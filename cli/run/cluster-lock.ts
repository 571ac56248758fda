import { setMaxListeners } from 'node:events';
import { Stop } from '../../core/base/verdict.js';
import { JOURNAL_NAMESPACE } from '../../core/faults/journal.js';
import { RunLease } from './lease.js';
import { summarized } from '../../core/faults/summary.js';
import { undoJournal, type Undone } from '../../core/faults/undo.js';
import { messageOf } from '../../core/base/errors.js';
import { refuseUnfinishedJournal, restoreCommand } from './admission.js';
import { TRAP_GRACE } from '../../core/engine/stopping.js';
import { after } from './signals.js';
import type { Target } from './target.js';

/** Undo may use this much of Prow's 15 s of grace. The rest is for the reports. */
const UNDO_GRACE = 8000;

/** Our hold on a cluster: the Lease, the journal that it guards, and the gate that every write passes. */
export class ClusterLock {
  readonly lease: RunLease;
  /** Aborts when nothing may go on: at a signal, on losing the Lease, or when the lab has crashed. */
  readonly stopped: AbortSignal;
  /** As `stopped`, but a signal leaves a script's `trap` the time to write. */
  readonly stoppedAfterTrap: AbortSignal;
  /** Why the Lease could not be taken. */
  refusal: string | undefined;
  private acquiring: Promise<void> | undefined;
  /** Whether the journal may hold something. */
  private isDirty = false;
  private undoing: Promise<unknown> = Promise.resolve();
  private readonly outOfTime: AbortSignal;

  constructor(private readonly target: Target) {
    this.lease = new RunLease(target.client, target.runId, target.deadlines, restoreCommand(target));
    this.outOfTime = after(target.signal, UNDO_GRACE);
    // Whatever an operator does after that is the lab's fault.
    const crash = new AbortController();
    void target.lab?.crashed.then(({ message }) =>
      crash.abort(new Stop('inconclusive', `The lab has crashed: ${message}`)),
    );
    this.stopped = AbortSignal.any([target.signal, this.lease.lost.signal, crash.signal]);
    this.stoppedAfterTrap = AbortSignal.any([after(target.signal, TRAP_GRACE), this.lease.lost.signal, crash.signal]);
    setMaxListeners(0, this.stopped, this.stoppedAfterTrap);
  }

  /** The Lease is taken at the first write, so that a run that is blocked by its preflight has written nothing. */
  async mayWrite(stopped = this.stopped): Promise<void> {
    stopped.throwIfAborted();
    await (this.acquiring ??= this.acquire());
    await this.lease.confirm(stopped);
    stopped.throwIfAborted();
    this.markDirty();
  }

  /** From now on the journal must be undone before our namespace can go. */
  markDirty(): void {
    this.isDirty = true;
  }

  /** Never throws: what could not be undone is in the result, with the way to try again. */
  async undo(): Promise<Undone[]> {
    const undone = summarized(await this.undoEach());
    const last = undone.findLast(({ outcome }) => outcome === 'failed');
    if (last) last.note = `${last.note.replace(/\.$/, '')}. To try again, run: ${restoreCommand(this.target)}`;
    return undone;
  }

  /** The same, with a line for every object. */
  undoEach(): Promise<Undone[]> {
    const undone = this.undoing.then(() => (this.isDirty ? this.undoNow() : []));
    this.undoing = undone;
    return undone;
  }

  /** Lets our namespace go with whatever the journal still holds. */
  abandon(): void {
    this.isDirty = false;
  }

  /** Gives up the Lease. Unless the journal still holds something, our namespace goes too. Returns what is left. */
  async leave({ awaitRemoval = false } = {}): Promise<string | undefined> {
    const { lease, target } = this;
    await this.acquiring?.catch(() => undefined);
    if (!lease.isHeld) return undefined;
    try {
      await lease.release(!this.isDirty, after(this.outOfTime, 1000));
      if (this.isDirty || lease.lost.signal.aborted || !awaitRemoval || target.signal.aborted) return undefined;
      return (await lease.awaitRemoval(target.signal))
        ? undefined
        : `The namespace ${JOURNAL_NAMESPACE} is still terminating.`;
    } catch (error) {
      return `Could not remove the Lease and the namespace ${JOURNAL_NAMESPACE} (${messageOf(error)}). To remove them, run: ${restoreCommand(target)}`;
    }
  }

  private async acquire(): Promise<void> {
    try {
      await this.lease.acquire(this.target.signal);
      await refuseUnfinishedJournal(this.target).catch(async (error: unknown) => {
        // That journal is someone else's, and must outlast our leaving.
        await this.lease.release(false);
        throw error;
      });
    } catch (error) {
      this.refusal = this.target.scrubber.scrub(messageOf(error));
      throw error;
    }
  }

  private async undoNow(): Promise<Undone[]> {
    const { client, scrubber, deadlines } = this.target;
    const signal = this.outOfTime;
    const options = { signal, before: () => this.lease.confirm(signal) };
    const undone = await undoJournal({
      client,
      scrubber,
      options,
      deadline: deadlines.recreate,
      rolloutDeadline: deadlines.settle,
    }).catch((error: unknown): Undone[] => [
      { outcome: 'failed', note: `Could not read the journal: ${scrubber.scrub(messageOf(error))}`, isUntried: true },
    ]);
    this.isDirty = undone.some(({ outcome }) => outcome === 'failed');
    return undone;
  }
}
