import type { Driver } from '../core/engine/driver.js';

/** What the code that runs specs shares with them. It hangs on globalThis, as a spec may bring a second copy of this module. */
export const processState = ((globalThis as { ocpRecovery?: object }).ocpRecovery ??= {}) as {
  /** While set, `scenario()` hands its definition to this instead of declaring a Playwright test. */
  collect?: ((definition: object) => void) | undefined;
  /** The driver of the scenario whose body is running. */
  driver?: Driver | undefined;
  /** This process is one of Playwright's workers. In any other, a spec's body runs only as a rehearsal. */
  isWorker?: boolean;
  /** Playwright's own `test.step` and `test.info`, once ours have taken their places. */
  playwrightCalls?: object;
};
