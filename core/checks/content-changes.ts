import type { ObjectEntry } from '../history/entries.js';
import { lastWriteOf } from '../kube/managed-fields.js';
import { configMaps, describeObject, events, leases, pods, secrets } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { LEADER_ANNOTATION } from '../openshift/leader-record.js';
import { Fingerprint } from './fingerprint.js';

/** One content that an object has had. */
export interface ContentVersion {
  t: number;
  digest: number;
  /** The object has gone back to an earlier content, or was made anew with one. */
  isReturn: boolean;
  isRecreation: boolean;
  /** The field manager that wrote it, if the object says. */
  writer: string | undefined;
}

/** Enough to count a burst, and to see a value come round again. */
const VERSIONS_KEPT = 32;
/** A deleted object is remembered, so that its identical successor is no change; but not without bound. */
const MOST_DELETED = 200;
/** Kinds that change all the time by design. */
const HIGH_CHURN = new Set([events.id, leases.id, 'endpoints', 'endpointslices.discovery.k8s.io']);
const NO_CONTENT = new Set(['apiVersion', 'kind', 'metadata', 'status']);
/** A plain recording may leave out an object's kind. */
const KINDS = new Map([secrets, configMaps, pods].map(({ id, kind }) => [id, kind]));

/** Several checks ask for the name of each entry, and a map finds one string faster than its equal. */
let lastNamed: { entry: ObjectEntry; name: string } | undefined;

/** "Secret namespace/name", as findings name an object. */
export function nameOf(entry: ObjectEntry): string {
  if (lastNamed?.entry === entry) return lastNamed.name;
  const { resource, object } = entry;
  const { namespace, name } = object.metadata;
  const kind = object.kind ?? KINDS.get(resource) ?? resource;
  lastNamed = { entry, name: describeObject({ kind, namespace, name }) };
  return lastNamed.name;
}

function digestOf(object: KubeObject & { contentDigest?: string }): number {
  const { labels, annotations, ownerReferences, finalizers } = object.metadata;
  const fingerprint = new Fingerprint().add([labels, annotations, ownerReferences, finalizers]);
  if (object.contentDigest !== undefined) return fingerprint.add(object.contentDigest).value();
  for (const key in object) if (!NO_CONTENT.has(key)) fingerprint.add(key).add(object[key as keyof KubeObject]);
  return fingerprint.value();
}

/** What objects have held of late, apart from their status. */
export class ContentChanges {
  private readonly versions = new Map<string, ContentVersion[]>();
  private readonly deleted = new Set<string>();

  constructor(private readonly timeOf: (timestamp: string | null | undefined) => number | undefined) {}

  /** Returns whether the entry shows a change of content, or the object made anew. */
  observe(entry: ObjectEntry): boolean {
    const { t, resource, type, object, initial } = entry;
    if (HIGH_CHURN.has(resource) || object.metadata.annotations?.[LEADER_ANNOTATION] !== undefined) return false;
    const name = nameOf(entry);
    if (type === 'DELETED') {
      this.forgetLater(name);
      return false;
    }
    const wasDeleted = this.deleted.delete(name);
    const versions = this.versions.get(name) ?? [];
    const digest = digestOf(object);
    // Static pods, guards and the pods of a StatefulSet keep their names through each rollout.
    if (wasDeleted && resource === pods.id) versions.length = 0;
    if (versions.at(-1)?.digest === digest && !wasDeleted) return false;
    const write = lastWriteOf(object);
    // A new object may pass through the stages that its predecessor did, such as one finalizer after another.
    const born = versions.findLastIndex(({ isRecreation }) => isRecreation);
    const past = wasDeleted || born < 0 ? versions : versions.slice(born);
    versions.push({
      t: initial ? (this.timeOf(write?.time) ?? -Infinity) : t,
      digest,
      isReturn: past.some((earlier) => earlier.digest === digest),
      isRecreation: wasDeleted,
      writer: write?.manager,
    });
    if (versions.length > VERSIONS_KEPT) versions.shift();
    this.versions.set(name, versions);
    return !initial && versions.length > 1;
  }

  /** Oldest first. There are none for an object that is not watched. */
  of(name: string): ContentVersion[] {
    return this.versions.get(name) ?? [];
  }

  /** When it last took on content that it had not had before, and whether it has gone back and forth since. */
  lastRealChange(name: string): { t: number; flips: boolean } {
    const versions = this.of(name);
    const last = versions.findLastIndex(({ isReturn }) => !isReturn);
    const flips = versions.slice(last + 1).some(({ digest }) => digest !== versions[last]?.digest);
    return { t: versions[last]?.t ?? -Infinity, flips };
  }

  private forgetLater(name: string): void {
    this.deleted.add(name);
    if (this.deleted.size <= MOST_DELETED) return;
    const [oldest = ''] = this.deleted;
    this.deleted.delete(oldest);
    this.versions.delete(oldest);
  }
}
