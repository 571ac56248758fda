import { parseDuration } from '../base/durations.js';

export const PACES = ['cluster', 'lab'] as const;
export type Pace = (typeof PACES)[number];

/**
 * Every deadline and quiet period, as [on a cluster, in the lab]. The lab's stand-ins sync each second and answer in
 * a fraction of one; its figures leave room for a busy machine.
 */
const TABLE = {
  /** The controller manager operator's own e2e test allows 120 s for a deleted object; 19 s is the longest seen. */
  recreate: ['2m', '15s'],
  /** That test allows 300 s for a deleted leader lock. */
  leaderLock: ['5m', '15s'],
  /** The cluster-version operator sleeps up to 4 min and then takes up to 8 for a pass. */
  clusterVersionPass: ['15m', '20s'],
  /** The kubelet retries a failed mount every 2 min or so; then the container has to start. */
  podStart: ['5m', '20s'],
  /** The worst takeover is 163 s, or 330 s on a single node. */
  leaderTakeover: ['6m', '15s'],
  /** An operator notices a change to its spec at once, unless it is restarting. */
  logLevel: ['2m', '15s'],
  /** A revision takes 6 to 34 s to build, and may queue behind another. */
  revision: ['5m', '30s'],
  /** Healthy operators copy encryption-config into a revision within 34 s; the stalled one never does. */
  encryptionRevision: ['2m', '15s'],
  /** library-go budgets 23 min for a kube-apiserver rollout, so no one node may take longer. */
  nodeRollout: ['23m', '30s'],
  /** A rollout that is under way, and one more behind it. */
  settle: ['46m', '45s'],
  /** library-go's limit for one key: three rollouts and 10 min of migration. */
  encryption: ['79m', '60s'],
  /** A last revision has come 45 s after all looked settled, so this is well over a minute. */
  quiet: ['90s', '4s'],
  /** A ClusterOperator hides a Degraded condition for 2 min; healthy ones flicker for up to 14 s. */
  degraded: ['2m', '20s'],
  /** A ClusterOperator hides some conditions for 10 min, and an operator may retry for as long before it gives up. */
  turnDegraded: ['12m', '30s'],
  /** A single node has been seen to roll in 124 s, during which its operators are unavailable. */
  singleNodeGrace: ['5m', '20s'],
  /** Three openshift-apiserver pods take four and a half minutes to roll, and a second change may queue behind that. */
  operandRollout: ['15m', '30s'],
  /** Rolling openshift-apiserver can turn it unavailable for 1 to 4 s. Upstream proposes to tolerate 10. */
  rolloutUnavailable: ['10s', '5s'],
  /** Up to 4.17, APIServerDeploymentDegraded is True until a rollout's last pod is available: 89 s, or longer on one node. */
  rolloutDegraded: ['5m', '40s'],
  /** Sidecars exit two to four times while the API server beside them starts. The kubelet's four back-offs take 150 s. */
  rolloutRestarts: ['5m', '20s'],
  /** The operator leaves csr-signer alone, hot loop or not, until its source is 5 min 10 s old. */
  signerAge: ['5m15s', '5m15s'],
  /** The operator has reacted to an empty token within 12 s. Two sidecars are locked out meanwhile. */
  tokenHold: ['45s', '15s'],
  /** The documented loop of 100 patches took 30 to 191 s. */
  repeat: ['5m', '60s'],
  /** Between repeated writes: about the pace of `oc` in a shell loop. */
  repeatInterval: ['250ms', '40ms'],
  /** Between nudges to an operator. It throttles itself to a sync in 6 s or more, and merges closer nudges into one. */
  syncInterval: ['10s', '250ms'],
  /** A kube-apiserver rollout of up to 17.5 min can begin just after an install reports Completed. */
  preflight: ['30m', '20s'],
  /** That rollout has begun 22 s after everything looked settled. */
  preflightQuiet: ['60s', '1s'],
  /** For an object to heal. Most controllers sync each minute, whether or not anything wakes them. */
  heal: ['75s', '8s'],
  /** A repair that takes longer than this gets a nudge. An operator may throttle itself to one sync in 20 s. */
  nudge: ['30s', '3s'],
  /** A repair has to last this long. Two controllers that both repair one object have been 3.3 s apart. */
  relapse: ['4s', '4s'],
  /** An operator that nothing wakes syncs within this time. The monitoring operator's period is 15 min. */
  resync: ['16m', '4s'],
  /** An operator that has written nothing for this long is at rest. A throttled one pauses for up to 10 s. */
  stillness: ['15s', '2s'],
  /** One request. */
  request: ['30s', '10s'],
  /** How long the API may be out of reach. A single node is away for a minute or two in each rollout. */
  outage: ['10m', '30s'],
  /** A watch that has gone dead is noticed after this long at the latest; sooner when a verdict depends on it. */
  watchRenewal: ['5m', '2m'],
  /** A run's Lease. It is renewed three times as often. */
  lease: ['60s', '12s'],
  /** A whole scenario. This limit never pauses. */
  scenario: ['75m', '4m'],
  /** A whole scenario that encrypts. */
  encryptionScenario: ['150m', '6m'],
} as const satisfies Record<string, [string, string]>;

export type DeadlineName = keyof typeof TABLE;

/** In milliseconds. */
export type Deadlines = Record<DeadlineName, number>;

export const DEADLINE_NAMES = Object.keys(TABLE) as DeadlineName[];

export function deadlinesFor(pace: Pace, overrides: Partial<Deadlines> = {}): Deadlines {
  const column = pace === 'cluster' ? 0 : 1;
  const defaults = DEADLINE_NAMES.map((name) => [name, parseDuration(TABLE[name][column])]);
  return { ...(Object.fromEntries(defaults) as Deadlines), ...overrides };
}

/** A deadline's name, which follows `--pace` and `--config`, or a fixed time such as "90s". */
export type Duration = DeadlineName | `${number}${'ms' | 's' | 'm' | 'h'}`;

export function resolveDuration(duration: Duration, deadlines: Deadlines): number {
  return Object.hasOwn(deadlines, duration) ? deadlines[duration as DeadlineName] : parseDuration(duration);
}
