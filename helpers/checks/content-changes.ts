import { isDeepStrictEqual } from 'node:util';
import type { ObjectEntry } from '../history/entries.js';
import type { KubeObject } from '../kube/types.js';
import type { CheckContext } from './check.js';

interface Version {
  t: number;
  object: KubeObject;
}

/** Enough to see a value come round again. */
const VERSIONS_KEPT = 8;
const KINDS: Record<string, string | undefined> = {
  secrets: 'Secret',
  configmaps: 'ConfigMap',
  deployments: 'Deployment',
};
/** A deleted object is remembered, so that its identical successor is no change; but not without bound. */
const MOST_DELETED = 200;

function contentOf(object: KubeObject): unknown {
  const {
    metadata,
    status: _status,
    apiVersion: _apiVersion,
    kind: _kind,
    ...content
  } = object as KubeObject & { status?: unknown };
  return [content, metadata.labels, metadata.annotations, metadata.ownerReferences, metadata.finalizers];
}

/** The recent versions of the objects that operators write. They are compared only when someone asks. */
export class ContentChanges {
  private readonly versions = new Map<string, Version[]>();
  private readonly deleted = new Set<string>();

  constructor(private readonly timeOf: CheckContext['timeOf']) {}

  observe({ t, resource, type, object, initial }: ObjectEntry): void {
    const kind = KINDS[resource];
    if (!kind) return;
    const name = `${kind} ${object.metadata.namespace}/${object.metadata.name}`;
    if (type === 'DELETED') return this.bury(name);
    if (type === 'ADDED') this.deleted.delete(name);
    // A write that changes nothing leaves managedFields as they are.
    const version = { t: initial ? (this.timeOf(object.metadata.managedFields?.[0]?.time) ?? -Infinity) : t, object };
    const versions = this.versions.get(name);
    if (!versions) this.versions.set(name, [version]);
    else if (versions.push(version) > VERSIONS_KEPT) versions.shift();
  }

  knows(name: string): boolean {
    return this.versions.has(name);
  }

  /** When it last took on content that it had not had just before, and whether it has gone back and forth since. */
  lastRealChange(name: string): { t: number; flips: boolean } {
    const versions = this.versions.get(name) ?? [];
    const contents = versions.map(({ object }) => contentOf(object));
    const last = contents.findLastIndex(
      (content, index) => !contents.slice(0, index).some((earlier) => isDeepStrictEqual(earlier, content)),
    );
    const flips = contents.slice(last + 1).some((content) => !isDeepStrictEqual(content, contents[last]));
    return { t: versions[last]?.t ?? -Infinity, flips };
  }

  private bury(name: string): void {
    this.deleted.add(name);
    const [oldest] = this.deleted.size > MOST_DELETED ? this.deleted : [];
    if (oldest === undefined) return;
    this.deleted.delete(oldest);
    this.versions.delete(oldest);
  }
}
