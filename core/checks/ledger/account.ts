import type { Allowances, Assertion, LandedFault } from '../../history/entries.js';
import type { ProgressClock } from '../../history/clock.js';
import type { Deadlines } from '../../openshift/deadlines.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import type { Repairs } from '../repairs.js';

/** What has come of one fault so far. */
export interface Standing {
  /** `pending` has time left. `set-up` is damage that the scenario held or took back. `open` has had no answer. */
  outcome: 'resolved' | 'set-up' | 'pending' | 'open' | 'failed';
  /** What was seen, as the rest of a sentence that begins with the object: "was put right in 2 s". */
  shown: string;
  resolvedAt?: number | undefined;
  /** For damage that was not put right in time: the wall time that it got, and its limit. */
  overdue?: { ms: number; limit: number } | undefined;
}

/** The ledger's record of one fault. */
export interface Account {
  readonly fault: LandedFault;
  standing(): Standing;
}

/** An assertion as the ledger keeps it. */
export interface MetAssertion extends Assertion {
  t: number;
  /** What was seen at the end, if the assertion had stopped holding by then. */
  lapse?: { seen: string; mustLast?: boolean | undefined };
}

/** What the judge shares with the ledger. */
export interface LedgerSetting {
  readonly operators: OperatorIndex;
  readonly clock: ProgressClock;
  readonly deadlines: Deadlines;
  readonly allow: Allowances;
  /** The operators that the scenario answers for. */
  readonly involved: ReadonlySet<string>;
}

/** What an account may ask of the ledger. */
export interface Books extends LedgerSetting {
  readonly repairs: Repairs;
  readonly accounts: readonly Account[];
  readonly assertions: readonly MetAssertion[];
  /** The operators that the scenario expects to be Degraded for now. */
  readonly expectedDegraded: ReadonlySet<string>;
  /** When the author's steps ended, if they have. */
  readonly stepsEndedAt: number | undefined;
  /** The clocks whose pauses hold up the repair of this fault. */
  pausesFor(fault: LandedFault): string[];
  /** Whether the scenario has stopped the fault's operator, and nothing is going to start it again. */
  isStoppedForGood(fault: LandedFault): boolean;
  /** Whether a step of the scenario had a node out of order at `t`, or shortly before. Some trouble is normal then. */
  isNodeDisturbedAt(t: number): boolean;
}
