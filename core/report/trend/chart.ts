import { formatDuration } from '../../base/durations.js';
import { markup, Markup } from '../markup.js';
import { dayOf, type PastRun } from './runs.js';
import type { RecoveryHistory, Series } from './series.js';

const [WIDTH, HEIGHT] = [340, 150];
const PLOT = { left: 48, right: WIDTH - 8, top: 10, bottom: HEIGHT - 22 };
const TICKS_MS = [10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 120_000, 600_000, 3_600_000];
const MOST_STRIP_RUNS = 40;

export interface ChartLine {
  variant: string;
  /** The line's place in the key. */
  index: number;
  recovery: RecoveryHistory;
}

/** Red is kept for what has slowed. Each colour is used solid, then with each kind of dash. */
const COLOURS = ['link', 'green', 'amber', 'purple', 'teal', 'text'];
const DASHES = ['none', '6 3', '1 3', '8 3 1 3', '3 6'];

function pen(index: number): Markup {
  const dash = DASHES[Math.floor(index / COLOURS.length) % DASHES.length];
  return new Markup(`style="stroke:var(--${COLOURS[index % COLOURS.length]});--dash:${dash}"`);
}

export function chartKey(variants: string[]): Markup {
  const entries = variants.map(
    (name, index) =>
      markup`<span><svg class="chart" viewBox="0 0 34 10" aria-hidden="true"><g ${pen(index)}><polyline points="1 5 33 5"/></g></svg> ${name}</span>`,
  );
  return markup`<p class="key">${entries}</p>`;
}

/** Recovery times over the span of `runs`, on a logarithmic scale. What has slowed is red. */
export function recoveryChart(lines: ChartLine[], runs: PastRun[]): Markup {
  const ends = [runs[0], runs.at(-1)].filter((run) => run !== undefined);
  const [from = 0, to = 0] = ends.map(({ startedAt }) => Date.parse(startedAt));
  const times = lines.flatMap(({ recovery }) => recovery.points.map(({ ms }) => ms)).sort((a, b) => a - b);
  const [least = 0, most = 0] = [times[0], times.at(-1)];
  const low = TICKS_MS.findLast((tick) => tick <= least) ?? 10;
  const high = TICKS_MS.find((tick) => tick > low && tick >= most) ?? Math.max(most, low * 10);

  const x = ({ startedAt }: PastRun) =>
    PLOT.left + (PLOT.right - PLOT.left) * (to > from ? (Date.parse(startedAt) - from) / (to - from) : 1);
  const y = (ms: number) =>
    PLOT.bottom - ((PLOT.bottom - PLOT.top) * Math.log(Math.max(ms, low) / low)) / Math.log(high / low);
  const draw = (points: RecoveryHistory['points'], style: Markup, variant: string) => {
    const places = points.map(({ ms, sample }) => markup`${x(sample.run)} ${y(ms)} `);
    return markup`<g ${style}><title>${variant}</title><polyline points="${places}"/><path d="${places.map((place) => markup`M${place}h0`)}"/></g>`;
  };

  const ticks = TICKS_MS.filter((tick) => tick >= low && tick <= high).map(
    (tick) =>
      markup`<line x1="${PLOT.left}" x2="${PLOT.right}" y1="${y(tick)}" y2="${y(tick)}"/><text x="${PLOT.left - 5}" y="${y(tick) + 4}" text-anchor="end">${formatDuration(tick)}</text>`,
  );
  const days = ends.map(
    (run, index) =>
      markup`<text x="${index === 0 ? PLOT.left : PLOT.right}" y="${HEIGHT - 5}" text-anchor="${index === 0 ? 'start' : 'end'}">${dayOf(run)}</text>`,
  );
  return markup`<svg class="chart" role="img" aria-label="Recovery times" viewBox="0 0 ${WIDTH} ${HEIGHT}"><rect class="paper" width="${WIDTH}" height="${HEIGHT}"/>${ticks}${days}
${lines.map(({ variant, index, recovery }) => draw(recovery.points, pen(index), variant))}
${lines.map(({ variant, recovery: { points, slowdown } }) => slowdown && draw(points.slice(slowdown.first), markup`class="slow"`, variant))}</svg>`;
}

/** A bar for each of the latest runs, oldest first. A failure is also taller, for those who cannot tell red from green. */
export function verdictStrip({ samples }: Series): Markup {
  const bars = samples
    .slice(-MOST_STRIP_RUNS)
    .map(({ verdict, run }) => markup`<i class="v-${verdict}" title="${dayOf(run)}: ${verdict}"></i>`);
  return markup`<span class="strip">${bars}</span>`;
}
