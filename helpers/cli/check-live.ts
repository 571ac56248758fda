import { CHECKS } from '../checks/all.js';
import type { Judge } from '../checks/judge.js';
import type { Scrubber } from '../history/scrubber.js';
import { Stop } from '../base/verdict.js';
import { pause } from '../base/pause.js';
import { overviewOf, type Overview } from '../history/overview.js';
import { nodes } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { ClusterIdentity } from '../openshift/identify.js';
import { clusterOperators, clusterVersions } from '../openshift/resources.js';
import { Monitor } from '../engine/monitor.js';
import { aborted } from '../owner/signals.js';
import { openTarget, type TargetOptions } from '../owner/target.js';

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
    layout: cluster.lab ? 'the lab' : 'a live cluster',
    path: '',
    ...overviewOf([...objects.values()], logLines),
    cluster: cluster.name,
    platform: known(cluster.platform),
    topology: known(cluster.topology),
    time: header.startedAt,
  });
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
  const monitor = new Monitor(target.client, scrubber, target.deadlines, CHECKS, {
    operators: target.operators.found,
    keepsView: false,
  });
  const { judge, stopping, recorder } = monitor;
  void aborted(signal).then(() => stopping.abort(signal.reason));
  const overview = overviewKeeper(monitor, target.cluster);
  judge.onProblem = () => onFailure(judge);
  try {
    // A hosted cluster's ClusterOperators are hard-coded healthy, and prove nothing.
    if (target.cluster.foreign)
      throw new Stop(
        'not-applicable',
        `This is ${target.cluster.foreign}, which has none of the control-plane operators under test.`,
      );
    await monitor.unlessStopped(recorder.watch([{ resource: clusterOperators }]));
    await monitor.unlessStopped(recorder.watchIfAllowed([{ resource: clusterVersions }, { resource: nodes }]));
    for (const operator of judge.operators.all) await monitor.watchOperator(operator);
    monitor.history.note({ tick: 0 });
    await pause(lasting, stopping.signal);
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
