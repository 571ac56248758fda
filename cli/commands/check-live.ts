import { CHECKS } from '../../core/checks/all.js';
import type { Judge } from '../../core/checks/judge.js';
import type { Scrubber } from '../../core/history/scrubber.js';
import { Stop } from '../../core/base/verdict.js';
import { pause } from '../../core/base/pause.js';
import { overviewOf, type Overview } from '../../core/history/overview.js';
import { ignoring } from '../../core/kube/errors.js';
import { namespaces, nodes } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { ClusterIdentity } from '../../core/openshift/identify.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { withUsualNamespaces } from '../../core/openshift/operators/usual-namespaces.js';
import {
  clusterOperators,
  clusterVersions,
  hostedClusters,
  infrastructures,
  machineConfigPools,
} from '../../core/openshift/resources.js';
import { Monitor } from '../../core/engine/monitor.js';
import { aborted } from '../run/signals.js';
import { openTarget, type Target, type TargetOptions } from '../run/target.js';

/** What tells of the cluster as a whole, where it is served and we may read it. */
const CLUSTER_WIDE = [clusterVersions, infrastructures, nodes, machineConfigPools, hostedClusters];

/** Returns the function that says what has been seen so far. */
function overviewKeeper({ history, header }: Monitor, cluster: ClusterIdentity): () => Overview {
  const objects = new Map<string, KubeObject>();
  let logLines = 0;
  history.listen((entry) => {
    if ('log' in entry) logLines++;
    if (!('resource' in entry)) return;
    const { namespace, name } = entry.object.metadata;
    // Of the many objects in namespaces, one of each resource shows that it was not missing.
    const key = namespace ? entry.resource : `${entry.resource} ${name}`;
    if (entry.type !== 'DELETED') objects.set(key, entry.object);
    else if (!namespace) objects.delete(key);
  });
  const known = (value: string) => (value === 'unknown' ? undefined : value);
  return () => ({
    layout: [cluster.lab ? 'the lab' : 'a live cluster', cluster.foreign].filter(Boolean).join(', '),
    path: '',
    ...overviewOf([...objects.values()], logLines),
    cluster: cluster.name,
    platform: known(cluster.platform),
    topology: known(cluster.topology),
    time: header.startedAt,
  });
}

/** Empty if we may not list them. */
async function namespacesOf({ client, signal }: Target): Promise<Set<string>> {
  const list = await client.list({ resource: namespaces }, { signal }).catch(ignoring(403));
  return new Set(list?.items.map(({ metadata }) => metadata.name));
}

/** Judges a live cluster as it is, and for `lasting` ms more. `unseen` says why the view was cut short, if it was. */
export async function checkLive(
  options: TargetOptions,
  lasting: number,
  scrubber: Scrubber,
  signal: AbortSignal,
  onFailure: (judge: Judge) => void,
): Promise<{ judge: Judge; overview: Overview; unseen?: Stop }> {
  const target = await openTarget(options, scrubber, signal);
  const existing = await namespacesOf(target).catch(async (error: unknown) => {
    await target.close();
    throw error;
  });
  const monitor = new Monitor(target.client, scrubber, target.deadlines, CHECKS, {
    // MicroShift runs some of the release's operands, and has no ClusterOperators to claim them.
    operators: withUsualNamespaces(target.operators.found, existing),
    keepsView: false,
  });
  const { judge, stopping, recorder } = monitor;
  recorder.logs.patience = target.deadlines.request / 2;
  void aborted(signal).then(() => stopping.abort(signal.reason));
  const overview = overviewKeeper(monitor, target.cluster);
  judge.onProblem = () => onFailure(judge);
  try {
    if (lasting > 0) await monitor.startSampling(target.cluster);
    await monitor.unlessStopped(recorder.watch([{ resource: clusterOperators }]));
    await monitor.unlessStopped(recorder.watchIfAllowed(CLUSTER_WIDE.map((resource) => ({ resource }))));
    // The built-in operators are assumed, unless the cluster shows that it has none of their namespaces.
    const isAbsent = ({ source, namespaces: own }: Operator) =>
      source === 'assumed' && existing.size > 0 && !own.some((namespace) => existing.has(namespace));
    for (const operator of judge.operators.all.filter((each) => !isAbsent(each))) await monitor.watchOperator(operator);
    monitor.history.note({ tick: 0 });
    await pause(lasting, stopping.signal);
    await monitor.unlessStopped(monitor.samplers.catchUp());
    await monitor.catchUp();
    return { judge, overview: overview() };
  } catch (error) {
    if (error instanceof Stop) return { judge, overview: overview(), unseen: error };
    throw error;
  } finally {
    monitor.close();
    await target.close();
  }
}
