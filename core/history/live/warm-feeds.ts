import { BACKLOG_LINES, type Container, type LogReader } from '../../kube/log.js';
import { isSameScope, type Ref, type Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import type { Watcher } from '../../kube/watch.js';
import { watchKey, type Feeds, type LogFeed, type WatchFeed } from './feeds.js';

/** A write that was made after a scenario's verdict, with the server's receipt if there is one. */
export interface LateWrite {
  /** Without it, any object may have been written. */
  ref?: Ref | undefined;
  /** The receipt has no `resourceVersion` if the object was deleted. */
  receipt?: { uid: string; resourceVersion?: string | undefined } | undefined;
}

/** A feed that outlasts its listeners, with what a new listener must be told first. */
abstract class WarmFeed<Listener> {
  protected abstract readonly feed: Pick<LogFeed, 'stop'>;
  protected listener: Listener | undefined;
  protected isBroken = false;
  /** When it was last known to have missed nothing. */
  private provenAt = -Infinity;
  private isKept = false;

  isFitFor(staleAfter: number): boolean {
    return this.isKept && !this.listener && !this.isBroken && performance.now() - this.provenAt <= staleAfter;
  }

  /** Lets it outlast its listener. Returns false if it has none. */
  keep(): boolean {
    this.isKept = this.listener !== undefined;
    return this.isKept;
  }

  close(): void {
    this.isKept = false;
    this.feed.stop();
  }

  protected attach(listener: Listener): void {
    this.listener = listener;
    this.isKept = false;
  }

  protected detach(listener: Listener): void {
    if (this.listener !== listener) return;
    this.listener = undefined;
    if (!this.isKept) this.close();
  }

  protected async proving(catchingUp: () => Promise<void>): Promise<void> {
    const began = performance.now();
    await catchingUp();
    this.provenAt = Math.max(this.provenAt, began);
  }
}

class WarmWatch extends WarmFeed<Watcher<KubeObject>> {
  protected readonly feed: WatchFeed;
  private readonly objects = new Map<string, KubeObject>();
  private hasListed = false;
  private lateWrites: LateWrite[] = [];

  constructor(
    private readonly target: Scope | Ref,
    fresh: Feeds,
  ) {
    super();
    this.feed = fresh.watch(target, {
      listed: (objects) => {
        this.hasListed = true;
        this.listener?.listed?.(objects);
      },
      change: (type, object, origin) => {
        if (type === 'DELETED') this.objects.delete(object.metadata.uid ?? '');
        else this.objects.set(object.metadata.uid ?? '', object);
        this.listener?.change(type, object, origin);
      },
      gap: (since) => this.listener?.gap?.(since),
      stalled: () => this.listener?.stalled?.(),
      broken: (error) => {
        this.isBroken = error !== undefined;
        this.listener?.broken?.(error);
      },
    });
  }

  expect(writes: LateWrite[]): void {
    this.lateWrites = writes.filter(({ ref }) => !ref || isSameScope(ref, this.target));
  }

  /** A write of our cleanup that arrived in the next scenario would look like someone's repair. */
  override isFitFor(staleAfter: number): boolean {
    const shows = ({ receipt }: LateWrite) =>
      receipt && this.objects.get(receipt.uid)?.metadata.resourceVersion === receipt.resourceVersion;
    // A resource that the server lacked has no watch, and may have come since.
    return super.isFitFor(staleAfter) && this.hasListed && this.lateWrites.every(shows);
  }

  feedFor(watcher: Watcher<KubeObject>): WatchFeed {
    const start = () => {
      this.attach(watcher);
      if (!this.hasListed) return this.feed.start();
      const objects = [...this.objects.values()];
      watcher.listed?.(objects);
      for (const object of objects) watcher.change('ADDED', object, 'initial');
      return Promise.resolve();
    };
    return {
      start,
      catchUp: () => this.proving(() => this.feed.catchUp()),
      reconnect: () => this.feed.reconnect(),
      stop: () => this.detach(watcher),
    };
  }
}

class WarmLog extends WarmFeed<LogReader> {
  protected readonly feed: LogFeed;
  private backlog: [text: string, at: number][] = [];
  private hasStarted = false;

  constructor(source: Container, podUid: string, fresh: Feeds) {
    super();
    this.feed = fresh.log(source, podUid, {
      line: (text, at) => {
        this.backlog.push([text, at]);
        if (this.backlog.length > 2 * BACKLOG_LINES) this.backlog = this.backlog.slice(-BACKLOG_LINES);
        this.listener?.line(text, at);
      },
      broken: (error) => {
        this.isBroken = error !== undefined;
        this.listener?.broken(error);
      },
    });
  }

  feedFor(reader: LogReader): LogFeed {
    const start: LogFeed['start'] = async (patience) => {
      // The pod's entry has to reach every listener of the history before the pod's first line does.
      await Promise.resolve();
      this.attach(reader);
      if (!this.hasStarted) {
        this.hasStarted = true;
        return this.feed.start(patience);
      }
      for (const [text, at] of this.backlog.slice(-BACKLOG_LINES)) reader.line(text, at);
      reader.broken(undefined);
    };
    return {
      start,
      catchUp: (patience) => this.proving(() => this.feed.catchUp(patience)),
      stop: () => queueMicrotask(() => this.detach(reader)),
    };
  }
}

/**
 * One cluster's watches and logs, handed from each scenario to the next. A scenario gets the present state as if from
 * a list, and then the changes, so its history is its own. A feed is opened anew whenever there is any doubt of it:
 * it is broken, has not caught up in the last `staleAfter` milliseconds, or does not show what our cleanup wrote.
 */
export class WarmFeeds implements Feeds {
  private readonly watches = new Map<string, WarmWatch>();
  private readonly logs = new Map<string, WarmLog>();

  constructor(
    private readonly fresh: Feeds,
    private readonly staleAfter: number,
  ) {}

  watch(target: Scope | Ref, watcher: Watcher<KubeObject>): WatchFeed {
    return this.reuse(this.watches, watchKey(target), () => new WarmWatch(target, this.fresh)).feedFor(watcher);
  }

  log(source: Container, podUid: string, reader: LogReader): LogFeed {
    const open = () => new WarmLog(source, podUid, this.fresh);
    return this.reuse(this.logs, `${podUid} ${source.container}`, open).feedFor(reader);
  }

  /** Keeps the running scenario's feeds open for the next, and closes the others. Without this call, none is kept. */
  keep(writes: LateWrite[]): void {
    for (const feeds of [this.watches, this.logs]) {
      for (const [key, feed] of feeds) {
        if (feed.keep()) continue;
        feed.close();
        feeds.delete(key);
      }
    }
    for (const watch of this.watches.values()) watch.expect(writes);
  }

  close(): void {
    for (const feeds of [this.watches, this.logs]) {
      for (const feed of feeds.values()) feed.close();
      feeds.clear();
    }
  }

  private reuse<Feed extends WarmWatch | WarmLog>(feeds: Map<string, Feed>, key: string, open: () => Feed): Feed {
    const warm = feeds.get(key);
    if (warm?.isFitFor(this.staleAfter)) return warm;
    warm?.close();
    const feed = open();
    feeds.set(key, feed);
    return feed;
  }
}
