import { firstLine } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { GRID_STYLE } from '../grid/table.js';
import { isCase, sweepSections } from '../grid/sweep-sections.js';
import { markup, type Content, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import { commandToRepeat } from '../repeat.js';
import type { Results, ScenarioResult } from '../results.js';
import { pageOf } from './frame.js';
import { anchorOf, type FileLink } from './links.js';
import { bugLinks, cell, chip, list, table } from './parts.js';
import { scenarioSection } from './scenario.js';
import { factsOf, labNotice, partsOf, rateOf, recoveryTime, tally, VERDICT_WORDS } from '../wording.js';

function overviewRow(scenario: ScenarioResult): Markup {
  const { id, title, bugs, verdict, reason, cleanup, startedAt, durationMs } = scenario;
  const remarks = [rateOf(scenario), verdict !== 'passed' && firstLine(reason)];
  return markup`<td class="tight">${chip(verdict)}</td><td class="name"><a href="#${anchorOf(id)}"><code>${id}</code></a></td>
<td class="wide"><b>${title}</b> ${cleanup === 'failed' && chip('failed', 'Cleanup failed')}${remarks.map(
    (remark) => remark && markup`<p class="dim">${remark}</p>`,
  )}</td>
<td class="value">${bugLinks(bugs)}</td>${cell('tight', 'Recovery', recoveryTime(scenario))}
${cell('tight', 'Took', startedAt && formatDuration(durationMs))}`;
}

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

/** recovery-summary.html, for a run. `files` are those that it links to. */
export function summaryPage(results: Results, files: FileLink[] = []): string {
  const { verdict, leftOut } = results;
  const { meaning } = VERDICT_WORDS[verdict];
  const scenarios = worstFirst(results.scenarios.filter((scenario) => !isCase(scenario)));
  const lab = labNotice(results.cluster);
  const notices = [...(lab ? [['Lab', lab]] : []), ...partsOf(results)];
  const overview = table(
    '',
    ['Verdict', 'Scenario', 'Expected', 'Bugs', 'Recovery', 'Took'],
    scenarios.map(overviewRow),
  );
  const omissions = list(leftOut.map(({ id, reason }) => markup`<code>${id}</code>: ${reason}`));

  const isSweep = results.scenarios.some(isCase);
  return pageOf(
    {
      kind: isSweep ? 'Sweep' : 'Run',
      verdict,
      tally: tally(results),
      reason: linkedReason(results),
      meaning: verdict !== 'failed' && meaning,
      facts: factsOf(results),
      notices,
      command: commandToRepeat(results),
      files,
    },
    markup`${overview && markup`<section class="card overview">${overview}</section>`}
${sweepSections(results)}${scenarios.map((scenario) => scenarioSection(scenario, results))}
${omissions && markup`<section class="card"><h3>Left out</h3>${omissions}</section>`}`,
    isSweep ? GRID_STYLE : undefined,
  );
}
