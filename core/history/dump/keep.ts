import { groupOf } from '../../kube/resources.js';
import type { KubeObject, Secret } from '../../kube/types.js';
import type { WithConditions } from '../../openshift/resources.js';
import type { Budget } from '../limits.js';
import { redact } from '../redact.js';
import type { Scrubber } from '../scrubber.js';
import { isNeededKind, NEEDED_KINDS, shapeOf } from './shapes.js';

/** `oc` replaces a Secret's value by its length, so an empty one looks filled. */
const ELIDED_EMPTY = Buffer.from('0 bytes long').toString('base64');

/** An installer leaves the manifests from which objects are made. They were never in a cluster. */
function isManifest({ kind, metadata, status }: WithConditions): boolean {
  const { uid, resourceVersion, creationTimestamp, annotations = {} } = metadata;
  const isOfRelease = Object.keys(annotations).some((key) => key.includes('.release.openshift.io/'));
  const wasStored = Boolean(uid ?? resourceVersion ?? creationTimestamp ?? status?.conditions);
  return kind === 'ClusterOperator' && isOfRelease && !wasStored;
}

const lettersOf = (kind = '') => kind.normalize('NFKC').toLowerCase().replace(/\W/g, '');

function withoutElision(object: KubeObject): KubeObject {
  const values = object.kind === 'Secret' ? ((object as Secret).data ?? {}) : {};
  for (const key of Object.keys(values)) if (values[key] === ELIDED_EMPTY) values[key] = '';
  return object;
}

/** What is kept of an object, or undefined if no check reads it. It throws if the object is malformed. */
export function keptOf(
  object: KubeObject,
  moreGroups: string[],
  scrubber: Scrubber,
  budget: Budget,
): KubeObject | undefined {
  if (typeof object.apiVersion !== 'string') {
    if (isNeededKind(object.kind)) throw new Error('it has no apiVersion');
    return undefined;
  }
  const shapeFor = (kind = '') => shapeOf(groupOf(object.apiVersion ?? ''), kind, moreGroups);
  const parsed = shapeFor(object.kind)?.safeParse(object);
  const meant = parsed ? undefined : NEEDED_KINDS.find((kind) => lettersOf(kind) === lettersOf(object.kind));
  if (meant && shapeFor(meant)) throw new Error(`its kind should be ${meant}`);
  if (parsed?.error) throw new Error(`${parsed.error.issues[0]?.path.join('.')} has the wrong type`);
  const essentials = parsed?.data as KubeObject | undefined;
  if (!essentials || isManifest(essentials)) return undefined;
  // This teaches the scrubber the passwords in what we do not keep, which a log may quote.
  if ('spec' in object) redact({ ...object, metadata: essentials.metadata, status: undefined }, scrubber);
  // Strings from the parser are pieces of the file's text, and would keep all of it in memory.
  const json = JSON.stringify(redact(withoutElision(essentials), scrubber));
  budget.keep(json.length);
  return JSON.parse(json) as KubeObject;
}
