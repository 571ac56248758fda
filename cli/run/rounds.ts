import { count } from '../../core/base/text.js';
import { VERDICTS, worstOf } from '../../core/base/verdict.js';
import type { ScenarioResult } from '../../core/report/results.js';

/** One result for all rounds of a scenario: that of the first round with the worst verdict. */
export function ofRounds(all: ScenarioResult[], last: ScenarioResult): ScenarioResult {
  const worst = worstOf(all.map(({ verdict }) => verdict));
  const shown = all.find(({ verdict }) => verdict === worst) ?? last;
  const rounds = all.map(({ verdict, reason, durationMs, recording }) => ({ verdict, reason, durationMs, recording }));
  // Only the last round's cleanup can have failed, and that must not go unseen.
  const { cleanup, cleanupNotes } = last.cleanup === 'failed' ? last : shown;
  // What any round has left behind is still there.
  const stays = [...new Set(all.flatMap((round) => round.stays ?? []))];
  if (stays.length === 0) return { ...shown, cleanup, cleanupNotes, rounds };
  const notes = [...new Set([...cleanupNotes, ...stays])];
  return { ...shown, cleanup: cleanup === 'clean' ? 'partial' : cleanup, cleanupNotes: notes, stays, rounds };
}

/** "Of 10 rounds, 3 failed (30%), 7 passed (70%)." */
export function describeRate(rounds: NonNullable<ScenarioResult['rounds']>): string {
  const shares = VERDICTS.flatMap((verdict) => {
    const amount = rounds.filter((round) => round.verdict === verdict).length;
    return amount > 0 ? `${amount} ${verdict} (${Math.round((100 * amount) / rounds.length)}%)` : [];
  });
  return `Of ${count(rounds.length, 'round')}, ${shares.join(', ')}.`;
}
