import { firstLine } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { Results, ScenarioResult } from '../results.js';
import { pageOf } from './frame.js';
import { bugLinks, chip, list, table } from './parts.js';
import { scenarioSection } from './scenario.js';
import { factsOf, labNotice, partsOf, tally, VERDICT_WORDS } from '../wording.js';

/** It has no link to the scenario's section: inside Prow's frame, a link to a fragment would leave the page. */
function overviewRow({ id, title, bugs, verdict, reason, cleanup, startedAt, durationMs }: ScenarioResult): Markup {
  return markup`<td class="tight">${chip(verdict)}</td><td class="tight"><code>${id}</code></td>
<td class="wide"><b>${title}</b> ${cleanup === 'failed' && chip('failed', 'Cleanup failed')}${
    verdict !== 'passed' && markup`<p class="dim">${firstLine(reason)}</p>`
  }</td>
<td class="tight">${bugLinks(bugs)}</td><td class="tight">${startedAt ? formatDuration(durationMs) : '–'}</td>`;
}

/** recovery-summary.html, for a run. */
export function summaryPage(results: Results): string {
  const { verdict, leftOut } = results;
  const { meaning } = VERDICT_WORDS[verdict];
  const scenarios = worstFirst(results.scenarios);
  const lab = labNotice(results.cluster);
  const notices = [...(lab ? [['Lab', lab]] : []), ...partsOf(results)];
  // With one scenario, the banner has said it all.
  const overview =
    scenarios.length > 1 && table('', ['Verdict', 'Scenario', 'Expected', 'Bugs', 'Took'], scenarios.map(overviewRow));
  const omissions = list(leftOut.map(({ id, reason }) => markup`<code>${id}</code>: ${reason}`));

  const banner = { verdict, tally: tally(results), reason: results.reason, meaning: verdict !== 'failed' && meaning };
  return pageOf(
    { ...banner, facts: factsOf(results), notices },
    markup`${overview && markup`<section class="card overview">${overview}</section>`}
${scenarios.map((scenario) => scenarioSection(scenario, results))}
${omissions && markup`<section class="card"><h3>Left out</h3>${omissions}</section>`}`,
  );
}
