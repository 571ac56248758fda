import { plain } from '../../core/base/text.js';
import type { Finding, Stop } from '../../core/base/verdict.js';
import type { Judge, JudgedProblem } from '../../core/checks/judge.js';
import type { Overview } from '../../core/history/overview.js';
import type { Scrubber } from '../../core/history/scrubber.js';
import type { CheckProblem, Judged } from '../../core/report/check/results.js';

/** What a judge has concluded, fit to be shown. `unseen` says why its view was cut short, if it was. */
export function judgedBy(judge: Judge, overview: Overview, scrubber: Scrubber, unseen?: Stop): Judged {
  const clean = (text: string) => plain(scrubber.scrub(text));
  const findings = judge.finish().findings.map((finding): Finding => {
    if (unseen && finding.verdict !== 'failed')
      return { check: finding.check, verdict: unseen.verdict, message: clean(unseen.message) };
    return { ...finding, message: clean(finding.message), proof: finding.proof?.map(clean) };
  });
  const shown = ({ check, operator, object, message, proof }: JudgedProblem): CheckProblem => ({
    check,
    operator: operator ?? null,
    object: object ?? null,
    message: clean(message),
    proof: proof?.map(clean),
  });
  const all = judge.problems();
  return {
    overview,
    findings,
    problems: all.filter(({ counts }) => counts).map(shown),
    warnings: all.filter(({ counts }) => !counts).map(shown),
  };
}
