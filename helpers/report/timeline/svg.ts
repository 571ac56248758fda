import { count, firstLine } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { ScenarioResult, Step } from '../results.js';
import { axisOf, type Axis } from './axis.js';
import * as shapes from './shapes.js';
import { MARKS, STATES, totalOf, type Row } from './track.js';
import type { Timeline } from './builder.js';

const WIDTH = 1120;
const LEFT = 320;
const PLOT = 655;
const RIGHT = LEFT + PLOT;
const LINE = 20;
const MOST_STEPS = 14;
const MOST_FLAGS = 4;

/** The moments at which something failed, earliest first. */
function failuresOf({ findings, steps }: ScenarioResult): { at: number; label: string }[] {
  const checks = findings.flatMap(({ check, verdict, at }) =>
    verdict === 'failed' && at !== undefined ? [{ at, label: `${check} failed` }] : [],
  );
  const failedSteps = steps.flatMap(({ outcome, end }, index) =>
    outcome === 'failed' ? [{ at: end, label: `step ${index + 1} failed` }] : [],
  );
  return [...checks, ...failedSteps].sort((a, b) => a.at - b.at).slice(0, MOST_FLAGS);
}

/** The names in the first line of each failure, by which the rows that it is about are found. */
function blamedIn({ verdict, reason, findings }: ScenarioResult): Set<string> {
  const failed = findings.filter((finding) => finding.verdict === 'failed').map(({ message }) => message);
  const lines = [...failed, ...(verdict === 'failed' ? [reason] : [])].map(firstLine);
  const names = lines.join(' ').match(/\w+(?:[.-]\w+)*/g) ?? [];
  const blamed = names.flatMap((name) => [name, `${name.replace(/-\d+$/, '')}-N`]);
  // Every singleton is called this, and it is also an everyday word.
  return new Set(blamed.filter((name) => name !== 'cluster'));
}

function tallyOf({ marks }: Row): string {
  const total = (kind: keyof Row['marks']) => totalOf(marks[kind]);
  if (marks.logged) return `${total('logged')} in log, ${count(total('event'), 'Event')}`;
  if (marks.event) return count(total('event'), 'Event');
  if (total('write') > 1) return `${total('write')} writes of ours`;
  const changes = total('created') + total('changed') + total('deleted');
  return changes > 1 ? `${changes} changes` : '';
}

function drawLabel(label: string, y: number, blamed: boolean, keepEnd = true): Markup {
  const band =
    blamed && markup`<rect y="${y - LINE / 2}" width="${WIDTH}" height="${LINE}" fill="#b3261e" opacity=".09"/>`;
  const pointer = blamed && markup`<path class="fault" d="M3 ${y - 5}l8 5l-8 5z"/>`;
  const text = shapes.fit(label, (LEFT - 22) * (blamed ? 0.88 : 1), keepEnd);
  const rule = markup`<path d="M${LEFT} ${y}h${PLOT}" stroke="#cbd2d9" stroke-dasharray="1 3"/>`;
  return markup`${band}${pointer}${rule}<text class="${blamed ? 'blamed' : ''}" x="14" y="${y + 4}">${text}<title>${label}</title></text>`;
}

function drawRow(row: Row, axis: Axis, y: number, blamed: boolean): Markup {
  return markup`<g class="${blamed ? 'hot' : ''}">${drawLabel(row.label, y, blamed)}${[
    row.spans.map((span) => shapes.drawSpan(span, axis, y)),
    MARKS.map((kind) => row.marks[kind] && shapes.drawBursts(kind, row.marks[kind], axis, y)),
  ]}<text class="${blamed ? 'blamed' : 'dim'}" x="${RIGHT + 8}" y="${y + 4}">${tallyOf(row)}</text></g>`;
}

function drawSteps(label: string, steps: Step[], { x }: Axis, y: number): Markup {
  const bars = steps.map(({ kind, outcome, start, end }) => {
    const width = Math.max(3, x(end) - x(start));
    if (outcome === 'failed') return shapes.drawBar('bad', x(start), width, y);
    if (kind === 'wait')
      return markup`<path d="M${x(start)} ${y - 4}v8m0 -4h${width}m0 -4v8" stroke="#0b5cad" stroke-width="1.5"/>`;
    return markup`<rect class="write" x="${x(start)}" y="${y - 4}" width="${width}" height="8" rx="1.5"/>`;
  });
  const took = formatDuration(steps.reduce((sum, { start, end }) => sum + end - start, 0));
  const failed = steps.some(({ outcome }) => outcome === 'failed');
  return markup`${drawLabel(label, y, failed, false)}${bars}<text class="dim" x="${RIGHT + 8}" y="${y + 4}">${took}</text>`;
}

function drawPhases(phases: Timeline['phases'], end: number, { x }: Axis, top: number, bottom: number): Content {
  return phases.map(({ phase, at }, index) => {
    const until = phases[index + 1]?.at ?? end;
    const width = x(until) - x(at);
    const name = width > 26 ? shapes.fit(phase, width, false) : '';
    return markup`<rect x="${x(at)}" y="${top}" width="${width}" height="${bottom - top}" fill="${index % 2 ? '#fff' : '#f5f7fa'}"/>
<rect x="${x(at)}" y="${top}" width="${width}" height="18" fill="${phase === 'disturbance' ? '#bcd7f2' : '#e4e9ee'}" stroke="#fff"><title>${phase}, ${formatDuration(until - at)}</title></rect>
<text class="dim" x="${x(at) + width / 2}" y="${top + 13}" text-anchor="middle">${name}</text>`;
  });
}

function drawAxis({ x, ticks, squeezed }: Axis, top: number, bottom: number): Content {
  return [
    ticks.map(
      (tick) => markup`<path d="M${tick.x} ${top + 18}V${bottom + 4}" stroke="#dde3e9"/>
<text class="dim" x="${tick.x}" y="${bottom + 16}" text-anchor="middle">${tick.label}</text>`,
    ),
    squeezed.map(({ from, to }) => {
      const zigzag = 'l3 4l-3 4'.repeat(Math.floor((bottom - top) / 8));
      const [edge, anchor] = from === 0 ? [x(to) - 24, 'end'] : [x(from) + 24, 'start'];
      return markup`<path d="M${x(from === 0 ? to : from) - 1.5} ${top}${zigzag}" fill="none" stroke="#7b8794"/>
<text class="dim" x="${edge}" y="${bottom + 16}" text-anchor="${anchor}" font-style="italic">${formatDuration(to - from)}, not to scale</text>`;
    }),
  ];
}

function drawFlag({ at, label }: { at: number; label: string }, { x }: Axis, y: number, bottom: number): Markup {
  const text = `${shapes.fit(label, 260)} at ${formatDuration(at)}`;
  const width = text.length * 7 + 12;
  const left = x(at) + width > WIDTH ? x(at) - width : x(at);
  return markup`<path d="M${x(at)} ${y}V${bottom}" stroke="#b3261e" stroke-width="1.5" stroke-dasharray="5 3"/>
<rect x="${left}" y="${y}" width="${width}" height="17" rx="2" fill="#b3261e"/>
<text class="flag" x="${left + width / 2}" y="${y + 12.5}" text-anchor="middle">${text}</text>`;
}

/** Explains only what this picture uses. */
function drawLegend(rows: Row[], y: number): Content {
  let x = 14;
  const item = (sample: Markup, text: string): Markup => {
    const drawn = markup`${sample}<text class="dim" x="${x + 19}" y="${y + 4}">${text}</text>`;
    x += 28 + text.length * 5.8;
    return drawn;
  };
  const states = STATES.filter((state) => rows.some(({ spans }) => spans.some((span) => span[2] === state)));
  const marks = MARKS.filter((kind) => rows.some((row) => row.marks[kind]));
  return [
    states.map((state) => item(shapes.drawBar(state, x, 15, y), shapes.STATE_LEGENDS[state])),
    marks.map((kind) =>
      item(shapes.drawMark(kind, [x + 10], kind === 'write' ? y + 6 : y), shapes.MARK_SHAPES[kind].legend),
    ),
  ];
}

/** The scenario as one picture, valid both inside a page and as an SVG file. Undefined if nothing was recorded. */
export function drawTimeline(scenario: ScenarioResult): Markup | undefined {
  const { timeline, steps } = scenario;
  if (!timeline) return undefined;
  const failures = failuresOf(scenario);
  const blamed = blamedIn(scenario);
  const end = Math.max(1, timeline.end, ...steps.map((step) => step.end), ...failures.map(({ at }) => at));
  const axis = axisOf(timeline.phases, end, LEFT, PLOT);

  const top = 4 + failures.length * 19;
  const body: Content[] = [];
  let y = top + 10;
  let section = '';
  const line = (heading: string): number => {
    if (heading !== section) {
      y += LINE + 2;
      body.push(markup`<path d="M0 ${y - 11}H${WIDTH}" stroke="#dde3e9"/>
<text class="section" x="2" y="${y + 4}">${shapes.fit(heading, WIDTH / 2)}</text>`);
      y -= 3;
      section = heading;
    }
    return (y += LINE);
  };
  const apart = steps.length > MOST_STEPS ? MOST_STEPS - 1 : steps.length;
  for (const [index, step] of steps.slice(0, apart).entries()) {
    const at = line('Our steps');
    body.push(drawSteps(`${index + 1}. ${step.title}`, [step], axis, at));
  }
  if (apart < steps.length) {
    const at = line('Our steps');
    body.push(drawSteps(`steps ${apart + 1} to ${steps.length}`, steps.slice(apart), axis, at));
  }
  for (const row of timeline.rows) {
    const at = line(row.section);
    body.push(drawRow(row, axis, at, blamed.has(row.subject ?? '')));
  }

  const bottom = y + 14;
  const height = bottom + 48;
  return markup`<svg xmlns="http://www.w3.org/2000/svg" class="tl" role="img" aria-label="Timeline" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}">
${shapes.DEFINITIONS}<rect width="${WIDTH}" height="${height}" fill="#fff"/>
${drawPhases(timeline.phases, end, axis, top, bottom)}${drawAxis(axis, top, bottom)}
${body}<path d="M0 ${bottom}H${WIDTH}" stroke="#9aa5b1"/>
${failures.map((failure, index) => drawFlag(failure, axis, 2 + index * 19, bottom))}${drawLegend(timeline.rows, bottom + 36)}
</svg>`;
}
