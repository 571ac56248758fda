import type { Scope } from '../kube/resources.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { ClusterIdentity } from '../openshift/identify.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { Step } from '../report/results.js';

/** All that the runner needs to run one scenario. */
export interface Assignment {
  runId: string;
  server: string;
  proxy?: string | undefined;
  http2?: boolean | undefined;
  namespace?: string | undefined;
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
  /** The user has consented to commands in containers and on nodes. */
  mayExec?: boolean | undefined;
  /** A failure of this scenario does not block the scenarios after it. */
  keepGoing?: boolean | undefined;
  /** The scenario before this one has just seen the cluster quiet. */
  wasQuiet: boolean;
  /** Whoever assigns it has seen to the cluster's health. */
  skipsPreflight?: boolean;
  /** A pass keeps no recording, timeline or logs. A sweep has hundreds. */
  isBrief?: boolean;
  /** A lab's operator may be restarted, to show sooner that it repairs nothing. See `endDeadlineEarly`. */
  endsDeadlineEarly?: boolean;
  auditLog?: string | undefined;
}

export type Progress =
  | { finished: Step }
  /** A command of a script has begun. */
  | { started: Step }
  /** Lines that a script has printed. Private ones may hold part of a Secret, and are for an interactive terminal only. */
  | { output: string; isPrivate: boolean }
  /** `left` is in milliseconds. */
  | { awaiting: string; seen: string; left: number };

/** Where a round's recording goes, relative to the output folder. */
export function recordingOf(id: string, round: number): string {
  return `recordings/${id}${round > 1 ? `.round-${round}` : ''}.jsonl.gz`;
}
