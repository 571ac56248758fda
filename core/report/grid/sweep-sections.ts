import { groupBy } from '../../base/group-by.js';
import { count, firstLine } from '../../base/text.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { Results, ScenarioResult } from '../results.js';
import { anchorOf } from '../summary/links.js';
import { chip, folded, list, table } from '../summary/parts.js';
import { repeatLine, scenarioSection } from '../summary/scenario.js';
import { grid } from './grid.js';
import { LAW_MEANINGS, SEVERITIES } from './laws.js';

type Cause = [words: string, cases: ScenarioResult[]];

export function isCase({ disturbance }: ScenarioResult): boolean {
  return disturbance !== undefined;
}

const nameOf = ({ object, disturbance }: ScenarioResult) => markup`${object}: <code>${disturbance}</code>`;

function failure(result: ScenarioResult, results: Results): Content {
  const { spec } = result;
  return [
    scenarioSection(result, results),
    spec && markup`<h3>As a regression test</h3><pre class="command">${spec}</pre>`,
  ];
}

function lawChip({ law, knownFailure, healing }: ScenarioResult): Content {
  if (healing === 'after a nudge') return chip('passed', 'Missing watch');
  if (knownFailure !== undefined) return chip('not-applicable', 'Known failure');
  return law && chip('failed', `Law broken: ${law}`);
}

/** Results from before severities were given keep their order. */
export function worstSeverityFirst(failures: ScenarioResult[]): ScenarioResult[] {
  const rankOf = ({ severity }: ScenarioResult) => (severity ? SEVERITIES.indexOf(severity) : 0);
  return failures.toSorted((a, b) => rankOf(a) - rankOf(b));
}

function overviewRow([cause, cases]: Cause): Markup {
  const links = cases.map(({ id, title }) => markup`<a href="#${anchorOf(id)}">${title}</a>`);
  return markup`<td class="tight">${cases.slice(0, 1).map(lawChip)}</td><td class="wide"><b>${cause}</b> <span class="dim">${cases[0]?.severity}</span>${list(links)}</td>`;
}

/** The first failure of a cause is shown whole, and the others are folded. */
function causeSection([cause, [first, ...others]]: Cause, results: Results): Content {
  if (!first?.law) return undefined;
  return markup`<section class="card"><h2>${lawChip(first)}${cause} <small class="dim">${count(others.length + 1, 'case')}</small></h2>
<p class="legend dim">The law: ${LAW_MEANINGS[first.law]}</p>${failure(first, results)}
${others.map((other) => folded(nameOf(other), failure(other, results)))}</section>\n`;
}

function remarks(heading: string, cases: ScenarioResult[], textsOf: (result: ScenarioResult) => string[]): Content {
  const rows = cases.flatMap((each) =>
    textsOf(each).map((text) => markup`<td class="wide">${nameOf(each)}</td><td class="wide">${text}</td>`),
  );
  return rows.length > 0 && folded(`${heading} (${rows.length})`, table('', ['Case', 'Remark'], rows));
}

/** Where the grid's cells lead, for cases that have no section of their own. */
function caseList(heading: string, cases: ScenarioResult[], results: Results): Content {
  const rows = cases.map(
    (
      each,
    ) => markup`<td class="tight">${chip(each.verdict)}</td><td class="wide" id="${anchorOf(each.id)}"><b>${each.title}</b>
<p>${firstLine(each.reason)}</p>${list(each.warnings)}${repeatLine(each, results)}</td>`,
  );
  return rows.length > 0 && folded(`${heading} (${rows.length})`, table('', ['Verdict', 'Case'], rows));
}

function operatorSection(operator: string, cases: ScenarioResult[], results: Results): Content {
  const reasons = [...groupBy(cases, ({ object = '' }) => object)].flatMap(([object, [first]]) =>
    first?.why ? markup`<td class="wide">${object}</td><td class="wide">It ${first.why.join('. It ')}.</td>` : [],
  );
  const unjudged = cases.filter(({ verdict, law }) => verdict !== 'passed' && !law);
  const passed = cases.filter(({ verdict, law }) => verdict === 'passed' && !law);
  return markup`<section class="card"><h2>The ${operator} operator <small class="dim">${count(cases.length, 'case')}</small></h2><br>
${grid(cases)}
${remarks('Warnings', cases, ({ warnings }) => warnings)}
${caseList('Not judged', unjudged, results)}${caseList('Passed', passed, results)}
${remarks('Cleanup', cases, ({ cleanupNotes }) => cleanupNotes)}
${folded('Why each object was chosen', table('', ['Object', 'Evidence'], reasons))}</section>\n`;
}

/** A sweep's part of the summary: the causes of its failures, a grid for each operator, and then each failure in full. */
export function sweepSections(results: Results): Content {
  const cases = results.scenarios.filter(isCase);
  const causes = [false, true].flatMap((isKnown) => {
    const failures = cases.filter(({ law, knownFailure }) => law && (knownFailure !== undefined) === isKnown);
    return [...groupBy(worstSeverityFirst(failures), ({ cause = '' }) => cause)];
  });
  const nudged = cases.filter(({ healing }) => healing === 'after a nudge');
  const missingWatches = [
    ...groupBy(
      nudged,
      ({ operator, object = '' }) => `The ${operator} operator repairs a ${object.split(' ')[0]} only after a nudge`,
    ),
  ];
  const overview = table(
    '',
    ['Finding', 'Cause, and the cases that showed it'],
    [...causes, ...missingWatches].map(overviewRow),
  );
  return [
    overview && markup`<section class="card overview">${overview}</section>`,
    [...groupBy(cases, ({ operator = '' }) => operator)].map(([operator, own]) =>
      operatorSection(operator, own, results),
    ),
    causes.map((cause) => causeSection(cause, results)),
  ];
}
