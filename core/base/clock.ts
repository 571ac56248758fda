import { pause } from './pause.js';

/** The time by which the engine waits. A test can drive one of its own. */
export interface Clock {
  /** Milliseconds, from any origin. */
  now(): number;
  /** Resolves after `ms`, or as soon as `signal` aborts. */
  pause(ms: number, signal?: AbortSignal): Promise<void>;
}

export const WALL_CLOCK: Clock = { now: () => performance.now(), pause };
