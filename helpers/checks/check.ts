import type { Allowances, Entry } from '../history/entries.js';
import type { Finding } from '../base/verdict.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { Operator } from '../openshift/operators/known.js';
import type { OperatorConfig } from '../openshift/resources.js';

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
  measured?: string;
  limit?: string;
}

export interface CheckContext {
  readonly deadlines: Deadlines;
  /** The history is one look at the cluster: ages come from timestamps, and no change can be seen. */
  readonly snapshot: boolean;
  /** What timestamps tell of the time before the history counts too: in a dump, and when a live cluster is checked. */
  readonly judgesPast: boolean;
  readonly allow: Allowances;
  fail(problem: Problem): void;
  /**
   * Fails with what `judge` returns, once a tick shows that `limit` ms of progress time have passed since `since`.
   * With a limit of zero it waits only until the other watches have caught up. A pending `key` keeps its first `since`.
   */
  failAfter(
    key: string,
    since: number,
    limit: number,
    judge: (elapsed: number) => Omit<Problem, 'key'> | undefined,
  ): void;
  cancel(key: string): void;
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
  start(context: CheckContext): { observe(entry: Entry): void; finish(): Conclusion };
}

/** When the state in an entry began, as far as blame goes: what we found was there before we came. */
export function onsetOf(entry: { t: number; initial?: boolean }): number {
  return entry.initial ? -Infinity : entry.t;
}

export function notCollected(what: string): Conclusion {
  return { verdict: 'not-applicable', message: `Not collected: ${what}.` };
}
