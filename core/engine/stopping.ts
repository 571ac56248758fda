import { setMaxListeners } from 'node:events';

/** After a signal, a script's `trap` may run for this long. It comes out of the time for undo. */
export const TRAP_GRACE = 3000;

/** Lets a scenario's programs clean up. `hurry` aborts when the whole run has been told to stop, so time is short. */
export type WindDown = (hurry: AbortSignal) => Promise<void>;

/**
 * Ends a scenario. While `windDown` is set, `signal` aborts only once that has resolved, with the first reason that
 * was given. Until then writes are admitted and journalled as ever, which is how a script's `trap` gets to clean up.
 */
export class Stopping extends AbortController {
  windDown: WindDown | undefined;
  private windingDown: Promise<void> | undefined;
  private readonly hurrying = new AbortController();

  constructor() {
    super();
    setMaxListeners(0, this.signal);
  }

  override abort(reason: unknown): void {
    if (this.signal.aborted || this.windingDown) return;
    if (this.windDown) this.windingDown = this.windDown(this.hurrying.signal).finally(() => super.abort(reason));
    else super.abort(reason);
  }

  /** As `abort`, when the whole run must stop. Resolves once `signal` has aborted. */
  async interrupt(reason: unknown): Promise<void> {
    this.hurrying.abort();
    this.abort(reason);
    await this.windingDown;
  }
}
