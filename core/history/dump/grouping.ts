import type { KubeObject } from '../../kube/types.js';
import type { ClusterVersion, WithConditions } from '../../openshift/resources.js';
import type { Gather } from './gather.js';

/** No gather takes longer. */
const LONGEST_GATHER = 3_600_000;

const isClusterWide = ({ metadata }: KubeObject) => metadata.namespace === undefined;
const operatorsIn = (gather: Gather) => gather.ofKind('ClusterOperator').length;

export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

function areOfTwoClusters(one: KubeObject, other: KubeObject): boolean {
  const [a, b] = [one, other] as [ClusterVersion, ClusterVersion];
  const differ = (x: string | undefined, y: string | undefined) => x !== undefined && y !== undefined && x !== y;
  if (differ(a.spec?.clusterID, b.spec?.clusterID)) return true;
  if (a.metadata.uid && b.metadata.uid) return a.metadata.uid !== b.metadata.uid;
  const statusOf = ({ status }: WithConditions) => JSON.stringify(status?.conditions);
  return differ(a.metadata.creationTimestamp, b.metadata.creationTimestamp) || statusOf(a) !== statusOf(b);
}

/** Whether `part` can be more of what `whole` is, and not another cluster or another look at it. */
function fits(part: Gather, whole: Gather): boolean {
  const apart = Math.abs((part.startedAt ?? NaN) - (whole.startedAt ?? NaN));
  if (apart > LONGEST_GATHER) return false;
  // Two trees side by side are one gather only if their timestamps say so, as those of a must-gather's images do.
  const areTrees = part.layout === 'must-gather' && whole.layout === 'must-gather';
  const areNested = isWithin(part.root, whole.root) || isWithin(whole.root, part.root);
  if (areTrees && !areNested && Number.isNaN(apart)) return false;
  for (const [key, object] of part.objects) {
    const other = isClusterWide(object) ? whole.objects.get(key) : undefined;
    if (!other) continue;
    if (areOfTwoClusters(object, other)) return false;
    const isSameLook = part.root === whole.root && object.metadata.resourceVersion === other.metadata.resourceVersion;
    if (object.kind === 'ClusterOperator' && !isSameLook) return false;
  }
  return true;
}

function commonStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Puts the parts of a dump together, so that each result is one cluster at one time. Those with ClusterOperators go
 * first. Each other part joins the one whose path is most like its own, unless it contradicts that one.
 */
export function grouped(parts: Gather[]): Gather[] {
  const ranked = parts.map((part) => ({ part, operators: operatorsIn(part) }));
  ranked.sort((a, b) => Math.sign(b.operators) - Math.sign(a.operators) || b.part.objects.size - a.part.objects.size);
  const wholes: Gather[] = [];
  for (const { part } of ranked) {
    // Of two that are as alike, the one in the same folder wins.
    const likeness = (whole: Gather) =>
      commonStart(`${part.path}/`, `${whole.path}/`) + (whole.root === part.root ? 0.5 : 0);
    const most = wholes.reduce((best, whole) => Math.max(best, likeness(whole)), 0);
    const whole = wholes.find((each) => likeness(each) === most && fits(part, each));
    if (whole) whole.absorb(part);
    else wholes.push(part);
  }
  return wholes.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A must-gather carries the Insights archives of earlier hours. What they show may be long over. */
export function isSuperseded(path: string, parts: Gather[]): boolean {
  const [, root] = /^(.*?)\/?insights-data\//.exec(path) ?? [];
  return parts.some((part) => part.root === root && part.layout === 'must-gather' && operatorsIn(part) > 0);
}
