import { formatDuration } from '../../base/durations.js';
import { groupBy } from '../../base/group-by.js';
import { firstLine } from '../../base/text.js';
import { markup, tooltip, type Content, type Markup } from '../markup.js';
import { worstFirst } from '../outcome.js';
import type { ScenarioResult } from '../results.js';
import { anchorOf } from '../summary/links.js';
import { cleanupChip, folded, list, SIGNS } from '../summary/parts.js';
import { filtered } from '../summary/toolbar.js';
import { LAW_MEANINGS, LAW_NAMES, LAWS } from './laws.js';
import { gridTable } from './table.js';

const LEGEND =
  'A time is how long the object took to heal. ↻ It healed only after a nudge. ! The operator turned Degraded instead. ' +
  '✓ It did not have to heal, and the other laws held. △ There is a warning, or something stays changed. ✕ A law was broken. (✕) A known failure. ' +
  '? Inconclusive. ■ Blocked. – The server refused it. ×3 Three cases, of which the worst or slowest is shown. ' +
  'An empty cell was not tried: the disturbance does not suit the object, or the case was left out. Each other cell is a link.';

const columnOf = ({ disturbance = '' }: ScenarioResult) => disturbance.split(':')[0] ?? '';
const headingOf = (column: string) => column.replaceAll('-', ' ');
const timeOf = ({ recoveries }: ScenarioResult) => recoveries[0]?.ms ?? -1;

function signOf(shown: ScenarioResult): string {
  const { verdict, healing, knownFailure } = shown;
  if (knownFailure !== undefined) return '(✕)';
  if (verdict !== 'passed') return SIGNS[verdict];
  if (healing === 'said so') return '!';
  if (timeOf(shown) < 0) return '✓';
  return `${formatDuration(timeOf(shown))}${healing === 'after a nudge' ? ' ↻' : ''}`;
}

const isFailed = ({ verdict }: ScenarioResult) => verdict === 'failed';

function failuresFirst<T extends [string, ScenarioResult[]]>(groups: T[]): T[] {
  return groups.sort(([, a], [, b]) => Number(b.some(isFailed)) - Number(a.some(isFailed)));
}

/** Hovering tells what was done and what followed, and a click leads to the same. */
function cell(cases: ScenarioResult[]): Markup {
  const ordered = worstFirst(cases.toSorted((a, b) => timeOf(b) - timeOf(a)));
  const [worst] = ordered;
  if (!worst) return markup`<td title="Not tried"></td>`;
  const known = cases.find(({ knownFailure }) => knownFailure !== undefined);
  const shown = worst.verdict === 'passed' ? (known ?? worst) : worst;
  const isWarned = shown.verdict === 'passed' && cases.some((one) => one.warnings.length > 0 || cleanupChip(one));
  const style = `v-${shown.verdict}${shown.knownFailure === undefined ? '' : ' known'}`;
  const stories = ordered.map(({ title, reason }) => `${title}. ${firstLine(reason)}`);
  return markup`<td class="mark ${style}"><a href="#${anchorOf(shown.id)}"${tooltip(stories.join('\n'))}>${signOf(shown)}${isWarned && ' △'}${cases.length > 1 && markup` <small>×${cases.length}</small>`}</a></td>`;
}

function partsOf({ object = '' }: ScenarioResult): { kind: string; namespace: string; name: string } {
  const [, kind = '', namespace = '', name = ''] = /^(\S*) ?(?:([^/]*)\/)?(.*)$/s.exec(object) ?? [];
  return { kind, namespace, name };
}

function sectionOf(result: ScenarioResult): string {
  const { namespace } = partsOf(result);
  return `${result.role === 'input' ? 'Read' : 'Owned'}, ${namespace ? `in ${namespace}` : 'in no namespace'}`;
}

/** A disturbance is explained by the title of one of its cases. */
function glossary(columns: [string, ScenarioResult[]][]): Content {
  const entry = (term: string, meaning = '') => markup`<b>${term}:</b> ${meaning}`;
  const laws = LAW_NAMES.map((law) => entry(LAWS[law], LAW_MEANINGS[law]));
  const disturbances = columns.map(([name, [first]]) => entry(headingOf(name), first?.title));
  return folded(
    'The laws and the disturbances',
    markup`<h3>The laws</h3>${list(laws)}<h3>An example of each disturbance</h3>${list(disturbances)}`,
  );
}

/** Objects by disturbances. Failures come first in both directions, where a phone shows them. */
export function grid(cases: ScenarioResult[]): Content {
  const columns = failuresFirst([...groupBy(cases, columnOf)].sort(([, a], [, b]) => b.length - a.length));
  const row = ([, ofObject]: [string, ScenarioResult[]]) => {
    const [{ kind, name } = { kind: '', name: '' }] = ofObject.map(partsOf);
    const cells = columns.map(([column]) => cell(ofObject.filter((each) => columnOf(each) === column)));
    return markup`<tr${filtered(ofObject)}><td class="object${ofObject.some(isFailed) && ' over'}"><span class="dim">${kind}</span> ${name}</td>${cells}</tr>\n`;
  };
  const sections = failuresFirst([...groupBy(cases, sectionOf)].sort(([a], [b]) => a.localeCompare(b, 'en'))).map(
    ([heading, within]) => {
      const rows = failuresFirst([...groupBy(within, ({ object = '' }) => object)]).map(row);
      return markup`<tr><th colspan="${columns.length + 1}"><span>${heading}</span></th></tr>\n${rows}`;
    },
  );
  const heads = columns.map(
    ([name, [first]]) => markup`<span${tooltip(`Such as: ${first?.title}`)}>${headingOf(name)}</span>`,
  );
  return [gridTable(['Object', ...heads], sections), markup`<p class="legend dim">${LEGEND}</p>`, glossary(columns)];
}
