import { groupBy } from '../../base/group-by.js';
import { count, firstLine } from '../../base/text.js';
import { markup, type Content } from '../markup.js';
import type { Results, ScenarioResult } from '../results.js';
import { anchorOf } from '../summary/links.js';
import { chip, cleanupChip, folded, list, table, type TableRow } from '../summary/parts.js';
import { repeatLine, scenarioSection } from '../summary/scenario.js';
import { filtered } from '../summary/toolbar.js';
import { grid } from './grid.js';
import { LAW_MEANINGS, SEVERITIES } from './laws.js';

const MOST_LINKS = 4;
const MOST_OPEN_CAUSES = 3;

type Cause = [words: string, cases: ScenarioResult[]];

export function isCase({ disturbance }: ScenarioResult): boolean {
  return disturbance !== undefined;
}

const nameOf = ({ object, disturbance }: ScenarioResult) => markup`${object}: <code>${disturbance}</code>`;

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

function overviewRow([cause, cases]: Cause): TableRow {
  const links = cases.map(({ id, title }) => markup`<a href="#${anchorOf(id)}">${title}</a>`);
  const more = links.splice(MOST_LINKS);
  return {
    attributes: filtered(cases),
    cells: markup`<td class="tight">${cases.slice(0, 1).map(lawChip)}</td><td class="wide"><b>${cause}</b> <span class="dim">${cases[0]?.severity}</span>${list(links)}${more.length > 0 && folded(`${more.length} more`, list(more))}</td>`,
  };
}

/** The first failure of a cause is unfolded, unless there are many causes. */
function causeSection([cause, cases]: Cause, results: Results, amount: number): Content {
  const [first] = cases;
  if (!first?.law) return undefined;
  const sections = cases.map((one) =>
    scenarioSection(one, results, { isOpen: one === first && amount <= MOST_OPEN_CAUSES }),
  );
  return markup`<section class="card list"${filtered(cases)}><div class="intro"><h2>${lawChip(first)}${cause} <small class="dim">${count(cases.length, 'case')}</small></h2>
<p class="dim">The law: ${LAW_MEANINGS[first.law]}</p></div>${sections}</section>\n`;
}

function remarks(heading: string, cases: ScenarioResult[], textsOf: (result: ScenarioResult) => string[]): Content {
  const rows = cases.flatMap((each) =>
    textsOf(each).map((text) => markup`<td class="wide">${nameOf(each)}</td><td class="wide">${text}</td>`),
  );
  return rows.length > 0 && folded(`${heading} (${rows.length})`, table('', ['Case', 'Remark'], rows));
}

/** Where the grid's cells lead, for cases that have no section of their own. */
function caseList(heading: string, cases: ScenarioResult[], results: Results): Content {
  const rows = cases.map((one) => ({
    attributes: markup` class="result"${filtered([one])}`,
    cells: markup`<td class="tight">${chip(one.verdict)}</td><td class="wide" id="${anchorOf(one.id)}"><b>${one.title}</b> ${cleanupChip(one)}
<p>${firstLine(one.reason)}</p>${list([...one.warnings, ...(cleanupChip(one) ? one.cleanupNotes : [])])}${repeatLine(one, results)}</td>`,
  }));
  return rows.length > 0 && folded(`${heading} (${rows.length})`, table('', ['Verdict', 'Case'], rows));
}

function operatorSection(operator: string, cases: ScenarioResult[], results: Results): Content {
  const reasons = [...groupBy(cases, ({ object = '' }) => object)].flatMap(([object, [first]]) =>
    first?.why ? markup`<td class="wide">${object}</td><td class="wide">It ${first.why.join('. It ')}.</td>` : [],
  );
  const changed = cases.filter((one) => cleanupChip(one));
  const unjudged = cases.filter(({ verdict, law }) => verdict !== 'passed' && !law);
  const passed = cases.filter(({ verdict, law }) => verdict === 'passed' && !law);
  return markup`<section class="card"><h2>The ${operator} operator <small class="dim">${count(cases.length, 'case')}</small></h2>
${grid(cases)}
${changed.length > 0 && markup`<h3>What stays changed</h3>${list(changed.map((one) => [nameOf(one), list(one.cleanupNotes)]))}`}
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
    causes.map((cause) => causeSection(cause, results, causes.length)),
  ];
}
