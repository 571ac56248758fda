import { groupBy } from '../../base/group-by.js';
import { count, firstLine } from '../../base/text.js';
import { markup, type Content } from '../markup.js';
import type { Results, ScenarioResult } from '../results.js';
import { chip, folded, list, table } from '../summary/parts.js';
import { scenarioSection } from '../summary/scenario.js';
import { grid } from './grid.js';
import { LAWS } from './laws.js';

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

/** The first failure of a cause is shown whole, and the others are folded. */
function causeSection(cause: string, [first, ...others]: ScenarioResult[], results: Results): Content {
  if (!first?.law) return undefined;
  const label =
    first.knownFailure === undefined ? chip('failed', LAWS[first.law]) : chip('not-applicable', 'Known failure');
  return markup`<section class="card"><h2>${label}${cause} <small class="dim">${count(others.length + 1, 'case')}</small></h2>
${list([first, ...others].map(nameOf))}<br>${failure(first, results)}
${others.map((other) => folded(nameOf(other), failure(other, results)))}</section>\n`;
}

function remarks(heading: string, cases: ScenarioResult[], textsOf: (result: ScenarioResult) => string[]): Content {
  const rows = cases.flatMap((each) =>
    textsOf(each).map((text) => markup`<td class="wide">${nameOf(each)}</td><td class="wide">${text}</td>`),
  );
  return rows.length > 0 && folded(`${heading} (${rows.length})`, table('', ['Case', 'Remark'], rows));
}

function operatorSection(operator: string, cases: ScenarioResult[]): Content {
  const reasons = [...groupBy(cases, ({ object = '' }) => object)].flatMap(([object, [first]]) =>
    first?.why ? markup`<td class="wide">${object}</td><td class="wide">It ${first.why.join('. It ')}.</td>` : [],
  );
  const unjudged = cases.filter(({ verdict, law }) => verdict !== 'passed' && !law);
  return markup`<section class="card"><h2>The ${operator} operator <small class="dim">${count(cases.length, 'case')}</small></h2><br>
${grid(cases)}
${remarks('Warnings', cases, ({ warnings }) => warnings)}
${remarks('Not judged', unjudged, ({ reason }) => [firstLine(reason)])}
${remarks('Cleanup', cases, ({ cleanupNotes }) => cleanupNotes)}
${folded('Why each object was chosen', table('', ['Object', 'Evidence'], reasons))}</section>\n`;
}

/** A sweep's part of the summary: a grid for each operator, and then the failures by their cause. */
export function sweepSections(results: Results): Content {
  const cases = results.scenarios.filter(isCase);
  if (cases.length === 0) return undefined;
  const failures = cases.filter(({ law }) => law);
  const ofKnown = (isKnown: boolean) => failures.filter(({ knownFailure }) => (knownFailure !== undefined) === isKnown);
  return [
    [...groupBy(cases, ({ operator = '' }) => operator)].map(([operator, own]) => operatorSection(operator, own)),
    [ofKnown(false), ofKnown(true)].map((some) =>
      [...groupBy(some, ({ cause = '' }) => cause)].map(([cause, same]) => causeSection(cause, same, results)),
    ),
  ];
}
