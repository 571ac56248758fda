import { formatDuration } from '../../base/durations.js';
import { groupBy } from '../../base/group-by.js';
import { firstLine } from '../../base/text.js';
import { markup, tooltip, type Content } from '../markup.js';
import type { ScenarioResult } from '../results.js';
import { anchorOf } from '../summary/links.js';
import { SIGNS } from '../summary/parts.js';
import { filtered } from '../summary/toolbar.js';
import { gridTable } from './table.js';

const LEGEND =
  'A time is how long the operator took to recover and settle. ✕ Failed. (✕) A known failure. ? Inconclusive. ■ Blocked. ' +
  '– Not applicable. An empty cell did not run: the scenario does not suit the operator, or was left out. Each other cell is a link.';

function signOf({ verdict, knownFailure, recoveryMs }: ScenarioResult): string {
  if (knownFailure !== undefined) return '(✕)';
  return verdict === 'passed' && recoveryMs !== undefined ? `✓ ${formatDuration(recoveryMs)}` : SIGNS[verdict];
}

function cell(result: ScenarioResult | undefined): Content {
  if (!result) return markup`<td title="Not run"></td>`;
  const style = `v-${result.verdict}${result.knownFailure === undefined ? '' : ' known'}`;
  return markup`<td class="mark ${style}"><a href="#${anchorOf(result.id)}"${tooltip(firstLine(result.reason))}>${signOf(result)}</a></td>`;
}

/** The conformance result: operators by generic scenario. A run without generic scenarios has none. */
export function conformanceMatrix(scenarios: ScenarioResult[]): Content {
  const instances = scenarios.filter(({ generic }) => generic);
  if (instances.length === 0) return undefined;
  const columns = [...groupBy(instances, ({ generic }) => generic?.scenario ?? '').keys()].sort();
  const operators = [...groupBy(instances, ({ generic }) => generic?.operator ?? '')].sort(([a], [b]) =>
    a.localeCompare(b, 'en'),
  );
  const rows = operators.map(([operator, own]) => {
    const cells = columns.map((column) => cell(own.find(({ generic }) => generic?.scenario === column)));
    const hasFailed = own.some(({ verdict }) => verdict === 'failed');
    return markup`<tr${filtered(own)}><td class="object${hasFailed && ' over'}">${operator}</td>${cells}</tr>\n`;
  });
  const headings = columns.map((column) => column.replaceAll('-', ' '));
  return markup`<section class="card"${filtered(instances)}><h2>Conformance</h2>
${gridTable(['Operator', ...headings], rows)}<p class="legend dim">${LEGEND}</p></section>\n`;
}
