import type { Driver } from '../core/engine/driver.js';

/** What the code that runs specs shares with them. It hangs on globalThis, as a spec may bring a second copy of this module. */
export const processState = ((globalThis as { ocpRecovery?: object }).ocpRecovery ??= {}) as {
  /** While set, `scenario()` hands its definition to this instead of declaring a Playwright test. */
  collect?: ((definition: object) => void) | undefined;
  /** That of the scenario whose body is running. */
  driver?: Driver | undefined;
};
