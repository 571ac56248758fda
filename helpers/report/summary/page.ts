import { firstLine } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { Results, ScenarioResult } from '../results.js';
import { bugLinks, chip, list, SIGNS, table } from './parts.js';
import { scenarioSection } from './scenario.js';
import { STYLE } from './style.js';
import { factsOf, labNotice, partsOf, tally, VERDICT_WORDS } from '../wording.js';

/** It has no link to the scenario's section: inside Prow's frame, a link to a fragment would leave the page. */
function overviewRow({ id, title, bugs, verdict, reason, cleanup, startedAt, durationMs }: ScenarioResult): Markup {
  return markup`<td class="tight">${chip(verdict)}</td><td class="tight"><code>${id}</code></td>
<td class="wide"><b>${title}</b> ${cleanup === 'failed' && chip('failed', 'Cleanup failed')}${
    verdict !== 'passed' && markup`<p class="dim">${firstLine(reason)}</p>`
  }</td>
<td class="tight">${bugLinks(bugs)}</td><td class="tight">${startedAt ? formatDuration(durationMs) : '–'}</td>`;
}

/** recovery-summary.html: one page with no script, which reads the same on its own and inside Prow. */
export function summaryPage(results: Results): string {
  const { verdict, leftOut } = results;
  const { name, meaning } = VERDICT_WORDS[verdict];
  const scenarios = worstFirst(results.scenarios);
  const lab = labNotice(results.cluster);
  const notices = [...(lab ? [['Lab', lab]] : []), ...partsOf(results)];
  // With one scenario, the banner has said it all.
  const overview =
    scenarios.length > 1 && table('', ['Verdict', 'Scenario', 'Expected', 'Bugs', 'Took'], scenarios.map(overviewRow));
  const omissions = list(leftOut.map(({ id, reason }) => markup`<code>${id}</code>: ${reason}`));

  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width,initial-scale=1">
<title>Control-plane recovery: ${name}</title><link rel="icon" href="data:,"><style>${STYLE}</style></head>
<body><main>
<header class="card v-${verdict}"><div class="banner">
<p class="dim">OpenShift control-plane recovery</p>
<h1>${SIGNS[verdict]} ${name} <small>${tally(results)}</small></h1>
<p class="lead">${results.reason}</p>${verdict !== 'failed' && markup`<p>${meaning}</p>`}</div>
<dl class="facts">${factsOf(results).map(([term, value]) => markup`<div><dt>${term}</dt><dd>${value}</dd></div>`)}</dl>
${notices.map(([term, text]) => markup`<p class="notice"><b>${term}:</b> ${text}</p>`)}
</header>
${overview && markup`<section class="card overview">${overview}</section>`}
${scenarios.map((scenario) => scenarioSection(scenario, results))}
${omissions && markup`<section class="card"><h3>Left out</h3>${omissions}</section>`}
</main></body></html>
`.source;
}
