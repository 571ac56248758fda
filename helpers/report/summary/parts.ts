import { firstLine } from '../../base/text.js';
import type { Verdict } from '../../base/verdict.js';
import { bugLink } from '../bugs.js';
import { markup, type Content, type Markup } from '../markup.js';
import { VERDICT_WORDS } from '../wording.js';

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
      url ? markup`<a href="${url}" target="_blank" rel="noopener noreferrer">${name}</a>` : name,
    ]);
}

/** The first line as a sentence, and the others as they were laid out. */
export function message(text: string): Markup {
  const rest = text.slice(firstLine(text).length + 1).trimEnd();
  return markup`<p>${firstLine(text)}</p>${rest && markup`<pre>${rest}</pre>`}`;
}

/** Nothing at all when there are no rows. */
export function table(heading: string, columns: string[], rows: Markup[]): Content {
  if (rows.length === 0) return undefined;
  return markup`${heading && markup`<h3>${heading}</h3>`}<div class="scroll"><table>
<thead><tr>${columns.map((name) => markup`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map((row) => markup`<tr>${row}</tr>\n`)}</tbody></table></div>`;
}

export function list(items: Content[]): Content {
  return items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}
