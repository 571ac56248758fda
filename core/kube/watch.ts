import type { Client } from './client.js';
import { ApiError, hasStatus, ignoring } from './errors.js';
import { pause } from '../base/pause.js';
import { pathOf, type Ref, type Scope } from './resources.js';
import type { KubeObject } from './types.js';

export type Change = 'ADDED' | 'MODIFIED' | 'DELETED';

/** `initial` is the state at the start. `relist` is the net effect of changes that were missed. */
export type Origin = 'initial' | 'live' | 'relist';

export interface Watcher<T> {
  change(type: Change, object: T, origin: Origin): void;
  /** A whole list, before its objects are handed to `change`. */
  listed?(objects: T[]): void;
  /** The server no longer had the changes since we last heard from it, at `since` (epoch ms). */
  gap?(since: number): void;
  /** The watch broke with `error`, or works again. */
  broken?(error: unknown): void;
  /** The watch's connection had gone silent while there were changes, so other connections may have too. */
  stalled?(): void;
}

type WatchLine<T> =
  { type: Change | 'BOOKMARK'; object: T } | { type: 'ERROR'; object: { code: number; message: string } };

/** The shortest watch that the API offers. */
const PROBE = 1000;
/** A probe that brought more events than this may have been cut off in the middle of a backlog. */
const BACKLOG = 200;
/** Two watches get one change at nearly the same time. One that is this many milliseconds behind has stalled. */
const LAG = 250;

/** A server that shuts down also ends its watches in good order, but early. */
const hasLasted = (began: number) => Date.now() - began >= PROBE * 0.9;

/**
 * A list, then every change, in order, across broken connections.
 *
 * client-node's Watch and informer stay silent on a dead connection and relist without a word. Here each connection
 * has a server-side timeout and a client-side one just above it, and what cannot be resumed is reported as a gap.
 */
export class Watch<T extends KubeObject> {
  private readonly known = new Map<
    string,
    Pick<KubeObject['metadata'], 'name' | 'namespace' | 'uid' | 'resourceVersion'>
  >();
  private version: string | undefined;
  private heardAt = Date.now();
  private failures = 0;
  private connection = new AbortController();
  private waiting: (() => void)[] = [];
  /** For each probe that is under way, the versions that have been delivered since it began. */
  private readonly probes = new Set<Set<string | undefined>>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly client: Client,
    private readonly target: Scope<T> | Ref<T>,
    private readonly watcher: Watcher<T>,
    /** Milliseconds after which each connection is renewed. */
    private readonly renewAfter: number,
  ) {}

  /** Resolves once the state at the start has been delivered. A resource that the server lacks counts as empty. */
  async start(): Promise<void> {
    const listed = await this.list('initial').then(() => true, ignoring(404));
    if (listed) void this.follow();
    else this.stop();
  }

  /**
   * Resolves once every change made before this call has been delivered, or its loss reported; that takes a second.
   * Silence proves nothing, so this asks for the same changes on a new connection, and waits for the server to end that
   * in good order. If the standing connection has missed any, or there is any doubt, it is replaced.
   */
  async catchUp(): Promise<void> {
    if (this.stopped || (await this.isConfirmedByProbe()) || this.stopped) return;
    await new Promise<void>((resolve) => {
      this.waiting.push(resolve);
      this.reconnect();
    });
  }

  /** Resumes on a new connection. */
  reconnect(): void {
    // A first list that is cut off would fail the start.
    if (this.version !== undefined || this.waiting.length > 0) this.connection.abort();
  }

  stop(): void {
    this.stopping.abort();
    this.connection.abort();
  }

  private get stopped(): boolean {
    return this.stopping.signal.aborted;
  }

  private get fieldSelector(): string | undefined {
    return 'name' in this.target ? `metadata.name=${this.target.name}` : undefined;
  }

  private async follow(): Promise<void> {
    while (!this.stopped) {
      const { signal } = (this.connection = new AbortController());
      try {
        if (this.version === undefined) await this.list('relist');
        const probing = this.waiting.length;
        const began = Date.now();
        const delivered = await this.stream(probing > 0 ? PROBE : this.renewAfter, signal);
        if (!hasLasted(began)) await pause(100, signal);
        else if (delivered <= BACKLOG) for (const resolve of this.waiting.splice(0, probing)) resolve();
      } catch (error) {
        if (signal.aborted) continue;
        if (hasStatus(error, 410) && this.version !== undefined) this.version = undefined;
        else {
          if (this.failures++ === 0) this.watcher.broken?.(error);
          await pause(Math.min(50 * 2 ** this.failures, 1000), signal);
        }
      }
    }
  }

  /** Whether the standing connection has delivered every change that a second, short watch from the same version sees. */
  private async isConfirmedByProbe(): Promise<boolean> {
    if (this.version === undefined || this.failures > 0) return false;
    const { signal } = this.stopping;
    const delivered = new Set<string | undefined>();
    const changes: (string | undefined)[] = [];
    const isLevel = () => changes.every((version) => delivered.has(version));
    const began = Date.now();
    this.probes.add(delivered);
    try {
      await this.read(PROBE, { signal }, (type, { metadata }) => {
        if (type !== 'BOOKMARK') changes.push(metadata.resourceVersion);
      });
      if (!hasLasted(began) || changes.length > BACKLOG) return false;
      if (!isLevel()) await pause(LAG, signal);
      if (isLevel()) return true;
      this.watcher.stalled?.();
      return false;
    } catch {
      // The watch that takes over will meet this error too, and report it.
      return false;
    } finally {
      this.probes.delete(delivered);
    }
  }

  private async stream(lasting: number, signal: AbortSignal): Promise<number> {
    let delivered = 0;
    const opened = () => {
      if (this.failures > 0) this.watcher.broken?.(undefined);
      this.failures = 0;
    };
    await this.read(lasting, { signal, opened }, (type, object) => {
      this.version = object.metadata.resourceVersion;
      this.heardAt = Date.now();
      if (type === 'BOOKMARK') return;
      delivered++;
      this.deliver(type, object, 'live');
      for (const versions of this.probes) versions.add(this.version);
    });
    this.heardAt = Date.now();
    return delivered;
  }

  /** One connection, from the last version that was delivered, until the server ends it after `lasting` milliseconds. */
  private read(
    lasting: number,
    options: { signal: AbortSignal; opened?: () => void },
    onEvent: (type: Change | 'BOOKMARK', object: T) => void,
  ): Promise<void> {
    const { resource, namespace } = this.target;
    const query = {
      watch: true,
      allowWatchBookmarks: true,
      resourceVersion: this.version,
      timeoutSeconds: Math.ceil(lasting / 1000),
      fieldSelector: this.fieldSelector,
    };
    const timeout = lasting + this.client.retryPolicy.timeout;
    return this.client.lines(pathOf({ resource, namespace }), { ...options, query, timeout }, (text) => {
      const line = JSON.parse(text) as WatchLine<T>;
      if (line.type === 'ERROR') throw new ApiError(line.object.code, line.object.message);
      onEvent(line.type, line.object);
    });
  }

  private async list(origin: Origin): Promise<void> {
    const { items, resourceVersion } = await this.client.list(this.target, {
      query: { fieldSelector: this.fieldSelector },
      signal: this.connection.signal,
      ...(origin === 'relist' && { retryFor: 0 }),
    });
    if (origin === 'relist') this.watcher.gap?.(this.heardAt);
    this.watcher.listed?.(items);
    const present = new Set(items.map((item) => item.metadata.uid));
    for (const metadata of this.known.values()) {
      if (!present.has(metadata.uid)) this.deliver('DELETED', { metadata } as T, origin);
    }
    for (const item of items) {
      const before = this.known.get(item.metadata.uid ?? '');
      if (before?.resourceVersion !== item.metadata.resourceVersion)
        this.deliver(before ? 'MODIFIED' : 'ADDED', item, origin);
    }
    this.version = resourceVersion;
    this.heardAt = Date.now();
  }

  private deliver(type: Change, object: T, origin: Origin): void {
    const { name, namespace, uid = '', resourceVersion } = object.metadata;
    if (type === 'DELETED') this.known.delete(uid);
    else this.known.set(uid, { name, namespace, uid, resourceVersion });
    if (!this.stopped) this.watcher.change(type, object, origin);
  }
}

/** Watches one object until `test` holds of it (`undefined` when absent). False if `within` ms pass first. */
export async function waitForObject<T extends KubeObject>(
  client: Client,
  ref: Ref<T>,
  test: (object: T | undefined) => boolean,
  within: number,
  signal?: AbortSignal,
): Promise<boolean> {
  const done = new AbortController();
  const look = (object: T | undefined) => {
    if (test(object)) done.abort();
  };
  const watcher: Watcher<T> = {
    listed: (objects) => look(objects[0]),
    change: (type, object) => look(type === 'DELETED' ? undefined : object),
  };
  const watch = new Watch(client, ref, watcher, 5000);
  const over = pause(within, signal ? AbortSignal.any([signal, done.signal]) : done.signal);
  try {
    await Promise.race([watch.start().then(() => over), over]);
    return done.signal.aborted;
  } finally {
    watch.stop();
    done.abort();
  }
}
