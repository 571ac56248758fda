import type { Undone } from '../../core/faults/undo.js';
import type { Assignment, Progress } from '../../core/engine/assignment.js';
import type { RunOutcome } from '../../core/engine/runner.js';
import type { Credentials } from '../../core/kube/transport.js';

/** The scenario is not to run. It has this verdict already, or null if it was not selected. */
export interface Declined {
  declined: Pick<RunOutcome['result'], 'verdict' | 'reason'> | null;
}

/**
 * The process that owns a run: the command line, or Playwright's global setup. Playwright replaces its worker after
 * each failure, so whatever outlasts one scenario (credentials, the Lease, the salt, "block the rest") is asked of it.
 */
export interface Owner {
  begin(id: string): Promise<Assignment | Declined>;
  credentials(refused: boolean): Promise<Credentials>;
  /** Rejects, with the reason, when the run must stop. */
  untilStopped(): Promise<never>;
  /** Resolves while we have consent and hold the Lease. */
  mayWrite(): Promise<void>;
  progress(progress: Progress): Promise<void>;
  cleanUp(): Promise<Undone[]>;
  /** Resolves with whether another round is due. */
  end(ending: Pick<RunOutcome, 'result' | 'wasRefused'>): Promise<boolean>;
}
