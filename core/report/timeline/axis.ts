import type { Timeline } from './builder.js';

/** The most that the wait before the disturbance, or the cleanup, may take of the picture's width. */
const WING = 0.12;
const SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];
const TICK_SPACING = 64;

export interface Axis {
  x: (t: number) => number;
  ticks: { x: number; label: string }[];
  /** Stretches that are drawn to a smaller scale than the rest. */
  squeezed: { from: number; to: number }[];
  /** For the script that zooms: both ends in pixels, those of the part that is to scale, its first time, and its scale. */
  geometry: string;
}

function clock(ms: number, step: number, end: number): string {
  if (end < 120_000 || step < 1000) return `${Number((ms / 1000).toFixed(1))} s`;
  const [minutes, seconds] = [Math.floor(ms / 60_000), Math.round((ms % 60_000) / 1000)];
  return step % 60_000 === 0 ? `${minutes} min` : `${minutes}:${String(seconds).padStart(2, '0')}`;
}

/** Maps time to pixels. A long wait before the disturbance, or a long cleanup, is squeezed so that the rest is legible. */
export function axisOf(phases: Timeline['phases'], end: number, left: number, width: number): Axis {
  const startOf = (name: string) => phases.find(({ phase }) => phase === name)?.at;
  const first = Math.min(startOf('disturbance') ?? 0, end);
  const last = Math.min(startOf('cleanup') ?? end, end);
  const long = (ms: number) => last > first && ms > (last - first) / 2;
  const [from, to] = [long(first) ? first : 0, long(end - last) ? last : end];
  const [before, after] = [from > 0 ? WING * width : 0, to < end ? WING * width : 0];
  const scale = (width - before - after) / (to - from);

  const x = (time: number): number => {
    const t = Math.min(Math.max(time, 0), end);
    if (t < from) return left + (before * t) / from;
    if (t > to) return left + width - (after * (end - t)) / (end - to);
    return left + before + (t - from) * scale;
  };

  const step = 1000 * (SECONDS.find((seconds) => seconds * 1000 * scale >= TICK_SPACING) ?? (to - from) / 8000);
  const ticks = [];
  for (let index = Math.ceil(from / step); index * step <= to && ticks.length < 20; index++) {
    ticks.push({ x: x(index * step), label: clock(index * step, step, end) });
  }
  const squeezed = [...(from > 0 ? [{ from: 0, to: from }] : []), ...(to < end ? [{ from: to, to: end }] : [])];
  return { x, ticks, squeezed, geometry: [left, left + width, x(from), x(to), from, scale].join(' ') };
}
