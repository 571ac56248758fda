import type { Undone } from '../faults/undo.js';
import type { ScenarioResult } from '../report/results.js';

/** The first of these that holds names the cleanup. */
const CLEANUPS = [
  ['failed', 'failed'],
  ['repaired', 'repaired'],
  ['left', 'partial'],
] as const;

export function summarizeCleanup(undone: Undone[]): Pick<ScenarioResult, 'cleanup' | 'cleanupNotes'> {
  const [, cleanup = 'clean'] = CLEANUPS.find(([outcome]) => undone.some((each) => each.outcome === outcome)) ?? [];
  return { cleanup, cleanupNotes: undone.filter(({ outcome }) => outcome !== 'reset').map(({ note }) => note) };
}
