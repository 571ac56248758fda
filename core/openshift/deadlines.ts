import { parseDuration } from '../base/durations.js';

export const PACES = ['cluster', 'lab'] as const;
export type Pace = (typeof PACES)[number];

/**
 * Every deadline and quiet period, as [on a cluster, in the lab]. The lab's stand-ins sync each second and answer in
 * a fraction of one; its figures leave room for a busy machine.
 */
const TABLE = {
  /**
   * How long an operator gets to recreate a deleted object, and the default of most assertions. The controller manager
   * operator's own end-to-end test allows 120 s, and the longest time seen is 19 s.
   */
  recreate: ['2m', '15s'],
  /**
   * How long an operator gets to recreate its deleted leader Lease. The controller manager operator's own end-to-end
   * test allows 300 s.
   */
  leaderLock: ['5m', '15s'],
  /**
   * How long the cluster-version operator gets to restore one of its objects. It sleeps for up to 4 min, and then takes
   * up to 8 min for a pass over the release.
   */
  clusterVersionPass: ['15m', '20s'],
  /**
   * How long a new pod gets to become Ready. The kubelet retries a failed mount about every 2 min, and then the
   * container has to start.
   */
  podStart: ['5m', '20s'],
  /**
   * How long an operator's new pod gets to take the leader Lease. The worst case is 163 s, or 330 s on a single node.
   */
  leaderTakeover: ['6m', '15s'],
  /**
   * How long a node fault keeps a static pod or a kubelet stopped. kube-apiserver takes over a minute to shut down, and
   * operators' pods are evicted from a node whose kubelet has been silent for 160 s.
   */
  nodeFault: ['2m', '30s'],
  /**
   * How long a node gets to be Ready again, and how long operators may be Degraded because of a node fault. origin's
   * tests allow 15 min for each.
   */
  nodeReady: ['15m', '60s'],
  /** How long an operator gets to take up a new log level. It notices the change at once, unless it is restarting. */
  logLevel: ['2m', '15s'],
  /** How long an operator gets to create a new revision. One takes 6 to 34 s to build, and may queue behind another. */
  revision: ['5m', '30s'],
  /**
   * How long an operator gets to copy a new `encryption-config` into a revision. Healthy operators do so within 34 s,
   * and a stalled one never does.
   */
  encryptionRevision: ['2m', '15s'],
  /**
   * How long one node gets to move to a new revision. library-go, on which the operators are built, allows 23 min for a
   * whole kube-apiserver rollout.
   */
  nodeRollout: ['23m', '30s'],
  /**
   * How long an operator gets to settle. That is time for the rollout that is under way, and for one more behind it.
   */
  settle: ['46m', '45s'],
  /**
   * How long the migration to one encryption key may take. This is library-go's limit: three rollouts, and 10 min of
   * migration.
   */
  encryption: ['79m', '60s'],
  /**
   * The quiet period: how long all must stay well before a scenario passes. A last revision has come 45 s after all
   * looked settled, so this is well over a minute.
   */
  quiet: ['90s', '4s'],
  /**
   * How long an operator may be Degraded before a check fails. A ClusterOperator hides such a condition for 2 min, and
   * healthy ones flicker for up to 14 s.
   */
  degraded: ['2m', '20s'],
  /**
   * How long an operator gets to turn Degraded, and later to clear that. A ClusterOperator hides some conditions for 10
   * min, and an operator may retry for as long before it gives up.
   */
  turnDegraded: ['12m', '30s'],
  /**
   * How long an operator may be unavailable during a rollout on a single-node cluster. Such a rollout has been seen to
   * take 124 s.
   */
  singleNodeGrace: ['5m', '20s'],
  /**
   * How long a Deployment's pods get to roll out and become Ready. Three openshift-apiserver pods take four and a half
   * minutes, and a second change may queue behind that.
   */
  operandRollout: ['15m', '30s'],
  /**
   * How long an operator may be unavailable during a rollout. Rolling openshift-apiserver causes 1 to 4 s of that, and
   * upstream proposes to tolerate 10 s.
   */
  rolloutUnavailable: ['10s', '5s'],
  /**
   * How long an operator may be Degraded during a rollout. Up to 4.17, `APIServerDeploymentDegraded` is True until the
   * last pod is available, which takes 89 s, or longer on a single node.
   */
  rolloutDegraded: ['5m', '40s'],
  /**
   * How long the containers of a newly rolled out pod may keep restarting. Sidecars exit two to four times while the
   * API server beside them starts, and the kubelet's four back-offs take 150 s.
   */
  rolloutRestarts: ['5m', '20s'],
  /**
   * How old the source of the Secret `csr-signer` must be before a scenario deletes the copy. The operator leaves the
   * copy alone, with or without the bug, until the source is 5 min 10 s old.
   */
  signerAge: ['5m15s', '5m15s'],
  /**
   * How long an empty token is held for the operator to react. It has reacted within 12 s. Two sidecars are locked out
   * meanwhile, so this is kept short.
   */
  tokenHold: ['45s', '15s'],
  /** How long `disrupt.repeat` may take. The bug report's loop of 100 patches took 30 to 191 s. */
  repeat: ['5m', '60s'],
  /** The time between the writes of `disrupt.repeat`, which is about the pace of `oc` in a shell loop. */
  repeatInterval: ['250ms', '40ms'],
  /**
   * The time between two nudges to an operator. It throttles itself to one sync in 6 s or more, and merges closer
   * nudges into one.
   */
  syncInterval: ['10s', '250ms'],
  /**
   * How long a scenario waits for the cluster to be healthy and settled before its first write. A kube-apiserver
   * rollout of up to 17.5 min can begin just after an install reports Completed.
   */
  preflight: ['30m', '20s'],
  /**
   * How long the cluster must stay settled before the first write. The rollout after an install has begun 22 s after
   * everything looked settled.
   */
  preflightQuiet: ['60s', '1s'],
  /**
   * How long an operator gets to repair damage to one of its objects. Most controllers sync each minute, whether or not
   * anything wakes them.
   */
  heal: ['75s', '8s'],
  /** How long a repair may take before the operator is nudged. An operator may throttle itself to one sync in 20 s. */
  nudge: ['30s', '3s'],
  /**
   * How long a repair has to last before the scenario goes on. Two controllers that both repair one object have been
   * 3.3 s apart.
   */
  relapse: ['4s', '4s'],
  /** How long an operator that no nudge wakes gets to sync by itself. The monitoring operator's period is 15 min. */
  resync: ['16m', '4s'],
  /** How long an operator must write nothing to count as idle. A throttled one pauses for up to 10 s. */
  stillness: ['15s', '2s'],
  /** How long one API request may take. */
  request: ['30s', '10s'],
  /**
   * How long the API may be out of reach before the suite gives up. A single node is away for a minute or two in each
   * rollout.
   */
  outage: ['10m', '30s'],
  /**
   * How often each watch is reopened. A dead one is noticed after this long at the latest, and sooner when a verdict
   * depends on it.
   */
  watchRenewal: ['5m', '2m'],
  /**
   * How long the Lease lasts by which a run keeps other runs off the cluster. It is renewed three times in that period.
   */
  lease: ['60s', '12s'],
  /** How long a whole scenario may take before it ends as inconclusive. This limit never pauses. */
  scenario: ['75m', '4m'],
  /** How long a whole scenario that encrypts etcd may take. This limit never pauses. */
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
