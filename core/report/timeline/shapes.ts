import { plain } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { markup, type Markup } from '../markup.js';
import type { Axis } from './axis.js';
import type { Burst, Mark, Span, State } from './track.js';

/** A generous width for one character, since text cannot be measured without a browser. */
export const CHARACTER = 6.3;

export const MARK_SHAPES: Record<Mark, { legend: string; path: string; width: number }> = {
  write: { legend: 'our write', path: 'm-4 -10h8l-4 7z', width: 4 },
  created: { legend: 'created', path: 'm-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0', width: 5 },
  changed: { legend: 'changed', path: 'm0 -5v10', width: 3 },
  deleted: { legend: 'deleted', path: 'm-3.5 -3.5l7 7m0 -7l-7 7', width: 6 },
  fault: { legend: 'panic, restart or empty', path: 'm0 -6l6 11h-12z', width: 6 },
  event: { legend: 'Event', path: 'm0 -4l4 4l-4 4l-4 -4z', width: 4 },
  logged: { legend: 'in the log', path: 'm0 -8v16', width: 4 },
};

export const STATE_LEGENDS: Record<State, string> = {
  steady: 'in place',
  absent: 'gone',
  busy: 'under way',
  bad: 'unhealthy',
  unseen: 'not seen',
  mixed: 'changing fast',
};

/** One line of at most `width` pixels. The middle goes, since the names of objects differ at their ends. */
export function fit(text: string, width: number, keepEnd = true): string {
  const characters = Array.from(plain(text).replace(/\s+/g, ' '));
  const room = Math.floor(width / CHARACTER);
  if (characters.length <= room) return characters.join('');
  const tail = keepEnd ? Math.floor(room * 0.55) : 0;
  return `${characters.slice(0, room - tail - 1).join('')}…${characters.slice(characters.length - tail).join('')}`;
}

/** Lines of at most `width` pixels, broken between words and after hyphens. If they are too many, the middle goes. */
export function wrap(text: string, width: number, mostLines: number): string[] {
  const room = Math.floor(width / CHARACTER);
  const pieces =
    plain(text)
      .replace(/\s+/g, ' ')
      .match(new RegExp(`[^ /-]{1,${room - 1}}[ /-]?|[ /-]`, 'gu')) ?? [];
  const lines = [''];
  for (const piece of pieces) {
    const last = lines.at(-1) ?? '';
    if ((last + piece).trimEnd().length > room) lines.push(piece);
    else lines[lines.length - 1] = last + piece;
  }
  const rest = lines.splice(mostLines - 1).join('');
  return [...lines, ...(rest ? [fit(rest, width)] : [])].map((line) => line.trim());
}

export function drawMark(kind: Mark, xs: number[], y: number): Markup {
  return markup`<path class="${kind}" d="${xs.map((x) => markup`M${x} ${y}${MARK_SHAPES[kind].path}`)}"/>`;
}

/** A burst is drawn as a comb, as dense as it was or as the picture allows. */
export function drawBursts(kind: Mark, bursts: Burst[], { x }: Axis, y: number): Markup {
  const xs = bursts.flatMap(([from, to, count]) => {
    const teeth = Math.min(count, 1 + Math.floor((x(to) - x(from)) / MARK_SHAPES[kind].width));
    return Array.from({ length: teeth }, (_, index) => x(from + ((to - from) * index) / Math.max(1, teeth - 1)));
  });
  return drawMark(kind, [...new Set(xs.map((at) => Math.round(at * 100) / 100))], y);
}

export function drawBar(state: State, x: number, width: number, y: number, title = ''): Markup {
  const tip = title && markup`<title>${title}</title>`;
  return markup`<rect class="${state}" x="${x}" y="${y - 6}" width="${Math.max(width, 2)}"${width < 2 && markup` data-width="${width}"`} height="12" rx="2">${tip}</rect>`;
}

/** Spans overlap where several watches had a gap at once. They become one, so that their captions do not overprint. */
export function drawSpans(spans: Span[], axis: Axis, y: number): Markup[] {
  const apart: Span[] = [];
  for (const span of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = apart.at(-1);
    if (!last || span[0] >= last[1] || span[2] !== last[2]) apart.push(span);
    else apart[apart.length - 1] = [last[0], Math.max(last[1], span[1]), last[2], last[3] === span[3] ? last[3] : ''];
  }
  return apart.map((span) => drawSpan(span, axis, y));
}

function drawSpan([from, to, state, text]: Span, { x }: Axis, y: number): Markup {
  const width = x(to) - x(from);
  const timed = [text, formatDuration(to - from)].filter(Boolean).join(' for ');
  const choices = state === 'steady' ? [text] : [timed, text, text.split(',', 1)[0] ?? ''];
  const caption = choices.find((choice) => choice.length * 5.8 + 6 < width);
  const middle = x(from) + width / 2;
  return markup`${drawBar(state, x(from), width, y, timed)}${
    caption && markup`<text class="on" x="${middle}" y="${y + 3.7}" text-anchor="middle">${caption}</text>`
  }`;
}
