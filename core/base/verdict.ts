/** From worst to best. */
export const VERDICTS = ['failed', 'inconclusive', 'blocked', 'passed', 'not-applicable'] as const;

export type Verdict = (typeof VERDICTS)[number];

/** What one check concluded from one history. */
export interface Finding {
  check: string;
  verdict: Verdict;
  /** The first line names the object, what was expected and what was seen. */
  message: string;
  /** The value that was measured, and the limit on it, as text. */
  measured?: string | undefined;
  limit?: string | undefined;
  /** When it failed, in milliseconds since the history began. */
  at?: number | undefined;
  /** The log lines that prove it. */
  proof?: string[] | undefined;
}

/** Ends a scenario, or a run, with a verdict other than `passed`. */
export class Stop extends Error {
  constructor(
    readonly verdict: Exclude<Verdict, 'passed'>,
    message: string,
  ) {
    super(message);
  }
}

/** The worst verdict wins, and nothing is `passed` unless something passed. */
export function worstOf(verdicts: Verdict[]): Verdict {
  return VERDICTS.find((verdict) => verdicts.includes(verdict)) ?? 'not-applicable';
}

export function exitCodeOf(verdict: Verdict): number {
  if (verdict === 'passed') return 0;
  return verdict === 'failed' ? 1 : 3;
}

export interface Decision {
  verdict: Verdict;
  reason: string;
}
