import type { KubeObject } from '../kube/types.js';
import { isNodeReady } from '../openshift/nodes.js';
import type { ClusterVersion, Infrastructure, WithConditions } from '../openshift/resources.js';

/** What was read of one cluster, for the reader of a verdict. A field is absent if the input does not say. */
export interface Overview {
  /** The kind of input, and where in it this cluster was found. */
  layout: string;
  path: string;
  cluster?: string | undefined;
  clusterID?: string | undefined;
  version?: string | undefined;
  platform?: string | undefined;
  topology?: string | undefined;
  /** Whether an install or an upgrade has not finished. */
  unfinished?: 'install' | 'upgrade' | undefined;
  time?: string | undefined;
  /** No `timestamp` file gives the time, so it is the latest in any object or log. */
  timeIsGuessed?: boolean | undefined;
  nodes?: number;
  readyNodes?: number;
  clusterOperators?: number;
  logLines?: number;
  /** The input is only what a text quotes of a log. That can fail a check, and pass none. */
  isExcerpt?: boolean;
  /** What the checks read and the input lacks. */
  missing?: string[];
}

const WANTED = ['ClusterVersion', 'ClusterOperator', 'Node', 'Deployment', 'Pod', 'Event', 'ConfigMap', 'Secret'];

/** All that the objects and the count of log lines tell. */
export function overviewOf(objects: KubeObject[], logLines: number): Omit<Overview, 'layout' | 'path'> {
  const ofKind = <T extends KubeObject>(kind: string) => objects.filter((object) => object.kind === kind) as T[];
  const [release] = ofKind<ClusterVersion>('ClusterVersion');
  const status = ofKind<Infrastructure>('Infrastructure')[0]?.status;
  const nodes = ofKind<WithConditions>('Node');
  const history = release?.status?.history ?? [];
  const unfinished = history.some(({ state }) => state === 'Completed') ? 'upgrade' : 'install';
  // Insights overwrites the name with the letter x.
  const name = /^[x-]+$/.test(status?.infrastructureName ?? '') ? undefined : status?.infrastructureName;
  return {
    cluster: name ?? release?.spec?.clusterID,
    clusterID: release?.spec?.clusterID,
    version: release?.status?.desired?.version,
    platform: status?.platformStatus?.type ?? status?.platform,
    topology: status?.controlPlaneTopology || undefined,
    unfinished: history[0]?.state === 'Partial' ? unfinished : undefined,
    nodes: nodes.length,
    readyNodes: nodes.filter(isNodeReady).length,
    clusterOperators: ofKind('ClusterOperator').length,
    logLines,
    missing: [
      ...WANTED.filter((kind) => ofKind(kind).length === 0).map((kind) =>
        kind === 'ClusterVersion' ? kind : `${kind}s`,
      ),
      ...(logLines === 0 ? ['logs'] : []),
    ],
  };
}
