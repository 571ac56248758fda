import { firstLine } from '../../base/text.js';
import type { Finding } from '../../base/verdict.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { ScenarioResult, Step } from '../results.js';
import { pageOf } from '../summary/frame.js';
import { anchorOf, type FileLink } from '../summary/links.js';
import { bugLinks, cause, cell, chip, factList, stepChip, stepDetails, table } from '../summary/parts.js';
import { HALF } from '../timeline/layout.js';
import { timelinePictures } from '../timeline/svg.js';
import { downtimeOf, measurementOf, rateOf, recoveryTime } from '../wording.js';
import {
  COMPARISON_NAMES,
  hasNothingToShow,
  tallyOfChanges,
  type Comparison,
  type ScenarioPair,
} from './comparison.js';
import { pairFailedChecks, pairSteps, type Paired } from './steps.js';
import { buildFacts, noticesOf, SIDES } from './wording.js';

const OVERVIEW_COLUMNS = ['Scenario', 'Expected', 'Before', 'After'];

function sideBySide(content: (side: 'before' | 'after', name: string) => Content): Markup {
  return markup`<div class="pair">${SIDES.map(([side, name]) => markup`<div>${content(side, name)}</div>`)}</div>`;
}

/** A cell for each side. */
function cells<T>(paired: Omit<Paired<T>, 'named'>, absent: string, content: (item: T) => Content): Content {
  return SIDES.map(([side, name]) => {
    const item = paired[side];
    return cell('side', name, item ? content(item) : markup`<span class="dim">${absent}</span>`);
  });
}

function remark(text: string | false | undefined): Content {
  return text && markup`<p class="dim">${text}</p>`;
}

function overviewRow(pair: ScenarioPair): Markup {
  const { id, title } = pair.named;
  const name = markup`<code>${id}</code>`;
  const outcome = (scenario: ScenarioResult) => {
    const recovery = recoveryTime(scenario);
    const downtime = downtimeOf(scenario);
    const remarks = [rateOf(scenario), recovery && `recovered in ${recovery}`, downtime && `downtime: ${downtime}`];
    return [chip(scenario.verdict), remarks.map(remark)];
  };
  return markup`<td class="name">${hasNothingToShow(pair) ? name : markup`<a href="#${anchorOf(id)}">${name}</a>`}</td>
<td class="wide">${title}</td>${cells(pair, 'not run', outcome)}`;
}

function stepRow(paired: Paired<Step>, index: number): Markup {
  const outcome = (step: Step) => [
    stepChip(step),
    remark(measurementOf(step)),
    step.outcome === 'failed' && remark(step.observed),
  ];
  return markup`<td class="tight">${index + 1}</td><td class="wide">${paired.named.title}${stepDetails(paired.named)}</td>${cells(paired, 'not taken', outcome)}`;
}

function checkRow(paired: Paired<Finding>): Markup {
  const outcome = (finding: Finding) => [
    chip(finding.verdict),
    remark(measurementOf(finding) || firstLine(finding.message)),
  ];
  return markup`<td class="wide"><code>${paired.named.check}</code></td>${cells(paired, 'not run', outcome)}`;
}

function section(pair: ScenarioPair): Markup {
  const { id, title, bugs } = pair.named;
  const verdict = pair.change === 'fixed' ? 'passed' : pair.after?.verdict === 'failed' ? 'failed' : 'inconclusive';
  const causes = sideBySide((side, name) => {
    const scenario = pair[side];
    const rate = scenario && rateOf(scenario);
    const downtime = scenario && downtimeOf(scenario);
    return markup`<h3>${name}${rate && `: ${rate}`}</h3>${scenario ? cause(scenario, { isProofFolded: true }) : remark('It was not run.')}${remark(downtime && `Downtime: ${downtime}`)}`;
  });
  const timelines = sideBySide((side, name) => {
    const scenario = pair[side];
    return scenario?.timeline && markup`<h3>Timeline ${name}</h3>${timelinePictures(scenario, HALF)}`;
  });
  return markup`<section class="card pairing">
<h2>${chip(
    verdict,
    pair.change.replace(/^./, (first) => first.toUpperCase()),
  )}${title}</h2>
<p class="dim" id="${anchorOf(id)}"><code>${id}</code>${bugs.length > 0 && [' · ', bugLinks(bugs)]}<span class="up"> · <a href="#top">to the top</a></span></p>
${causes}${timelines}
${table('Checks that failed', ['Check', 'Before', 'After'], pairFailedChecks(pair).map(checkRow))}
${table('Steps', ['#', 'Step', 'Before', 'After'], pairSteps(pair).map(stepRow))}
</section>
`;
}

export function comparisonPage(comparison: Comparison, files: FileLink[]): string {
  const { verdict, reason, pairs, slowdowns } = comparison;
  const changed = pairs.filter((pair) => !hasNothingToShow(pair));
  const others = pairs.filter(hasNothingToShow);
  const tally = tallyOfChanges(pairs) + (slowdowns.length > 0 ? `; ${slowdowns.length} slowed` : '');
  const banner = { verdict, name: COMPARISON_NAMES[verdict], tally, reason, files };
  const builds = sideBySide((side, name) => markup`<h2>${name}</h2>${factList(buildFacts(comparison[side]))}`);
  // With one scenario, its own section says it all.
  const overview = pairs.length > 1 && table('', OVERVIEW_COLUMNS, changed.map(overviewRow));
  const folded =
    others.length > 0 &&
    markup`<details${changed.length === 0 && ' open'}><summary>${tallyOfChanges(others)}</summary>${table('', OVERVIEW_COLUMNS, others.map(overviewRow))}</details>`;
  return pageOf({ ...banner, kind: 'Comparison', meaning: false, facts: [], notices: noticesOf(comparison) }, [
    markup`<section class="card builds">${builds}</section>`,
    (overview || folded) && markup`<section class="card overview">${overview}${folded}</section>`,
    changed.map(section),
  ]);
}
