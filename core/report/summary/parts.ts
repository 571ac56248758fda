import { count, firstLine } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import { bugLink } from '../bugs.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { ScenarioResult, Step } from '../results.js';
import { proofOf, VERDICT_WORDS } from '../wording.js';

export const SIGNS: Record<Verdict, string> = {
  passed: '✓',
  failed: '✕',
  inconclusive: '?',
  blocked: '■',
  'not-applicable': '–',
};

export function chip(verdict: Verdict, text = VERDICT_WORDS[verdict].name): Markup {
  return markup`<span class="chip v-${verdict}">${SIGNS[verdict]} ${text}</span>`;
}

export function bugLinks(bugs: (number | string)[]): Content {
  return bugs
    .map(bugLink)
    .map(({ name, url }, index) => [
      index > 0 && ', ',
      url ? markup`<a class="bug" href="${url}" target="_blank" rel="noopener noreferrer">${name}</a>` : name,
    ]);
}

/** The first line as a sentence, and the others as they were laid out. */
export function message(text: string): Markup {
  const rest = text.slice(firstLine(text).length + 1).trimEnd();
  return markup`<p>${firstLine(text)}</p>${rest && markup`<pre>${rest}</pre>`}`;
}

/** A row's cells, alone or with the attributes of the row. */
export type TableRow = Markup | { attributes: Markup; cells: Markup };

/** Nothing at all when there are no rows. */
export function table(heading: string, columns: string[], rows: TableRow[]): Content {
  if (rows.length === 0) return undefined;
  return markup`${heading && markup`<h3>${heading}</h3>`}<table>
<thead><tr>${columns.map((name) => markup`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => ('cells' in row ? markup`<tr${row.attributes}>${row.cells}</tr>\n` : markup`<tr>${row}</tr>\n`))}</tbody></table>`;
}

export function list(items: Content[]): Content {
  return items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

export function folded(summary: Content, body: Content): Markup {
  return markup`<details><summary>${summary}</summary>${body}</details>`;
}

/** On a phone a table has no head, so the cell says what it is. `label` must be words of our own. */
export function cell(classes: string, label: string, content: Content): Markup {
  return markup`<td class="${classes}" data-label="${label}">${content}</td>`;
}

export function measureCells(measured: Content, limit: Content, isOver: boolean): Markup {
  return markup`${cell(isOver ? 'value over' : 'value', 'Measured', measured)}${cell('value', 'Limit', limit)}`;
}

export function factList(pairs: string[][]): Content {
  return (
    pairs.length > 0 &&
    markup`<dl class="facts">${pairs.map(([name, value]) => markup`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`
  );
}

export function proof(lines: string[] = [], isFolded = false): Content {
  if (lines.length === 0) return undefined;
  return markup`<details class="proof"${!isFolded && ' open'}><summary>What the log says, in ${count(lines.length, 'line')}</summary><pre>${lines.join('\n')}</pre></details>`;
}

/** Why a scenario has its verdict, with the log lines that prove a failure. */
export function cause(scenario: ScenarioResult, { isProofFolded = false } = {}): Markup {
  return markup`<div class="cause sought v-${scenario.verdict}${scenario.verdict !== 'passed' && ' copyable'}">${message(scenario.reason)}${proof(proofOf(scenario), isProofFolded)}</div>`;
}

/** Nothing if the cluster was left as it was found. */
export function cleanupChip({ cleanup }: ScenarioResult): Content {
  if (cleanup === 'clean' || cleanup === 'repaired') return undefined;
  return cleanup === 'failed' ? chip('failed', 'Cleanup failed') : chip('inconclusive', 'Something stays changed');
}

export function stepChip({ outcome }: Step): Markup {
  if (outcome === 'stopped') return chip('not-applicable', 'Stopped');
  return outcome === 'failed' ? chip('failed') : chip('passed', 'Done');
}

export function stepDetails({ command, departure }: Step): Content {
  return [
    command && markup`<pre class="command copyable">${command}</pre>`,
    departure && markup`<p class="departure"><b>Departs from the bug report:</b> ${departure}</p>`,
  ];
}
