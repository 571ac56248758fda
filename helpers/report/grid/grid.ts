import { formatDuration } from '../../base/durations.js';
import { groupBy } from '../../base/group-by.js';
import { markup, Markup, type Content } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { ScenarioResult } from '../results.js';
import { anchorOf } from '../summary/links.js';
import { SIGNS } from '../summary/parts.js';

/** On a narrow screen other tables become stacked rows. The grid stays one, and scrolls. */
export const GRID_STYLE = new Markup(`
table.grid{display:table;font-size:12px}
.grid thead{display:table-header-group}
.grid tbody{display:table-row-group}
.grid tr{display:table-row}
.grid tr th,.grid tr td,.grid tr td:empty{display:table-cell;padding:2px 4px;border:1px solid var(--line);vertical-align:middle}
.grid thead th{text-align:center;text-transform:none;letter-spacing:0;font-size:11px;line-height:1.2}
.grid tbody th{background:var(--page);text-transform:none;letter-spacing:0}
.grid .object{min-width:250px;line-height:1.25}
.mark{text-align:center;white-space:nowrap;color:var(--ink);background:var(--wash);font-variant-numeric:tabular-nums}
.mark.v-failed{background:var(--ink);font-weight:700}
.mark.v-failed,.mark.v-failed a{color:var(--card)}
.mark.known,.mark.known a{color:var(--red);background:var(--red-wash)}
.mark a{text-decoration:none}
.legend{margin:8px 0;font-size:12.5px}
`);

const LEGEND =
  'A time is how long the object took to heal. ↻ It healed only after a nudge. ! The operator turned Degraded instead. ' +
  '✓ It did not have to heal, and the other laws held. △ There is a warning. ✕ A law was broken. (✕) A known failure. ' +
  '? Inconclusive. ■ Blocked. – The server refused it. ×3 Three cases, of which the worst or slowest is shown.';

const columnOf = ({ disturbance = '' }: ScenarioResult) => disturbance.split(':')[0] ?? '';
const timeOf = ({ recoveries }: ScenarioResult) => recoveries[0]?.ms ?? -1;

function signOf(shown: ScenarioResult): string {
  const { verdict, healing, knownFailure } = shown;
  if (knownFailure !== undefined) return '(✕)';
  if (verdict !== 'passed') return SIGNS[verdict];
  if (healing === 'said so') return '!';
  if (timeOf(shown) < 0) return '✓';
  return `${formatDuration(timeOf(shown))}${healing === 'after a nudge' ? ' ↻' : ''}`;
}

function cell(cases: ScenarioResult[]): Markup {
  const [worst] = worstFirst(cases.toSorted((a, b) => timeOf(b) - timeOf(a)));
  if (!worst) return markup`<td></td>`;
  const known = cases.find(({ knownFailure }) => knownFailure !== undefined);
  const shown = worst.verdict === 'passed' ? (known ?? worst) : worst;
  const isWarned = shown.verdict === 'passed' && cases.some(({ warnings }) => warnings.length > 0);
  const sign = shown.law ? markup`<a href="#${anchorOf(shown.id)}">${signOf(shown)}</a>` : signOf(shown);
  const style = `v-${shown.verdict}${shown.knownFailure === undefined ? '' : ' known'}`;
  return markup`<td class="mark ${style}">${sign}${isWarned && ' △'}${cases.length > 1 && markup` <small>×${cases.length}</small>`}</td>`;
}

function partsOf({ object = '' }: ScenarioResult): { kind: string; namespace: string; name: string } {
  const [, kind = '', namespace = '', name = ''] = /^(\S*) ?(?:([^/]*)\/)?(.*)$/s.exec(object) ?? [];
  return { kind, namespace, name };
}

function sectionOf(result: ScenarioResult): string {
  const { namespace } = partsOf(result);
  return `${result.role === 'input' ? 'Read' : 'Owned'}, ${namespace ? `in ${namespace}` : 'in no namespace'}`;
}

/** Objects by disturbances. */
export function grid(cases: ScenarioResult[]): Content {
  const columns = [...groupBy(cases, columnOf)].sort(([, a], [, b]) => b.length - a.length).map(([name]) => name);
  const row = (ofObject: ScenarioResult[]) => {
    const [{ kind, name } = { kind: '', name: '' }] = ofObject.map(partsOf);
    const cells = columns.map((column) => cell(ofObject.filter((each) => columnOf(each) === column)));
    return markup`<tr><td class="object"><span class="dim">${kind}</span> ${name}</td>${cells}</tr>\n`;
  };
  const sections = [...groupBy(cases, sectionOf)]
    .sort(([a], [b]) => a.localeCompare(b, 'en'))
    .map(([heading, within]) => {
      const rows = [...groupBy(within, ({ object = '' }) => object).values()].map(row);
      return markup`<tr><th colspan="${columns.length + 1}">${heading}</th></tr>\n${rows}`;
    });
  return markup`<div class="scroll"><table class="grid"><thead><tr><th>Object</th>${columns.map(
    (column) => markup`<th>${column.replaceAll('-', ' ')}</th>`,
  )}</tr></thead>
<tbody>${sections}</tbody></table></div><p class="legend dim">${LEGEND}</p>`;
}
