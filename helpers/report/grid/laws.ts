/** What any operator should keep to, whatever is done to its objects. */
export const LAWS = {
  'heals-or-says-so': 'It heals, or says so',
  contains: 'It contains bad values',
  'goes-quiet': 'It goes quiet',
  'no-panic': 'It does not panic',
} as const;

export type Law = keyof typeof LAWS;

export const LAW_NAMES = Object.keys(LAWS) as [Law, ...Law[]];

export const HEALINGS = ['by itself', 'after a nudge', 'while busy', 'said so', 'not needed'] as const;

/** What the result of a sweep's case has beyond that of a scenario. */
export interface CaseFields {
  /** "Kind namespace/name", or "Kind name". */
  object?: string | undefined;
  /** "none" is the operator left alone. After a colon comes the field that was disturbed. */
  disturbance?: string | undefined;
  /** The law that it broke. */
  law?: Law | undefined;
  operator?: string | undefined;
  role?: 'owned' | 'input' | undefined;
  /** Why the object was chosen. */
  why?: string[] | undefined;
  /** How it kept the first law. */
  healing?: (typeof HEALINGS)[number] | undefined;
  /** Failures with the same words here are likely to have one cause. */
  cause?: string | undefined;
  /** The reason that the config gives for this failure, which then fails no run. */
  knownFailure?: string | undefined;
  /** The source of a scenario that repeats the failure. */
  spec?: string | undefined;
}
