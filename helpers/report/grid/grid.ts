import { formatDuration } from '../../base/durations.js';
import { groupBy } from '../../base/group-by.js';
import { markup, type Content, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { ScenarioResult } from '../results.js';
import { anchorOf } from '../summary/links.js';
import { SIGNS } from '../summary/parts.js';
import { gridTable } from './table.js';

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
      return markup`<tr><th colspan="${columns.length + 1}"><span>${heading}</span></th></tr>\n${rows}`;
    });
  const heads = ['Object', ...columns.map((column) => column.replaceAll('-', ' '))];
  return [gridTable(heads, sections), markup`<p class="legend dim">${LEGEND}</p>`];
}
