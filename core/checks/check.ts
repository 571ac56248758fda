import type { Allowances, Entry } from '../history/entries.js';
import type { Finding } from '../base/verdict.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';
import type { OperatorConfig } from '../openshift/resources.js';
import type { Ledger } from './ledger/ledger.js';

/** Something wrong with the cluster. */
export interface Problem {
  /** Names the problem. A later one with the same key replaces it. */
  key: string;
  /** The first line names the object, what was expected, what was seen and when. */
  message: string;
  /** Whose problem it is. In a scenario, it counts only if that operator was disturbed. */
  operator?: string | undefined;
  /** When it began. In a scenario, it counts only if that was after the baseline. */
  since: number;
  /** When a timestamp says that it began, if one does. What went wrong first is the likely cause. */
  began?: number | undefined;
  /** "Secret namespace/name", if it is about one object. */
  object?: string | undefined;
  /** The problem is reported, and fails nothing. */
  isWarning?: boolean | undefined;
  measured?: string;
  limit?: string;
  /** The log lines that prove it. */
  proof?: string[] | undefined;
}

export interface CheckContext {
  readonly deadlines: Deadlines;
  /** The history is one look at the cluster: ages come from timestamps, and no change can be seen. */
  readonly snapshot: boolean;
  /** What timestamps tell of the time before the history counts too: in a dump, and when a live cluster is checked. */
  readonly judgesPast: boolean;
  /** An Insights archive holds only the pods that are in trouble. */
  readonly seesAllPods: boolean;
  /** The steps are those of a shell script or a recorded shell. */
  readonly isScript: boolean;
  readonly allow: Allowances;
  readonly operators: OperatorIndex;
  /** The scenario's faults, and what has come of each. It has seen each entry before a check does. */
  readonly ledger: Ledger;
  fail(problem: Problem): void;
  /**
   * Fails with what `judge` returns, once a tick shows that `limit` ms of progress time have passed since `since`.
   * With a limit of zero it waits only until the other watches have caught up. A pending `key` keeps its first `since`.
   * The time stands still while the API is down, and while `operator` is changing leader.
   */
  failAfter(
    key: string,
    since: number,
    limit: number,
    judge: (elapsed: number) => Omit<Problem, 'key'> | undefined,
    operator?: string,
  ): void;
  /** What is pending under this key is over. */
  cancel(key: string): void;
  /** What has failed under this key turns out to have been expected. */
  withdraw(key: string): void;
  /** Something may be beginning, so a quiet period must not end before `until`. */
  keepWatching(until: number, operator?: string): void;
  /** A timestamp on the history's axis. */
  timeOf(timestamp: string | null | undefined): number | undefined;
  /** A time, as a finding should show it. */
  when(t: number): string;
  configOf(operator: Operator): OperatorConfig | undefined;
}

/** What a check says if it has not failed. `passed` is a claim that something was inspected. */
export type Conclusion = Pick<Finding, 'message' | 'measured' | 'limit'> & {
  verdict: 'passed' | 'inconclusive' | 'not-applicable';
};

/** A reducer over a history. It has no clock and does no I/O, so it judges a live run, a recording and a dump alike. */
export interface Check<Id extends string = string> {
  id: Id;
  /** `real` is the entry before redaction. The built-in checks go by `entry`, so that a recording gives the same findings. */
  start(context: CheckContext): { observe(entry: Entry, real?: Entry): void; finish(): Conclusion };
}

export function notCollected(what: string): Conclusion {
  return { verdict: 'not-applicable', message: `Not collected: ${what}.` };
}
