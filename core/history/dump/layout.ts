import { isNeededResource } from './shapes.js';

/** Where a log comes from. A log that lies by itself does not say. */
export interface LogPlace {
  namespace?: string | undefined;
  pod?: string | undefined;
  container?: string | undefined;
  /** Tells a container's logs apart: "current", "previous", or the name of a rotated one. */
  run: string;
}

/** What a path says of its file. `root` is the folder of the gather that it belongs to. */
export type Role = { root: string } & (
  | { is: 'timestamp' }
  | { is: 'log'; place: LogPlace }
  /** In a tree that `oc` wrote, where the path says what the file must hold. */
  | { is: 'objects'; namespace?: string | undefined }
  /** In a known layout, and of no use to any check. */
  | { is: 'unneeded' }
  /** In an Insights archive, which leaves out an object's kind. */
  | { is: 'insights'; kind: string; namespace?: string | undefined }
  /** Only its content can tell. */
  | { is: 'loose' }
);

type PathGroups = Record<string, string | undefined>;

/** The folders above a gather vary, and may be absent. */
const under = (pattern: string) => new RegExp(`^(?:(?<root>.*?)/)??${pattern}$`);
const part = (name: string) => `(?<${name}>[^/]+)`;
const [NAMESPACE, POD, CONTAINER] = ['namespace', 'pod', 'container'].map(part);
const IN_POD = `namespaces/${NAMESPACE}/pods/${POD}`;
const COMPRESSED = /\.(gz|xz|bz2|zst)$/;

const LOGS = [
  // Insights
  `conditional/${IN_POD}/containers/${CONTAINER}/logs(?:-(?<run>previous))?/[^/]+\\.log`,
  `config/pod/${NAMESPACE}/logs/${POD}/${CONTAINER}_(?<run>current|previous)\\.log`,
  // must-gather, which names the container twice, and Insights, which names it once
  `${IN_POD}/${CONTAINER}(?:/[^/]+/logs)?/(?<run>current|previous)(?:\\.insecure)?\\.log`,
  `${IN_POD}/${CONTAINER}/[^/]+/logs/rotated/${part('run')}`,
  // /var/log/pods on a node
  `(?<namespace>[a-z0-9-]+)_(?<pod>[a-z0-9.-]+)_[0-9a-f-]{32,36}/${CONTAINER}/(?<run>\\d+\\.log[^/]*)`,
  // Prow. No Kubernetes name has an underscore.
  `(?:pods/)?(?<namespace>[a-z0-9-]+)_(?<pod>[a-z0-9.-]+)_(?<container>[a-z0-9-]+)(?:_(?<run>previous))?\\.log`,
].map(under);

const INSIGHTS = Object.entries({
  ClusterOperator: 'config/clusteroperator/[^/]+',
  // An operator's own resource, under GROUP/KIND, which names its kind itself.
  '': 'config/clusteroperator/[^/]+\\.[a-z]+/[^/]+/.+\\.json',
  ClusterVersion: 'config/version(?:\\.json)?',
  Infrastructure: 'config/infrastructure(?:\\.json)?',
  Node: 'config/node/[^/]+',
  MachineConfigPool: 'config/machineconfigpools/[^/]+',
  Pod: `(?:config/pod/${NAMESPACE}|conditional/namespaces/[^/]+/pods/[^/]+)/[^/]+`,
  Event: 'events/(?<namespace>[a-z0-9-]+)\\.json',
}).map(([kind, pattern]) => ({ kind, pattern: under(pattern) }));

const GROUP = '(?<group>core|apps|batch|policy|autoscaling|[^/]+\\.[a-z]+)';
const RESOURCE = under(`(?:cluster-scoped-resources|namespaces/${NAMESPACE})/${GROUP}/(?<plural>[a-z0-9]+)[./].*`);
const POD_FILE = under(`${IN_POD}/\\k<pod>\\.\\w+`);
/** A folder that only one tool writes: `oc adm inspect`, the Insights operator, or Prow's gather step. */
const LANDMARK = under(`(?:cluster-scoped-resources|namespaces/[^/]+/(?:core|pods)|config/clusteroperator|oc_cmds)/.+`);
/** macOS packs a "._" file of attributes beside each real one. The others are what a gather or a CI step printed. */
const NEVER_NEEDED = /(^|\/)(\.git\/|(\._[^/]*|(must-)?gather\.logs?|build-log\.txt)$)/;
const DOCUMENT = /\.(ya?ml|json)$/i;

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The folder of the known layout that this path shows to be there, if it does. */
export function layoutRootOf(path: string): string | undefined {
  const found = LANDMARK.exec(path);
  return found ? (found.groups?.root ?? '') : undefined;
}

function roleInTree(path: string, moreGroups: string[]): Role | undefined {
  const found: PathGroups | undefined = (POD_FILE.exec(path) ?? RESOURCE.exec(path))?.groups;
  if (!found || !DOCUMENT.test(path)) return undefined;
  const { root = '', namespace, group = 'core', plural = 'pods' } = found;
  const isNeeded = isNeededResource(group === 'core' ? '' : group, plural, moreGroups);
  return isNeeded ? { is: 'objects', root, namespace } : { is: 'unneeded', root };
}

/** `moreGroups` are further API groups to read. Undefined is for a file that is never of use. */
export function roleOf(fullPath: string, moreGroups: string[]): Role | undefined {
  const path = fullPath.replace(COMPRESSED, '');
  if (NEVER_NEEDED.test(path)) return undefined;
  if (/(^|\/)timestamp$/.test(path)) return { is: 'timestamp', root: folderOf(path) };
  for (const pattern of LOGS) {
    const found: PathGroups | undefined = pattern.exec(path)?.groups;
    if (!found) continue;
    const { root = '', namespace, pod, container, run = 'current' } = found;
    return { is: 'log', root, place: { namespace, pod, container, run } };
  }
  for (const { kind, pattern } of INSIGHTS) {
    const found: PathGroups | undefined = pattern.exec(path)?.groups;
    if (found) return { is: 'insights', root: found.root ?? '', kind, namespace: found.namespace };
  }
  return roleInTree(path, moreGroups) ?? { is: 'loose', root: folderOf(path) };
}
