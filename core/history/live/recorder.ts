import pLimit from 'p-limit';
import { messageOf } from '../../base/errors.js';
import { hasStatus, isTransient } from '../../kube/errors.js';
import { pause } from '../../base/pause.js';
import { describeScope, isSameScope, secrets, type Ref, type Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import type { Watcher } from '../../kube/watch.js';
import type { Deadlines } from '../../openshift/deadlines.js';
import { formatDuration } from '../../base/durations.js';
import { markLeftOut } from '../../openshift/left-out-conditions.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { watchKey, type Feeds, type WatchFeed } from './feeds.js';
import type { History } from './history.js';
import { OperatorLogs } from './operator-logs.js';
import { learnSecret, redact } from '../redact.js';
import { Stop } from '../../base/verdict.js';
import { scopeKey } from '../view.js';

interface WatchedScope {
  scope: Scope;
  watch: WatchFeed;
  started: Promise<void>;
}

/** Catching up takes a new connection for each watch, and a whole cluster has hundreds of watches. */
const PROBES_AT_ONCE = 32;
/** The watches that one catch-up finds stalled have one cause. In milliseconds. */
const RECONNECT_EVERY = 2000;

/** Feeds a history from a live cluster's watches and operator logs, redacting as it captures. */
export class Recorder {
  readonly logs: OperatorLogs;
  private readonly watched = new Map<string, WatchedScope>();
  private readonly tried = new Set<string>();
  private readonly broken = new Map<Scope, unknown>();
  private readonly stopping = new AbortController();
  private reconnectedAt = -Infinity;
  private listing: Promise<void> = Promise.resolve();

  constructor(
    private readonly feeds: Feeds,
    private readonly history: History,
    private readonly deadlines: Deadlines,
    operators: OperatorIndex,
    /** The ids of the conditions that nothing is to judge. */
    private readonly leftOut: ReadonlySet<string> = new Set(),
  ) {
    this.logs = new OperatorLogs(feeds, history, operators);
    history.listen((entry) => this.logs.observe(entry));
  }

  /** Resolves once the state of each scope is in the history. A scope is watched once, however often it is asked for. */
  watch(scopes: Scope[]): Promise<void> {
    if (scopes.every(({ resource, namespace }) => this.watched.has(scopeKey(resource.id, namespace))))
      return this.listing;
    return (this.listing = this.listing.then(() => this.list(scopes)));
  }

  /** As `watch`, but a scope that we may not read is passed over. */
  watchIfAllowed(scopes: Scope[]): Promise<void> {
    const fresh = scopes.filter(({ resource, namespace }) => !this.tried.has(scopeKey(resource.id, namespace)));
    if (fresh.length === 0) return this.listing;
    for (const { resource, namespace } of fresh) this.tried.add(scopeKey(resource.id, namespace));
    const listAll = () =>
      Promise.all(fresh.map(({ resource, namespace }) => this.ensureIfAllowed({ resource, namespace })));
    return (this.listing = this.listing
      .then(listAll)
      .then(() => this.logs.started())
      .then(() => undefined));
  }

  /** Watches one object, unless its whole scope is watched or we may not read it. */
  watchObject(ref: Ref): Promise<void> {
    return this.watched.has(scopeKey(ref.resource.id, ref.namespace)) ? Promise.resolve() : this.ensureIfAllowed(ref);
  }

  /** Makes sure that nothing up to now is still on its way, then says so with a tick. With `only`, just in those scopes, and with no tick. */
  async catchUp(only?: Scope[]): Promise<void> {
    await this.listing;
    const tick = this.history.now();
    const isWanted = ({ scope }: WatchedScope) => only?.some((each) => isSameScope(each, scope)) ?? true;
    const behind = new Set([...this.watched.values()].filter(isWanted));
    const done = new AbortController();
    const inTurn = pLimit(PROBES_AT_ONCE);
    const caughtUp = [...behind].map((each) =>
      inTurn(async () => {
        // One that could not begin has told its caller so.
        await each.started.then(
          () => each.watch.catchUp(),
          () => undefined,
        );
        behind.delete(each);
      }),
    );
    void Promise.all(caughtUp).then(() => done.abort());
    const over = AbortSignal.any([done.signal, this.stopping.signal]);
    // Watches that still wait for their turn get more time, as long as others are getting through.
    let before: number;
    do {
      before = behind.size;
      await pause(this.deadlines.outage, over);
    } while (!over.aborted && inTurn.pendingCount > 0 && behind.size < before);
    inTurn.clearQueue();
    const [blind] = behind;
    if (blind) {
      const cause = this.broken.has(blind.scope) ? ` (${messageOf(this.broken.get(blind.scope))})` : '';
      throw new Stop(
        'inconclusive',
        `${describeScope(blind.scope)} could not be watched for ${formatDuration(this.history.now() - tick)}${cause}.`,
      );
    }
    if (only) return;
    await this.logs.catchUp();
    if (!this.stopping.signal.aborted) this.history.note({ tick });
  }

  stop(): void {
    this.stopping.abort();
    for (const { watch } of this.watched.values()) watch.stop();
    this.logs.stop();
  }

  private async list(scopes: Scope[]): Promise<void> {
    const start = (batch: Scope[]) =>
      Promise.all(batch.map(({ resource, namespace }) => this.ensure({ resource, namespace })));
    // Secrets come first, so that their values are known by the time anything else might quote them.
    await start(scopes.filter(({ resource }) => resource.id === secrets.id));
    await start(scopes);
    await this.logs.started();
  }

  private ensure(scope: Scope | Ref): Promise<void> {
    const key = watchKey(scope);
    let watched = this.watched.get(key);
    if (!watched) {
      this.stopping.signal.throwIfAborted();
      const watch = this.feeds.watch(scope, this.watcherOf(scope));
      this.watched.set(key, (watched = { scope, watch, started: watch.start() }));
    }
    return watched.started;
  }

  private async ensureIfAllowed(scope: Scope | Ref): Promise<void> {
    try {
      await this.ensure(scope);
    } catch (error) {
      this.watched.delete(watchKey(scope));
      if (!hasStatus(error, 403, 405)) throw error;
    }
  }

  private watcherOf(scope: Scope): Watcher<KubeObject> {
    const { history } = this;
    const resource = scope.resource.id;
    return {
      listed: (objects) => {
        if (resource === secrets.id) for (const secret of objects) learnSecret(secret, history.scrubber);
      },
      change: (type, stored, origin) => {
        const object = markLeftOut(stored, this.leftOut);
        const real = {
          t: history.now(),
          resource,
          type,
          object,
          ...(origin === 'initial' && { initial: true }),
          ...(origin === 'relist' && { afterGap: true }),
        };
        history.append({ ...real, object: redact(object, history.scrubber) }, real);
      },
      gap: (since) =>
        history.note({
          gap: { resource, namespace: scope.namespace, from: Math.max(0, history.now() - (Date.now() - since)) },
        }),
      stalled: () => this.reconnectAll(),
      broken: (error) => {
        const wasDown = this.isDown();
        if (error === undefined) this.broken.delete(scope);
        else this.broken.set(scope, error);
        if (wasDown !== this.isDown()) history.note({ outage: !wasDown });
      },
    };
  }

  /** Whatever has silenced one connection, such as a stuck load balancer, has probably silenced them all. */
  private reconnectAll(): void {
    if (this.history.now() - this.reconnectedAt < RECONNECT_EVERY) return;
    this.reconnectedAt = this.history.now();
    for (const { watch } of this.watched.values()) watch.reconnect();
  }

  /** A refusal blinds us, but the API is up and the operators can work. */
  private isDown(): boolean {
    return [...this.broken.values()].some((error) => isTransient(error) || !hasStatus(error, 401, 403, 404));
  }
}
