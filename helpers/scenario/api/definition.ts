import type { Check } from '../../checks/check.js';
import type { Allowances } from '../../history/entries.js';
import type { Duration } from '../../openshift/deadlines.js';
import type { Cluster } from './cluster.js';
import type { Disrupt } from './disrupt.js';

export interface ScenarioOptions {
  /** What is true of a cluster that passes. */
  title: string;
  /** Each id of the bug: Bugzilla numbers, Jira keys, errata. `run` selects by any of them. */
  bugs?: (number | string)[];
  /** It writes nothing, so it needs no consent and runs on an unhealthy cluster too. */
  readOnly?: boolean;
  /** What stays changed for good. The scenario then needs `--irreversible`, and runs after the others. */
  irreversible?: string;
  /** ClusterOperators to hold to the standing checks, besides those whose objects it writes to. */
  disturbs?: string[];
  /** Symptoms that the disturbance causes on a healthy cluster. */
  allow?: Allowances;
  /** Checks of your own. They see the whole history, and the verdict rests on them. */
  checks?: Check[];
  /** How long it usually takes on a cluster. */
  expected?: Duration;
  /** After this long it ends as inconclusive. The default is the `scenario` deadline. */
  limit?: Duration;
}

export type ScenarioBody = (tools: { cluster: Cluster; disrupt: Disrupt }) => Promise<void>;

export interface Definition extends ScenarioOptions {
  id: string;
  bugs: (number | string)[];
  expected: Duration;
  limit: Duration;
  body: ScenarioBody;
}

/**
 * What the process that owns a run shares with the spec files that it loads. It hangs on globalThis because a spec may
 * come with a second copy of this module.
 */
export const loading = ((globalThis as { ocpRecovery?: object }).ocpRecovery ??= {}) as {
  /** While set, `scenario()` adds to this instead of declaring a Playwright test. */
  definitions?: Definition[] | undefined;
  /** While true, assertions on plain values are passed over. */
  rehearsing?: boolean;
};
