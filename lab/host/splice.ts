import type { Duplex } from 'node:stream';

/** Joins two connections. When one breaks, so does the other. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on('error', () => to.destroy());
    from.on('close', () => to.end(() => to.destroy()));
    from.pipe(to);
  }
}
