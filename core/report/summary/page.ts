import { describePlatform } from '../../openshift/identify.js';
import { firstLine } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { conformanceMatrix } from '../grid/conformance.js';
import { GRID_STYLE } from '../grid/table.js';
import { isCase, sweepSections } from '../grid/sweep-sections.js';
import { markup, type Content } from '../markup.js';
import { worstFirst } from '../outcome.js';
import { commandToRepeat } from '../repeat.js';
import type { Results, ScenarioResult } from '../results.js';
import { elapsedMs, factsOf, LAB_CAUTION, labParts, partsOf, utc, VERDICT_WORDS } from '../wording.js';
import { pageOf, type Banner } from './frame.js';
import { anchorOf, type FileLink } from './links.js';
import { folded, list } from './parts.js';
import { scenarioSection } from './scenario.js';
import { toolbar, TOOLBAR_STYLE } from './toolbar.js';

/** The run's reason quotes its worst scenario, which becomes a link. A case's id is too long to read, so it is put in words. */
function linkedReason({ reason, scenarios }: Results): Content {
  const quoteOf = (scenario: ScenarioResult) => `${scenario.id}: ${firstLine(scenario.reason)}`;
  const worst = worstFirst(scenarios).find((scenario) => reason.includes(quoteOf(scenario)));
  if (!worst) return reason;
  const link = (text: string) => markup`<a href="#${anchorOf(worst.id)}">${text}</a>`;
  const start = reason.indexOf(quoteOf(worst));
  const words = worst.cause
    ? [`${worst.cause}. Seen after: `, link(worst.title)]
    : [link(isCase(worst) ? worst.title : worst.id), `: ${firstLine(worst.reason)}`];
  return [reason.slice(0, start), words, reason.slice(start + quoteOf(worst).length)];
}

function bannerOf(results: Results): Omit<Banner, 'kind'> {
  const { verdict, cluster, job } = results;
  const lab = labParts(cluster);
  const gist = [
    cluster.name,
    cluster.version,
    !cluster.lab && describePlatform(cluster.platform),
    job,
    utc(results.startedAt),
    formatDuration(elapsedMs(results)),
  ];
  return {
    verdict,
    ...(verdict === 'passed' ? { tally: results.reason } : { reason: linkedReason(results) }),
    meaning: verdict !== 'failed' && verdict !== 'passed' && VERDICT_WORDS[verdict].meaning,
    gist: gist.filter(Boolean).join(' · '),
    facts: [...factsOf(results), ...partsOf(results), ...(lab ? [['In the lab', lab]] : [])],
    notices: cluster.lab ? [['Lab', LAB_CAUTION]] : [],
    command: commandToRepeat(results),
  };
}

/** One line for each scenario, the worst first. Only a scenario that is the reader's one concern is unfolded. */
function scenarioList(scenarios: ScenarioResult[], results: Results): Content {
  const troubled = scenarios.filter(
    ({ verdict, startedAt, cleanup }) =>
      cleanup === 'failed' || (startedAt && verdict !== 'passed' && verdict !== 'not-applicable'),
  );
  const concerns = scenarios.length === 1 ? scenarios : troubled;
  const sections = worstFirst(scenarios).map((scenario) =>
    scenarioSection(scenario, results, { isOpen: concerns.length === 1 && concerns[0] === scenario }),
  );
  const columns = markup`<p class="columns"><span>Scenario</span><span class="time">Recovery</span><span class="time">Took</span></p>`;
  return sections.length > 0 && markup`<section class="card overview list">${columns}${sections}</section>`;
}

/** recovery-summary.html, for a run or a sweep. `files` are those that it links to. */
export function summaryPage(results: Results, files: FileLink[] = []): string {
  const { leftOut, scenarios } = results;
  const omissions = list(leftOut.map(({ id, reason }) => markup`<code>${id}</code>: ${reason}`));
  const isSweep = scenarios.some(isCase);
  const matrix = conformanceMatrix(scenarios);
  return pageOf(
    { ...bannerOf(results), kind: isSweep ? 'Sweep' : 'Run', files },
    [
      toolbar(scenarios),
      matrix,
      scenarioList(
        scenarios.filter((scenario) => !isCase(scenario)),
        results,
      ),
      sweepSections(results),
      omissions && markup`<section class="card">${folded(`Left out (${leftOut.length})`, omissions)}</section>`,
    ],
    markup`${TOOLBAR_STYLE}${(isSweep || matrix !== undefined) && GRID_STYLE}`,
  );
}
