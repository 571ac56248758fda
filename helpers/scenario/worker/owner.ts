import type { Undone } from '../../disrupt/undo.js';
import type { Credentials } from '../../kube/transport.js';
import type { Scope } from '../../kube/resources.js';
import type { Deadlines } from '../../openshift/deadlines.js';
import type { ClusterIdentity } from '../../openshift/identify.js';
import type { Operator } from '../../openshift/operators/operator.js';
import type { ScenarioResult, Step } from '../../report/results.js';

/** All that a worker needs to run one scenario. */
export interface Assignment {
  runId: string;
  server: string;
  proxy?: string | undefined;
  skew: number;
  salt: string;
  cluster: ClusterIdentity;
  deadlines: Deadlines;
  out: string;
  /** The index. */
  operators: Operator[];
  /** What the rehearsal touched. These are watched from the start, but the live steps decide who is judged. */
  expectedOperators: string[];
  scopes: Scope[];
  /** Why the rehearsal ended early, if it did. */
  incomplete?: string | undefined;
  /** From 1, under `--repeat`. */
  round: number;
  ignoredOperators: string[];
  /** Its failure does not block the scenarios after it. */
  keepGoing?: boolean | undefined;
  /** The scenario before this one has just seen the cluster quiet. */
  wasQuiet: boolean;
}

export type Progress =
  | { finished: Step }
  /** `left` is in milliseconds. */
  | { awaiting: string; seen: string; left: number };

/**
 * The process that owns a run: the command line, or Playwright's global setup. Playwright replaces its worker after
 * each failure, so whatever outlasts one scenario (credentials, the Lease, the salt, "block the rest") is asked of it.
 */
export interface Owner {
  begin(id: string): Promise<Assignment | { declined: string }>;
  credentials(refused: boolean): Promise<Credentials>;
  /** Rejects, with the reason, when the run must stop. */
  untilStopped(): Promise<never>;
  /** Resolves while we have consent and hold the Lease. */
  mayWrite(): Promise<void>;
  progress(progress: Progress): Promise<void>;
  cleanUp(): Promise<Undone[]>;
  /** `blocksRest` says why no further disruptive scenario may start. Resolves with whether another round is due. */
  end(ending: { result: ScenarioResult; blocksRest: string | undefined }): Promise<boolean>;
}

/** Where a round's recording goes, relative to the output folder. */
export function recordingOf(id: string, round: number): string {
  return `recordings/${id}${round > 1 ? `.round-${round}` : ''}.jsonl.gz`;
}
