import { randomBytes } from 'node:crypto';
import type { Lab } from '../../lab/index.js';
import type { LabOptions } from '../../lab/options.js';
import { formatDuration } from '../../core/base/durations.js';
import { freshFeeds } from '../../core/history/live/feeds.js';
import { WarmFeeds } from '../../core/history/live/warm-feeds.js';
import { learnCredentials } from '../../core/history/redact.js';
import type { Scrubber } from '../../core/history/scrubber.js';
import { Client } from '../../core/kube/client.js';
import { connectionFromKubeconfig } from '../../core/kube/credentials.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import { ConnectionError, hasStatus } from '../../core/kube/errors.js';
import type { KubeconfigOptions } from '../../core/kube/kubeconfig.js';
import { deadlinesFor, type Deadlines, type Pace } from '../../core/openshift/deadlines.js';
import { type ClusterIdentity, describeCluster, identify } from '../../core/openshift/identify.js';
import { LAB_MARKER } from '../../core/openshift/names.js';
import { withoutAbsentPods } from '../../core/openshift/operators/absent.js';
import { discoverLiveOperators } from '../../core/openshift/operators/discover-live.js';
import { OperatorIndex } from '../../core/openshift/operators/operator-index.js';
import type { OperatorDescription } from '../../core/openshift/operators/operator.js';
import type { ReachedCluster } from '../../core/engine/rehearsal/plan.js';
import { aborted } from './signals.js';
import { Terminal } from './terminal.js';

export interface TargetOptions extends KubeconfigOptions {
  /** Start a lab, and leave the user's kubeconfig unread. */
  lab?: LabOptions | undefined;
  pace?: Pace | undefined;
  deadlines?: Partial<Deadlines>;
  /** What the config file says of operators. */
  operators?: OperatorDescription[] | undefined;
  confirm?: string | undefined;
}

/** Long enough for a dropped packet, and short enough for a mistyped address. */
const FIRST_CONTACT = 5000;

/** A cluster that we have reached and identified. */
export interface Target extends ReachedCluster {
  pace: Pace;
  /** The lab, if we started it. */
  lab: Lab | undefined;
  /** Only a lab has one. */
  auditLog: string | undefined;
  /** For scenarios that follow each other in this process. */
  feeds: WarmFeeds;
  close(): Promise<void>;
}

/** Whoever has named the cluster means this address, so an API server that is rolling out is waited for. */
async function reach(client: Client, { confirm }: TargetOptions, signal: AbortSignal): Promise<ClusterIdentity> {
  try {
    return await identify(client, FIRST_CONTACT, signal);
  } catch (error) {
    const isAway = error instanceof ConnectionError || hasStatus(error, 429, 500, 503);
    if (confirm === undefined || !isAway || signal.aborted) throw error;
    const { retryFor } = client.retryPolicy;
    new Terminal(process.stderr).log(
      `Waiting up to ${formatDuration(retryFor)} for the API server. ${messageOf(error)}`,
    );
    return identify(client, retryFor, signal);
  }
}

async function auditLogOf(client: Client, signal: AbortSignal): Promise<string | undefined> {
  const marker = await client.get(LAB_MARKER, { signal });
  return marker?.metadata.annotations?.['ocp-recovery/audit-log'];
}

export async function openTarget(options: TargetOptions, scrubber: Scrubber, signal: AbortSignal): Promise<Target> {
  const lab = options.lab && (await (await import('../../lab/index.js')).startLab({ ...options.lab, signal }));
  return targetAt(lab, options, scrubber, signal);
}

/** The lab, or without one the cluster of the kubeconfig. */
export async function targetAt(
  lab: Lab | undefined,
  options: TargetOptions,
  scrubber: Scrubber,
  signal: AbortSignal,
): Promise<Target> {
  const connection =
    lab?.connection ?? connectionFromKubeconfig(options, (credentials) => learnCredentials(credentials, scrubber));
  const { request, outage } = deadlinesFor(options.pace ?? 'cluster', options.deadlines);
  const client = new Client(connection, { timeout: request, retryFor: outage });
  let feeds: WarmFeeds | undefined;
  const close = async () => {
    feeds?.close();
    client.close();
    await lab?.stop();
  };
  try {
    // An exec plugin may take longer than a request is given.
    await Promise.race([connection.credentials(false), aborted(signal)]);
    const cluster = await reach(client, options, signal);
    if (options.pace === 'lab' && !cluster.lab)
      throw new InputError(
        `Refused: --pace lab is for the lab, and ${describeCluster(cluster)} is not one. Its deadlines would fail a healthy cluster.`,
      );
    const pace = options.pace ?? (cluster.lab && !cluster.realOperators?.length ? 'lab' : 'cluster');
    const deadlines = deadlinesFor(pace, options.deadlines);
    client.retryPolicy = { timeout: deadlines.request, retryFor: deadlines.outage };
    const described = options.operators ?? [];
    cluster.absentOperators &&= cluster.absentOperators.filter((name) => !described.some((each) => each.name === name));
    const operators = await discoverLiveOperators(client, described, signal);
    feeds = new WarmFeeds(freshFeeds(client, deadlines.watchRenewal), deadlines.request);
    return {
      client,
      feeds,
      cluster,
      operators: new OperatorIndex(operators.map((each) => withoutAbsentPods(each, cluster.absentOperators))),
      pace,
      deadlines,
      scrubber,
      signal,
      lab,
      auditLog: lab?.auditLog ?? (cluster.lab ? await auditLogOf(client, signal) : undefined),
      close,
      runId: `ocp-recovery-${randomBytes(4).toString('hex')}`,
    };
  } catch (error) {
    await close();
    if (hasStatus(error, 401))
      throw new InputError(`${connection.server} does not accept the kubeconfig's credentials. Log in again.`);
    throw error;
  }
}

/** The part of an assignment that is the same for every scenario. */
export function aboutCluster({ client, cluster, deadlines, runId, scrubber, operators, auditLog }: Target) {
  const { server, proxy, http2, namespace } = client.connection;
  return {
    runId,
    server,
    proxy,
    http2,
    namespace,
    skew: client.skew,
    salt: scrubber.salt,
    cluster,
    deadlines,
    operators: operators.found,
    auditLog,
  };
}
