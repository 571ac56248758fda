import type { Undone } from '../faults/undo.js';
import { describeRef } from '../kube/resources.js';
import type { FaultResult, ScenarioResult } from '../report/results.js';

/** The first of these that holds names the cleanup. */
const CLEANUPS = [
  ['failed', 'failed'],
  ['repaired', 'repaired'],
  ['left', 'partial'],
] as const;

export function summarizeCleanup(undone: Undone[]): Pick<ScenarioResult, 'cleanup' | 'cleanupNotes' | 'stays'> {
  const [, cleanup = 'clean'] = CLEANUPS.find(([outcome]) => undone.some((each) => each.outcome === outcome)) ?? [];
  const stays = undone.filter(({ outcome }) => outcome === 'left').map(({ note }) => note);
  const cleanupNotes = undone.filter(({ outcome }) => outcome !== 'reset').map(({ note }) => note);
  return { cleanup, cleanupNotes, ...(stays.length > 0 && { stays }) };
}

/**
 * Undo cannot tell a setting of ours from damage, and calls both a reset. Where an operator has failed to put a field
 * back, such as a label that we stripped, setting it back was a repair, and the note names what had stayed wrong.
 */
export function countingRepairs(undone: Undone[], faults: FaultResult[]): Undone[] {
  const unrepaired = new Set(
    faults.filter(({ kind, outcome }) => kind === 'damage' && outcome === 'failed').map(({ object }) => object),
  );
  return undone.map((each) => {
    const { outcome, ref, paths = [], note } = each;
    if (outcome !== 'reset' || !ref || paths.length === 0 || !unrepaired.has(describeRef(ref))) return each;
    return { ...each, outcome: 'repaired', note: `${note}, since the operator had not restored ${paths.join(', ')}` };
  });
}
