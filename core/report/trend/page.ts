import { formatDuration } from '../../base/durations.js';
import { groupBy } from '../../base/group-by.js';
import { count } from '../../base/text.js';
import { VERSION } from '../../base/version.js';
import { GRID_STYLE } from '../grid/table.js';
import { Markup, markup, type Content } from '../markup.js';
import { pageOf } from '../summary/frame.js';
import { anchorOf, fileLink, type FileLink } from '../summary/links.js';
import { cell, folded, list, table } from '../summary/parts.js';
import { recoveryChart, verdictStrip } from './chart.js';
import { matrix } from './matrix.js';
import type { PastRun } from './runs.js';
import type { RunSample, Series } from './series.js';
import { dayOf, tallyOfTrend, TREND_NAMES, type OpenFailure, type Slowdown, type Trend } from './trend.js';

const MOST_OPEN_CHARTS = 24;

const STYLE = new Markup(`${GRID_STYLE.source}
.card>h2{margin-bottom:8px}
.strip{display:inline-flex;align-items:flex-end;gap:1px;height:16px}
.strip i{width:4px;height:9px;background:var(--ink);color:var(--card)}
.strip .v-failed{height:16px}.strip .v-inconclusive,.strip .v-blocked,.strip .v-not-applicable{height:4px}
.run{width:23%}.plot{width:31%;min-width:240px}
.charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(310px,1fr));gap:14px 28px}
figure{margin:0;break-inside:avoid;display:flex;flex-direction:column;justify-content:space-between}
.chart{width:100%;max-width:420px;font-size:11px}
.chart .paper{fill:var(--card)}.chart text{fill:var(--dim)}.chart line{stroke:var(--line)}
.chart g{fill:none;stroke-linecap:round}.chart path{stroke-width:3.5}.chart polyline{opacity:.45}
.usual{stroke:var(--link);opacity:.6}.usual:hover{opacity:1;stroke:var(--text)}
.slow{stroke:var(--red)}.slow path{stroke-width:6}
@media screen and (max-width:900px){td.run,td.plot{width:100%}}
@media screen and (min-width:901px){table.grid{table-layout:fixed}.grid tr .object{width:250px}}
`);

/** The path of a run's summary from this page, if it has one. */
export type SummaryPath = (run: PastRun) => string | undefined;

function runCell({ run, id }: RunSample, summaryOf: SummaryPath): Markup {
  const path = summaryOf(run);
  return markup`${path ? fileLink([dayOf(run), path], anchorOf(id)) : dayOf(run)}<p class="dim">${run.cluster.version}</p>`;
}

const nameCell = ({ id, variant }: Series) => markup`<td class="name"><code>${id}</code><p><b>${variant}</b></p></td>`;
const card = (heading: string, content: Content) =>
  content && markup`<section class="card"><h2>${heading}</h2>${content}</section>\n`;

function failureTable(failures: OpenFailure[], summaryOf: SummaryPath): Content {
  const rows = failures.map(
    ({ series, first, latest, lastPass, runs }) => markup`${nameCell(series)}
<td class="wide"><p>${latest.reason}</p>${verdictStrip(series)} <span class="dim">${count(runs, 'failure')} in a row${series.isFlaky && ', and flaky before'}</span></td>
${cell('run', 'First failure', [runCell(first, summaryOf), markup`<p class="dim">${first.run.name}</p>`])}
${cell('run', 'Last pass', lastPass ? runCell(lastPass, summaryOf) : 'none')}`,
  );
  return table('', ['Scenario', 'Latest cause', 'First failure', 'Last pass'], rows);
}

function slowdownRow({ series, recovery, first, fromMs, toMs }: Slowdown, runs: PastRun[], summaryOf: SummaryPath) {
  return markup`${nameCell(series)}
<td class="wide"><p class="over">${formatDuration(fromMs)} → ${formatDuration(toMs)}</p>${recovery.object}</td>
${cell('run', 'First slow run', runCell(first, summaryOf))}
<td class="plot">${recoveryChart([{ variant: series.variant, recovery }], runs)}</td>`;
}

function historyTable(all: Series[], column: string, describe: (series: Series) => Content): Content {
  const rows = all.map(
    (series) =>
      markup`${nameCell(series)}<td class="wide">${describe(series)}</td><td class="tight">${verdictStrip(series)}</td>`,
  );
  return table('', ['Scenario', column, 'Latest runs'], rows);
}

function describeFlake({ passed, failed, samples }: Series): string {
  const reason = samples.findLast(({ verdict }) => verdict === 'failed')?.reason;
  return `${failed} of ${count(passed + failed, 'run')}. ${reason}`;
}

function recoveryFigures({ series, runs }: Trend): Content {
  const lines = series.flatMap(({ id, variant, recoveries }) =>
    recoveries.map((recovery) => ({ id, variant, recovery })),
  );
  const figures = [...groupBy(lines, ({ id, recovery }) => `${id} ${recovery.object}`).values()].map(
    (own) =>
      markup`<figure><figcaption><code>${own[0]?.id}</code><p class="dim">${own[0]?.recovery.object}</p></figcaption>${recoveryChart(own, runs)}</figure>`,
  );
  if (figures.length === 0) return undefined;
  const more = figures.splice(MOST_OPEN_CHARTS);
  return markup`<p class="legend dim">Wall time from the disturbance, on a logarithmic scale. Each variant has a line, which is red where it has slowed.</p>
<div class="charts">${figures}</div>${more.length > 0 && folded(`${more.length} more`, markup`<div class="charts">${more}</div>`)}`;
}

/** trend-summary.html: what is new, then the rates and the times. */
export function trendPage(trend: Trend, files: FileLink[], summaryOf: SummaryPath): string {
  const { verdict, reason, runs, skipped, series, slowdowns } = trend;
  const facts = [
    ['Runs', `${runs.length}`],
    ['Period', [...new Set([runs[0], runs.at(-1)].map((run) => run && dayOf(run)))].join(' to ')],
    ['Variants', `${new Set(series.map(({ variant }) => variant)).size}`],
    ['Suite', `ocp-recovery ${VERSION}`],
  ];
  const inLab = runs.filter(({ cluster }) => cluster.lab).length;
  const notices = [
    ...(inLab > 0 ? [['Lab', `${count(inLab, 'run')} in the lab, which is no verdict on OpenShift itself.`]] : []),
    ...(skipped.length > 0 ? [['Skipped', `${count(skipped.length, 'file')} could not be read. See the end.`]] : []),
  ];
  const slowed = slowdowns.map((slowdown) => slowdownRow(slowdown, runs, summaryOf));
  const unjudged = historyTable(trend.unjudged, 'Why', ({ samples }) => samples.at(-1)?.reason);
  const banner = { verdict, name: TREND_NAMES[verdict], tally: tallyOfTrend(trend), reason, facts, notices, files };
  return pageOf(
    { ...banner, kind: 'Trend', meaning: false },
    [
      card('New failures', failureTable(trend.newFailures, summaryOf)),
      card('Slowed recoveries', table('', ['Scenario', 'Recovery', 'First slow run', 'Over time'], slowed)),
      card('Pass rates', series.length > 0 && matrix(series)),
      card('Flaky', historyTable(trend.flaky, 'Failures, and the latest cause', describeFlake)),
      card('Failing throughout', failureTable(trend.oldFailures, summaryOf)),
      card('Not judged in the latest run', unjudged),
      card('Recovery times', recoveryFigures(trend)),
      card('Skipped', list(skipped.map(({ path, reason: why }) => markup`<code>${path}</code>: ${why}`))),
    ],
    STYLE,
  );
}
