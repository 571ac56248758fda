import type { ScenarioResult } from '../results.js';
import { GAPS } from './builder.js';

const TOTALS =
  "A row's total counts the whole recording, cleanup included. A check counts only what it holds against the operator, " +
  'and stops when it fails, so its figure can be lower.';

const HARMLESS_GAPS =
  'The gaps in the watch leave the verdict standing. After each, the objects were listed again, and waits were judged on ' +
  'that state. A check or step that needs every change is inconclusive if its objects changed in a gap, and none was.';

/** Explains what in a timeline seems to contradict the verdict or a finding. */
export function captionsOf({ verdict, findings, timeline }: ScenarioResult): string[] {
  const hasFinding = (wanted: ScenarioResult['verdict']) => findings.some((finding) => finding.verdict === wanted);
  const hasGaps = timeline?.rows.some(({ label }) => label === GAPS);
  return [
    ...(timeline && hasFinding('failed') ? [TOTALS] : []),
    ...(hasGaps && verdict === 'passed' && !hasFinding('inconclusive') ? [HARMLESS_GAPS] : []),
  ];
}
