import { Stop } from '../../core/base/verdict.js';
import { sharedAbort } from '../../core/base/pause.js';

export const INTERRUPTED = 130;

const signalled = sharedAbort();

/**
 * Aborts at the first SIGINT, SIGTERM or SIGHUP. Later ones change nothing: Prow sends SIGINT and SIGTERM together, and
 * all that follows the first is bounded in time.
 */
export function interruption(): AbortSignal {
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => signalled.abort(new Stop('inconclusive', `The run was interrupted by ${name}.`)));
  }
  return signalled.signal;
}

export function wasInterrupted(): boolean {
  return signalled.signal.aborted;
}

/** Aborts `ms` after `signal` does. */
export function after(signal: AbortSignal, ms: number): AbortSignal {
  const controller = sharedAbort();
  const start = () =>
    void setTimeout(() => controller.abort(new Error('time ran out after the interruption')), ms).unref();
  if (signal.aborted) start();
  else signal.addEventListener('abort', start, { once: true });
  return controller.signal;
}

/** Resolves when `signal` aborts. */
export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) =>
    signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve(), { once: true }),
  );
}
