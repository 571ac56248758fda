import { pause } from '../../core/base/pause.js';
import type { Child } from '../host/child.js';

const START_LIMIT = 300_000;
const ATTEMPTS = 5;

export function flags(values: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}=${value}`]));
}

/** Starts a server and waits until it answers. If a stranger took its port first, it is started again. */
export async function launch(
  spawn: () => Promise<Child>,
  answers: () => Promise<boolean>,
  signal: AbortSignal,
): Promise<Child> {
  for (let attempt = 1; ; attempt++) {
    const child = await spawn();
    const began = Date.now();
    const deadline = began + START_LIMIT;
    while (child.running) {
      if (await answers().catch(() => false)) return child;
      if (Date.now() > deadline) throw new Error(child.describe(`was not ready after ${START_LIMIT / 1000} s`));
      // A slow start means a busy machine, which asking often would make worse.
      await pause(Math.max(50, (Date.now() - began) / 30), signal);
      signal.throwIfAborted();
    }
    if (!child.lostItsPort || attempt === ATTEMPTS) throw new Error(child.describe());
    await pause(200, signal);
  }
}
