import { plain } from '../../base/text.js';
import { formatDuration } from '../../base/durations.js';
import { Markup, markup } from '../markup.js';
import type { Axis } from './axis.js';
import type { Burst, Mark, Span, State } from './track.js';

/** A generous width for one character, since text cannot be measured without a browser. */
export const CHARACTER = 6.3;

/** Each state has a texture and each mark a shape of its own, so that the picture also reads in black and white. */
export const DEFINITIONS = new Markup(`<style>
.tl text{font:11.5px system-ui,-apple-system,'Segoe UI',Helvetica,Arial,sans-serif;fill:#1f2933}
.tl .section{font-weight:700;font-size:11px;fill:#52606d}.tl .dim{fill:#52606d;font-size:10.5px}
.tl .on{font-size:10.5px;paint-order:stroke;stroke:#fff;stroke-width:3px;stroke-linejoin:round}
.tl .blamed{font-weight:700;fill:#b3261e}.tl .flag{font-weight:700;fill:#fff}
.tl .steady{fill:#dbe7f3;stroke:#7f9db9}.tl .absent{fill:#fff;stroke:#52606d;stroke-dasharray:3 2}
.tl .busy{fill:url(#tl-busy);stroke:#b7791f}.tl .bad{fill:url(#tl-bad);stroke:#b3261e}
.tl .unseen{fill:url(#tl-unseen);stroke:#52606d}.tl .mixed{fill:url(#tl-mixed);stroke:#6b46a8}
.tl .write{fill:#0b5cad}.tl .created{fill:#17703c;stroke:#fff;stroke-width:.6}.tl .event{fill:#6b46a8;stroke:#fff;stroke-width:.6}
.tl .changed,.tl .logged{stroke:#1f2933;stroke-width:1.5}.tl .deleted{stroke:#1f2933;stroke-width:2}
.tl .fault{fill:#b3261e;stroke:#fff;stroke-width:.6}.tl .hot .logged,.tl .hot .changed{stroke:#b3261e;stroke-width:2.5}
</style><defs>
<pattern id="tl-busy" width="6" height="6" patternUnits="userSpaceOnUse"><path d="M0 0h6v6H0z" fill="#fdf0d0"/><path d="M0 6L6 0" stroke="#d9a441"/></pattern>
<pattern id="tl-bad" width="6" height="6" patternUnits="userSpaceOnUse"><path d="M0 0h6v6H0z" fill="#fbdcd9"/><path d="M0 6L6 0M0 0L6 6" stroke="#d9736b"/></pattern>
<pattern id="tl-unseen" width="4" height="4" patternUnits="userSpaceOnUse"><path d="M0 0h4v4H0z" fill="#eef1f4"/><circle cx="2" cy="2" r=".9" fill="#7b8794"/></pattern>
<pattern id="tl-mixed" width="4" height="4" patternUnits="userSpaceOnUse"><path d="M0 0h4v4H0z" fill="#eee7f8"/><path d="M0 2h4" stroke="#9f86cc"/></pattern>
</defs>`);

export const MARK_SHAPES: Record<Mark, { legend: string; path: string; width: number }> = {
  write: { legend: 'our write', path: 'm-4 -10h8l-4 7z', width: 4 },
  created: { legend: 'created', path: 'm-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0', width: 5 },
  changed: { legend: 'changed', path: 'm0 -5v10', width: 3 },
  deleted: { legend: 'deleted', path: 'm-3.5 -3.5l7 7m0 -7l-7 7', width: 6 },
  fault: { legend: 'restart or empty', path: 'm0 -6l6 11h-12z', width: 6 },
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

export function drawMark(kind: Mark, xs: number[], y: number): Markup {
  return markup`<path class="${kind}" d="${xs.map((x) => markup`M${x} ${y}${MARK_SHAPES[kind].path}`)}"/>`;
}

/** A burst is drawn as a comb, as dense as it was or as the picture allows. */
export function drawBursts(kind: Mark, bursts: Burst[], { x }: Axis, y: number): Markup {
  const xs = bursts.flatMap(([from, to, count]) => {
    const teeth = Math.min(count, 1 + Math.floor((x(to) - x(from)) / MARK_SHAPES[kind].width));
    return Array.from({ length: teeth }, (_, index) => x(from + ((to - from) * index) / Math.max(1, teeth - 1)));
  });
  return drawMark(kind, [...new Set(xs.map(Math.round))], y);
}

export function drawBar(state: State, x: number, width: number, y: number, title = ''): Markup {
  const tip = title && markup`<title>${title}</title>`;
  return markup`<rect class="${state}" x="${x}" y="${y - 6}" width="${Math.max(width, 2)}" height="12" rx="2">${tip}</rect>`;
}

export function drawSpan([from, to, state, text]: Span, { x }: Axis, y: number): Markup {
  const width = x(to) - x(from);
  const timed = [text, formatDuration(to - from)].filter(Boolean).join(' for ');
  const choices = state === 'steady' ? [text] : [timed, text, text.split(',', 1)[0] ?? ''];
  const caption = choices.find((choice) => choice.length * 5.8 + 6 < width);
  const middle = x(from) + width / 2;
  return markup`${drawBar(state, x(from), width, y, timed)}${
    caption && markup`<text class="on" x="${middle}" y="${y + 3.7}" text-anchor="middle">${caption}</text>`
  }`;
}
