/** What any operator should keep to, whatever is done to its objects. */
export const LAWS = {
  'heals-or-says-so': 'It heals, or says so',
  contains: 'It contains bad values',
  'goes-quiet': 'It goes quiet',
  'no-panic': 'It does not panic',
  'same-end-state': 'It ends in the same state',
  'follows-its-spec': 'It follows its spec',
} as const;

export type Law = keyof typeof LAWS;

export const LAW_MEANINGS: Record<Law, string> = {
  'heals-or-says-so': 'The operator restores what it owns, or else turns Degraded.',
  contains: 'It leaves no bad or missing value in what its operand runs on.',
  'goes-quiet': 'It does not loop, and it settles once the disturbance is undone.',
  'no-panic': 'It logs no panic, and does not crash.',
  'same-end-state':
    'A repair that is cut short ends where an undisturbed one does, with nothing missing, left over or lost.',
  'follows-its-spec':
    'It acts on a change to its own resource, takes that back with the change, and cleans up after a deletion.',
};

export const LAW_NAMES = Object.keys(LAWS) as [Law, ...Law[]];

export const HEALINGS = ['by itself', 'after a nudge', 'while busy', 'said so', 'not needed'] as const;

/** How much a failure matters, worst first. */
export const SEVERITIES = ['panic', 'loop', 'breaks the operand', 'harmless drift'] as const;
export type Severity = (typeof SEVERITIES)[number];
