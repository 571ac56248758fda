import { formatDuration } from '../../base/durations.js';
import { markup, type Content, type Markup } from '../markup.js';
import type { Axis } from './axis.js';
import type { Failure } from './blame.js';
import type { Timeline } from './builder.js';
import * as shapes from './shapes.js';
import { MARKS, STATES, type Row } from './track.js';

const LEGEND_LINE = 18;

export function drawPhases(phases: Timeline['phases'], end: number, { x }: Axis, top: number, bottom: number): Content {
  return phases.map(({ phase, at }, index) => {
    const until = phases[index + 1]?.at ?? end;
    const width = x(until) - x(at);
    const name = width > 26 ? shapes.fit(phase, width, false) : '';
    return markup`<rect class="${index % 2 ? 'paper' : 'shade'}" x="${x(at)}" y="${top}" width="${width}" height="${bottom - top}"/>
<rect class="phase${phase === 'disturbance' && ' disturbance'}" x="${x(at)}" y="${top}" width="${width}" height="18"><title>${phase}, ${formatDuration(until - at)}</title></rect>
<text class="dim" x="${x(at) + width / 2}" y="${top + 13}" text-anchor="middle">${name}</text>`;
  });
}

/** Takes two lines below `bottom` if a stretch is squeezed, and else one. */
export function drawAxis({ x, ticks, squeezed }: Axis, top: number, bottom: number): Content {
  return [
    markup`<g class="ticks">${ticks.map(
      (tick) => markup`<path class="grid" d="M${tick.x} ${top + 18}V${bottom + 4}"/>
<text class="dim" x="${tick.x}" y="${bottom + 16}" text-anchor="${tick.x > x(Infinity) - 8 ? 'end' : 'middle'}">${tick.label}</text>`,
    )}</g>`,
    squeezed.map(({ from, to }) => {
      const zigzag = 'l3 4l-3 4'.repeat(Math.floor((bottom - top) / 8));
      const [edge, anchor] = from === 0 ? [x(from), 'start'] : [x(to), 'end'];
      return markup`<g class="plot"><path class="rule" d="M${x(from === 0 ? to : from) - 1.5} ${top}${zigzag}"/>
<text class="dim" x="${edge}" y="${bottom + 30}" text-anchor="${anchor}" font-style="italic">${formatDuration(to - from)}, not to scale</text></g>`;
    }),
  ];
}

export function drawFlag({ at, label }: Failure, { x }: Axis, room: number, y: number, bottom: number): Markup {
  const text = `${shapes.fit(label, 200)} at ${formatDuration(at)}`;
  const width = text.length * 7 + 12;
  const left = Math.max(0, x(at) + width > room ? x(at) - width : x(at));
  return markup`<g class="plot"><path class="moment" d="M${x(at)} ${y}V${bottom}"/></g>
<rect class="red" x="${left}" y="${y}" width="${width}" height="17" rx="2"/>
<text class="flag" x="${left + width / 2}" y="${y + 12.5}" text-anchor="middle">${text}</text>`;
}

/** Explains only what this picture uses. */
export function drawLegend(rows: Row[], room: number, top: number): { legend: Content; bottom: number } {
  let [x, y] = [14, top];
  const item = (text: string, sample: () => Markup): Markup => {
    const width = 28 + text.length * 6;
    if (x + width > room) [x, y] = [14, y + LEGEND_LINE];
    const drawn = markup`${sample()}<text class="dim" x="${x + 19}" y="${y + 4}">${text}</text>`;
    x += width;
    return drawn;
  };
  const states = STATES.filter((state) => rows.some(({ spans }) => spans.some((span) => span[2] === state)));
  const marks = MARKS.filter((kind) => rows.some((row) => row.marks[kind]));
  const legend = [
    states.map((state) => item(shapes.STATE_LEGENDS[state], () => shapes.drawBar(state, x, 15, y))),
    marks.map((kind) =>
      item(shapes.MARK_SHAPES[kind].legend, () => shapes.drawMark(kind, [x + 10], kind === 'write' ? y + 6 : y)),
    ),
  ];
  return { legend, bottom: y + 12 };
}
