import type { Undone } from '../faults/undo.js';
import type { ScenarioResult } from '../report/results.js';

export function summarizeCleanup(undone: Undone[]): Pick<ScenarioResult, 'cleanup' | 'cleanupNotes'> {
  const has = (outcome: Undone['outcome']) => undone.some((each) => each.outcome === outcome);
  const cleanup = has('failed') ? 'failed' : has('repaired') ? 'repaired' : 'clean';
  return { cleanup, cleanupNotes: undone.filter(({ outcome }) => outcome !== 'reset').map(({ note }) => note) };
}
