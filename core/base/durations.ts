import { InputError } from './errors.js';

const UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?)\s*(ms|s|m|h)/g;
/** Node's timers overflow after 24 days. */
const LONGEST = 7 * 24 * 3_600_000;

/** "90s", "10m" or "1h30m", in milliseconds. */
export function parseDuration(text: string): number {
  const parts = [...text.matchAll(PART)];
  if (parts.length === 0 || text.replace(PART, '').trim() !== '') {
    throw new InputError(`"${text}" is not a duration. Write it as 500ms, 90s, 10m or 1h30m.`);
  }
  const ms = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNITS[unit] ?? 0), 0);
  if (ms > LONGEST) throw new InputError(`"${text}" is too long. The longest duration is 168h.`);
  return ms;
}

/** "45 ms", "4.1 s", "65 s", "12 min" or "1 h 19 min". */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 10_000) return `${Number((ms / 1000).toFixed(1))} s`;
  if (ms < 119_500) return `${Math.round(ms / 1000)} s`;
  if (ms < 600_000) return `${Number((ms / 60_000).toFixed(1))} min`;
  const minutes = Math.round(ms / 60_000);
  if (minutes < 100) return `${minutes} min`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}
