import { plain } from '../../core/base/text.js';
import type { Finding, Stop } from '../../core/base/verdict.js';
import type { Judge, JudgedProblem } from '../../core/checks/judge.js';
import type { Overview } from '../../core/history/overview.js';
import type { FileFinder } from '../../core/history/recording/reader.js';
import type { Scrubber } from '../../core/history/scrubber.js';
import type { CheckProblem, Judged } from '../../core/report/check/results.js';
import { decide } from '../../core/checks/ledger/verdict.js';

const ONLY_QUOTED =
  'The input only quotes some lines of a log, which cannot show that all is well. Give the whole log.';

interface Circumstances {
  /** Why the view of a live cluster was cut short, if it was. */
  unseen?: Stop | undefined;
  findFile?: FileFinder | undefined;
}

/** What a judge has concluded, fit to be shown. */
export function judgedBy(
  judge: Judge,
  overview: Overview,
  scrubber: Scrubber,
  { unseen, findFile }: Circumstances = {},
): Judged {
  const clean = (text: string) => plain(scrubber.scrub(text));
  const findings = judge.finish().findings.map((finding): Finding => {
    if (unseen && finding.verdict !== 'failed')
      return { check: finding.check, verdict: unseen.verdict, message: clean(unseen.message) };
    if (overview.isExcerpt && finding.verdict === 'passed')
      return { check: finding.check, verdict: 'not-applicable', message: ONLY_QUOTED };
    return { ...finding, message: clean(finding.message), proof: finding.proof?.map(clean) };
  });
  const shown = ({ check, operator, object, message, proof }: JudgedProblem): CheckProblem => ({
    check,
    operator: operator ?? null,
    object: object ?? null,
    message: clean(message),
    proof: proof?.map(clean),
    file: clean(findFile?.({ check, object, proof }) ?? '') || undefined,
  });
  const all = judge.problems();
  // A recording from before format 3 does not say how its scenario ended.
  const decision = judge.ledger.ending && decide(judge);
  return {
    scenario: decision && { ...decision, reason: clean(decision.reason) },
    overview,
    availability: { ...judge.availability.figures(), remark: judge.availability.remark() },
    findings,
    problems: all.filter(({ counts }) => counts).map(shown),
    warnings: all.filter(({ counts }) => !counts).map(shown),
  };
}
