import { groupBy } from '../../base/group-by.js';
import type { Verdict } from '../../base/verdict.js';
import { gridTable } from '../grid/table.js';
import { markup, type Content, type Markup } from '../markup.js';
import { folded } from '../summary/parts.js';
import type { Series } from './series.js';

/** More variants continue in another table, so that each fits on paper. */
const MOST_COLUMNS = 12;
/** A sweep brings hundreds of rows. Beyond this many, those with nothing to tell are folded. */
const MOST_ROWS = 30;

const LEGEND =
  'The share of passes among the runs that passed or failed. ✕ It is failing now. ~ It is flaky. ▲ A recovery has slowed. ' +
  '?3 Three more runs were inconclusive or blocked. – It does not apply. An empty cell was not run.';

const hasSlowed = ({ recoveries }: Series) => recoveries.some(({ slowdown }) => slowdown);

function colourOf(series: Series): Verdict {
  const { passed, failed, unjudged, failure } = series;
  if (failure) return 'failed';
  if (failed > 0 || hasSlowed(series) || unjudged > passed) return 'inconclusive';
  return passed > 0 ? 'passed' : 'not-applicable';
}

function rateCell(series: Series | undefined): Markup {
  if (!series) return markup`<td></td>`;
  const { passed, failed, unjudged, failure, isFlaky } = series;
  const judged = passed + failed;
  const signs = [failure && ' ✕', isFlaky && ' ~', hasSlowed(series) && ' ▲'];
  // Rounded down, so that only no failure at all is 100%.
  const rate = judged > 0 ? `${Math.floor((100 * passed) / judged)}%` : unjudged > 0 ? '?' : '–';
  const counts = [judged > 0 && `${passed}/${judged}`, unjudged > 0 && ` ?${unjudged}`];
  return markup`<td class="mark v-${colourOf(series)}"><b>${rate}${signs}</b><br><small>${counts}</small></td>`;
}

function tables(rows: [id: string, cells: Series[]][], variants: string[]): Content {
  const amount = Math.ceil(variants.length / MOST_COLUMNS);
  const width = Math.ceil(variants.length / amount);
  return Array.from({ length: rows.length > 0 ? amount : 0 }, (_, index) => {
    const columns = variants.slice(index * width, (index + 1) * width);
    const body = rows.map(([id, own]) => {
      const cells = columns.map((column) => rateCell(own.find(({ variant }) => variant.name === column)));
      return markup`<tr><td class="object"><code>${id}</code></td>${cells}</tr>\n`;
    });
    return gridTable(['Scenario', ...columns], body);
  });
}

/** Pass rates: scenarios by variants. */
export function matrix(series: Series[]): Content {
  const variants = [...new Set(series.map(({ variant }) => variant.name))];
  const rows = [...groupBy(series, ({ id }) => id)];
  const isFolded = ([, own]: (typeof rows)[number]) =>
    rows.length > MOST_ROWS && own.every((each) => ['passed', 'not-applicable'].includes(colourOf(each)));
  const [shown, hidden] = [rows.filter((row) => !isFolded(row)), rows.filter(isFolded)];
  return [
    tables(shown, variants),
    hidden.length > 0 && folded(`${hidden.length} that never failed or slowed`, tables(hidden, variants)),
    markup`<p class="legend dim">${LEGEND}</p>`,
  ];
}
