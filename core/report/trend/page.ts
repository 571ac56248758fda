import { formatDuration } from '../../base/durations.js';
import { groupBy } from '../../base/group-by.js';
import { count } from '../../base/text.js';
import { VERSION } from '../../base/version.js';
import { describeDowntime } from '../../openshift/downtime.js';
import { GRID_STYLE } from '../grid/table.js';
import { Markup, markup, type Content } from '../markup.js';
import { percentile, WHOLE_RECOVERY } from '../slowdown.js';
import { pageOf } from '../summary/frame.js';
import { anchorOf, fileLink, type FileLink } from '../summary/links.js';
import { cell, folded, list, table } from '../summary/parts.js';
import { chartKey, recoveryChart, verdictStrip } from './chart.js';
import { matrix } from './matrix.js';
import { dayOf, type PastRun } from './runs.js';
import type { RunSample, Series } from './series.js';
import { describeStopped, tallyOfTrend, TREND_NAMES, type OpenFailure, type Slowdown, type Trend } from './trend.js';

const MOST_OPEN_CHARTS = 24;
const MOST_DATES = 8;

const STYLE = new Markup(`${GRID_STYLE.source}
.strip{display:inline-flex;align-items:flex-end;gap:1px;height:16px}
.strip i{width:4px;height:9px;background:var(--ink);color:var(--card)}
.strip .v-failed{height:16px}.strip .v-inconclusive,.strip .v-blocked,.strip .v-not-applicable{height:4px}
.run{width:23%}.plot{width:31%;min-width:240px}
.charts{display:grid;grid-template-columns:repeat(auto-fill,minmax(310px,1fr));gap:14px 28px}
figure{margin:0;break-inside:avoid;display:flex;flex-direction:column;justify-content:space-between}
.chart{width:100%;max-width:420px;font-size:11px}
.chart .paper{fill:var(--card)}.chart text{fill:var(--dim)}.chart line{stroke:var(--line)}
.chart g{fill:none;stroke-linecap:round}.chart path{stroke-width:2.6}.chart polyline{stroke-width:1.3;stroke-dasharray:var(--dash)}
.chart g:hover polyline,.key .chart polyline{stroke-width:2.2}
.key{display:flex;flex-wrap:wrap;gap:0 18px;margin-bottom:12px;font-size:12.5px}.key .chart{width:34px}
.dates>*{display:inline-block;margin-right:12px}
.slow{stroke:var(--red)}.slow path{stroke-width:6}
@media screen and (max-width:900px){td.run,td.plot{width:100%}}
@media screen and (min-width:901px){table.grid{table-layout:fixed}.grid tr .object{width:250px}}
`);

/** The path of a run's summary from this page, if it has one. */
export type SummaryPath = (run: PastRun) => string | undefined;

function runLink({ run, id }: RunSample, summaryOf: SummaryPath): Content {
  const path = summaryOf(run);
  return path ? fileLink([dayOf(run), path], anchorOf(id)) : markup`<span>${dayOf(run)}</span>`;
}

function runCell(sample: RunSample, summaryOf: SummaryPath): Markup {
  return markup`${runLink(sample, summaryOf)}<p class="dim">${sample.run.cluster.version}</p>`;
}

const nameCell = ({ id, variant }: Series) =>
  markup`<td class="name"><code>${id}</code><p><b>${variant.name}</b></p></td>`;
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
<td class="plot">${recoveryChart([{ variant: series.variant.name, index: 0, recovery }], runs)}</td>`;
}

function historyTable(all: Series[], column: string, describe: (series: Series) => Content): Content {
  const rows = all.map(
    (series) =>
      markup`${nameCell(series)}<td class="wide">${describe(series)}</td><td class="tight">${verdictStrip(series)}</td>`,
  );
  return table('', ['Scenario', column, 'Latest runs'], rows);
}

function describeLatest({ samples }: Series, summaryOf: SummaryPath): Content {
  return samples.slice(-1).map((latest) => markup`${runLink(latest, summaryOf)}, ${latest.verdict}: ${latest.reason}`);
}

function describeFlake({ passed, failed, samples }: Series, summaryOf: SummaryPath): Content {
  const failures = samples.filter(({ verdict }) => verdict === 'failed').reverse();
  const dates = failures.slice(0, MOST_DATES).map((failure) => runLink(failure, summaryOf));
  return markup`<p>${failed} of ${count(passed + failed, 'run')}. ${failures[0]?.reason}</p>
<p class="dates dim">${dates}${failures.length > MOST_DATES && markup`<span>and ${failures.length - MOST_DATES} before</span>`}</p>`;
}

/** A row for each scenario that had downtime in any run. The figure of a run is that of its worst backend. */
function downtimeTable(all: Series[], summaryOf: SummaryPath): Content {
  const measured = all.map((series) => {
    const points = series.samples.flatMap((sample) => {
      const { downtime } = sample;
      return downtime ? { sample, downtime, seconds: Math.max(...downtime.map(({ seconds }) => seconds)) } : [];
    });
    return { series, points };
  });
  const rows = measured.flatMap(({ series, points }) => {
    const [latest, worst] = [points.at(-1), points.toSorted((a, b) => a.seconds - b.seconds).at(-1)];
    if (!latest || !worst || worst.seconds === 0) return [];
    const median = percentile(
      points.map(({ seconds }) => seconds),
      0.5,
    );
    return markup`${nameCell(series)}<td class="wide">${runLink(latest.sample, summaryOf)}: ${describeDowntime(latest.downtime)}</td>
${cell('value', 'Median', `${median} s`)}${cell('run', 'Worst', [`${worst.seconds} s, on `, runLink(worst.sample, summaryOf)])}`;
  });
  if (measured.every(({ points }) => points.length === 0)) return undefined;
  return (
    table('', ['Scenario', 'Latest run', 'Median', 'Worst'], rows) ?? markup`<p>0 s in every run that measured it.</p>`
  );
}

function recoveryFigures({ series, runs, variants }: Trend): Content {
  const lines = series.flatMap(({ id, variant, recoveries }) => {
    const hasWhole = recoveries.some(({ object }) => object === WHOLE_RECOVERY);
    return recoveries
      .filter(({ object, slowdown }) => !hasWhole || object === WHOLE_RECOVERY || slowdown)
      .map((recovery) => ({ id, variant: variant.name, index: variants.indexOf(variant), recovery }));
  });
  const figures = [...groupBy(lines, ({ id, recovery }) => `${id} ${recovery.object}`).values()].map(
    (own) =>
      markup`<figure><figcaption><code>${own[0]?.id}</code><p class="dim">Recovery of ${own[0]?.recovery.object}</p></figcaption>${recoveryChart(own, runs)}</figure>`,
  );
  if (figures.length === 0) return undefined;
  const more = figures.splice(MOST_OPEN_CHARTS);
  return markup`<p class="legend dim">Wall time from the first fault, on a logarithmic scale. Each variant has a line, which is red where it has slowed.</p>
${chartKey(variants.map(({ name }) => name))}<div class="charts">${figures}</div>${more.length > 0 && folded(`${more.length} more`, markup`<div class="charts">${more}</div>`)}`;
}

/** trend-summary.html: what is new, then the rates and the times. */
export function trendPage(trend: Trend, files: FileLink[], summaryOf: SummaryPath): string {
  const { verdict, reason, runs, skipped, series, slowdowns } = trend;
  const facts = [
    ['Runs', `${runs.length}`],
    ['Period', [...new Set([runs[0], runs.at(-1)].map((run) => run && dayOf(run)))].join(' to ')],
    ['Variants', `${trend.variants.length}`],
    ['Suite', `ocp-recovery ${VERSION}`],
  ];
  const inLab = runs.filter(({ cluster }) => cluster.lab).length;
  const notices = [
    ...(inLab > 0 ? [['Lab', `${count(inLab, 'run')} in the lab, which is no verdict on OpenShift itself.`]] : []),
    ...(skipped.length > 0 ? [['Skipped', `${count(skipped.length, 'file')} could not be read. See the end.`]] : []),
  ];
  const slowed = slowdowns.map((slowdown) => slowdownRow(slowdown, runs, summaryOf));
  const unjudged = historyTable(trend.unjudged, 'Why', (one) => describeLatest(one, summaryOf));
  const missing = historyTable(trend.missing, 'Its last run', (one) => describeLatest(one, summaryOf));
  const banner = { verdict, name: TREND_NAMES[verdict], tally: tallyOfTrend(trend), reason, facts, notices, files };
  return pageOf(
    { ...banner, kind: 'Trend', meaning: false },
    [
      card('New failures', failureTable(trend.newFailures, summaryOf)),
      card('Slowed recoveries', table('', ['Scenario', 'Recovery', 'First slow run', 'Over time'], slowed)),
      card('Not judged in the latest run', unjudged),
      card('Missing from the latest runs', missing),
      card('Pass rates', series.length > 0 && matrix(series.filter(({ variant }) => !trend.stopped.includes(variant)))),
      card(
        'Flaky',
        historyTable(trend.flaky, 'Failures, and the latest cause', (one) => describeFlake(one, summaryOf)),
      ),
      card('Failing throughout', failureTable(trend.oldFailures, summaryOf)),
      card('No longer running, and with no effect on the verdict', list(trend.stopped.map(describeStopped))),
      card('Downtime', downtimeTable(series, summaryOf)),
      card('Recovery times', recoveryFigures(trend)),
      card('Skipped', list(skipped.map(({ path, reason: why }) => markup`<code>${path}</code>: ${why}`))),
    ],
    STYLE,
  );
}
