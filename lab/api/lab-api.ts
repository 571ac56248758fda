import type { Client } from '../../core/kube/client.js';
import { ignoring } from '../../core/kube/errors.js';
import { isAtLeast, type Ref, type Resource } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { Watch, type Change } from '../../core/kube/watch.js';

export type CacheListener = (resource: Resource, object: KubeObject) => void;

interface WatchCache {
  objects: Map<string, KubeObject>;
  /** How far the watch has come. */
  version: string | undefined;
  broken: boolean;
}

/** How busy the stand-ins are when nothing happens. Times are in milliseconds. */
export interface StandInTimings {
  resync: number;
  leaseRenewal: number;
  leaseDuration: number;
}

/** Beside real operators the suite keeps a cluster's deadlines, so stand-ins can rest as much as real ones do. */
export const TIMINGS = {
  quick: { resync: 1000, leaseRenewal: 2000, leaseDuration: 10_000 },
  real: { resync: 10_000, leaseRenewal: 26_000, leaseDuration: 137_000 },
} satisfies Record<string, StandInTimings>;

const WATCH_RENEWAL = 300_000;

const idOf = ({ apiVersion, plural }: Resource) => `${apiVersion}/${plural}`;
const keyOf = ({ namespace = '', name }: { namespace?: string | undefined; name: string }) => `${namespace}/${name}`;

/**
 * The cluster as the stand-ins see it. Reads come from one shared cache, so a sync with nothing to do costs no request.
 * Replies to writes enter the cache at once, so a stand-in never acts twice because its watch lags.
 */
export class LabApi {
  constructor(
    readonly client: Client,
    /** Aborts when the lab stops. */
    readonly signal: AbortSignal,
    readonly timings: StandInTimings,
    private readonly caches = new Map<string, WatchCache>(),
    private readonly listeners = new Set<CacheListener>(),
  ) {}

  /** The same cache, for someone who writes under a name of their own. */
  through(client: Client): LabApi {
    return new LabApi(client, this.signal, this.timings, this.caches, this.listeners);
  }

  /** False while a watch is broken, as it is while the API server restarts. */
  get current(): boolean {
    return [...this.caches.values()].every(({ broken }) => !broken);
  }

  /** Starts to cache a resource, unless it is cached already. */
  async watch(resource: Resource): Promise<void> {
    this.signal.throwIfAborted();
    if (this.caches.has(idOf(resource))) return;
    const cache: WatchCache = { objects: new Map(), version: undefined, broken: false };
    this.caches.set(idOf(resource), cache);
    const watcher = {
      change: (type: Change, object: KubeObject) => this.observe(resource, cache, type, object),
      // The watch cannot report the loss of an object that only a reply told us of.
      listed: (objects: KubeObject[]) => {
        const present = new Set(objects.map(({ metadata }) => metadata.uid));
        for (const [key, { metadata }] of cache.objects) if (!present.has(metadata.uid)) cache.objects.delete(key);
      },
      broken: (error: unknown) => (cache.broken = error !== undefined),
    };
    const watch = new Watch(this.client, { resource }, watcher, WATCH_RENEWAL);
    this.signal.addEventListener('abort', () => watch.stop());
    await watch.start();
  }

  subscribe(listener: CacheListener, until: AbortSignal): void {
    if (until.aborted) return;
    this.listeners.add(listener);
    until.addEventListener('abort', () => this.listeners.delete(listener));
  }

  get<T extends KubeObject>(ref: Ref<T>): T | undefined {
    return this.caches.get(idOf(ref.resource))?.objects.get(keyOf(ref)) as T | undefined;
  }

  list<T extends KubeObject>(resource: Resource<T>, namespace?: string): T[] {
    const all = [...(this.caches.get(idOf(resource))?.objects.values() ?? [])] as T[];
    return namespace === undefined ? all : all.filter(({ metadata }) => metadata.namespace === namespace);
  }

  async create<T extends KubeObject>(resource: Resource<T>, object: T): Promise<T> {
    return this.remember(resource, await this.client.create(resource, object, { signal: this.signal }));
  }

  async replace<T extends KubeObject>(resource: Resource<T>, object: T): Promise<T> {
    return this.remember(resource, await this.client.replace(resource, object, { signal: this.signal }));
  }

  /** A merge patch of this very object: a successor of the same name is spared. */
  async patch<T extends KubeObject>(
    resource: Resource<T>,
    { metadata: { namespace, name, uid } }: KubeObject,
    patch: { metadata?: object; spec?: object; status?: object },
  ): Promise<T> {
    const body = { ...patch, metadata: { ...patch.metadata, uid } };
    const options = { signal: this.signal, subresource: patch.status && 'status' };
    return this.remember(resource, await this.client.patch({ resource, namespace, name }, body, options));
  }

  /** Deletes this very object, with no grace period. */
  async delete(resource: Resource, { metadata: { namespace, name, uid } }: KubeObject): Promise<void> {
    const options = { uid, gracePeriodSeconds: 0, signal: this.signal };
    await this.client.delete({ resource, namespace, name }, options).catch(ignoring(404, 409));
  }

  private observe(resource: Resource, cache: WatchCache, type: Change, object: KubeObject): void {
    const { uid, resourceVersion } = object.metadata;
    const key = keyOf(object.metadata);
    const cached = cache.objects.get(key)?.metadata;
    if (isAtLeast(resourceVersion, cache.version)) cache.version = resourceVersion;
    if (type !== 'DELETED') {
      if (isAtLeast(resourceVersion, cached?.resourceVersion)) cache.objects.set(key, object);
    } else if (cached?.uid === uid) cache.objects.delete(key);
    for (const listener of this.listeners) listener(resource, object);
  }

  private remember<T extends KubeObject>(resource: Resource<T>, object: T): T {
    const cache = this.caches.get(idOf(resource));
    const key = keyOf(object.metadata);
    const known = [cache?.version, cache?.objects.get(key)?.metadata.resourceVersion];
    if (!known.some((version) => isAtLeast(version, object.metadata.resourceVersion))) cache?.objects.set(key, object);
    return object;
  }
}
