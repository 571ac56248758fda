import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { sharedAbort } from '../../core/base/pause.js';
import type { ObjectUse } from '../../core/engine/fault-protocol.js';
import type { Ref } from '../../core/kube/resources.js';
import { type ApiPath, type ApiReply, failure, queryOf } from '../../core/gateway/request.js';
import type { Upstream, ProxiedRequest } from './proxy.js';
import { isStreamedList, sendStreamedList } from './streamed-list.js';

/** How far a lagging API server is behind, in milliseconds. */
const LAG = 5000;
/** A watch or list that has not come back by then is no longer waited for. */
const LONGEST_START = 60_000;

/** What a server answers to a watch that has fallen behind. A new lab's still has every change, and would never say so. */
function expiry(version: string): ApiReply {
  const { headers, body } = failure(410, 'Expired', `too old resource version: ${version}`);
  return { status: 200, headers, body: `{"type":"ERROR","object":${body}}\n` };
}

function isListNotOlderThan(query: URLSearchParams): boolean {
  const match = query.get('resourceVersionMatch') ?? (Number(query.get('limit')) > 0 ? 'Exact' : 'NotOlderThan');
  return Number(query.get('resourceVersion')) > 0 && match === 'NotOlderThan';
}

/** What one request reads. An empty namespace or name stands for all. */
const selectionKey = (apiVersion: string, plural: string, namespace = '', name = '') =>
  [apiVersion, plural, namespace, name].join(' ');

/** An operator's watches and lists, and what a slow or lagging API server can do to them. */
export class OperatorReads {
  acceptsStale = false;
  readonly watched = new Set<string>();
  private readonly open = new Map<ProxiedRequest, { path: string; selection: string; reply: Upstream }>();
  /** When each selection was last got or listed. */
  private readonly readAt = new Map<string, number>();
  /** The objects that it has got by name. */
  private readonly fetched = new Set<string>();
  /** The lists and watches of the operator's present process. */
  private seen = new Set<string>();
  private awaited = new Set<string>();
  private awaitedUntil = 0;
  private activeAt = Date.now();
  private hold: AbortController | undefined;
  /** The collections that have to be listed again before they can be watched. */
  private expired = new Set<string>();
  private stale: { version: string; lagsUntil: Map<string, number> } | undefined;

  /** When it was last seen starting, listing again, or behind. */
  get busyAt(): number {
    const isAwaited = (this.seen.size === 0 || this.awaited.size > 0) && Date.now() < this.awaitedUntil;
    return isAwaited ? Date.now() : Math.max(this.activeAt, ...(this.stale?.lagsUntil.values() ?? []));
  }

  async pass(exchange: ProxiedRequest, { apiVersion, plural, namespace, name }: ApiPath): Promise<void> {
    const [path = ''] = exchange.request.url.split('?');
    const query = queryOf(exchange.request);
    const send = () => exchange.send(`${path}?${query.toString()}`);
    const isWatch = ['true', '1'].includes(query.get('watch') ?? '');
    if (!this.seen.has(`${isWatch} ${path}`)) this.activeAt = Date.now();
    this.seen.add(`${isWatch} ${path}`);
    const selected = /metadata\.name==?([^,]+)/.exec(query.get('fieldSelector') ?? '')?.[1];
    const selection = selectionKey(apiVersion, plural, namespace, name ?? selected);
    if (!isWatch) {
      this.readAt.set(selection, Date.now());
      if (name === undefined) this.prepareList(path, query);
      else this.fetched.add(selection);
      return exchange.relay(await send());
    }

    this.watched.add(`${apiVersion}/${plural}`);
    if (this.hold) await once(this.hold.signal, 'abort');
    const version = query.get('resourceVersion') ?? '';
    if (this.expired.has(path) && Number(version) > 0 && !isStreamedList(query))
      return exchange.answer(expiry(version));
    if (this.awaited.delete(path)) this.activeAt = Date.now();
    if (isStreamedList(query)) this.expired.delete(path);
    const reply = await (isStreamedList(query) ? sendStreamedList(exchange) : send());
    const lag = (this.stale?.lagsUntil.get(path) ?? 0) - Date.now();
    this.open.set(exchange, { path, selection, reply });
    reply.body.on('close', () => this.open.delete(exchange));
    if (lag > 0) await setTimeout(lag);
    exchange.relay(reply);
    if (this.hold) reply.body.unpipe();
  }

  /** How the operator comes to know of a change to this object. */
  useOf({ resource: { apiVersion, plural }, namespace, name }: Ref): Omit<ObjectUse, 'isMadeByIt'> {
    const covering = [
      [namespace, name],
      ['', name],
      [namespace, ''],
      ['', ''],
    ].map((place) => selectionKey(apiVersion, plural, ...place));
    const times = covering.flatMap((selection) => this.readAt.get(selection) ?? []);
    return {
      isWatched: [...this.open.values()].some(({ selection }) => covering.includes(selection)),
      isFetched: this.fetched.has(covering[0] ?? ''),
      readAgo: times.length > 0 ? Date.now() - Math.max(...times) : undefined,
    };
  }

  /** The operator's next process is to open the same watches. With `staleVersion`, its first lists are as of then. */
  expectRestart(staleVersion?: string): void {
    this.awaitWatches();
    this.endHold();
    this.seen = new Set();
    this.stale = staleVersion ? { version: staleVersion, lagsUntil: new Map() } : undefined;
  }

  holdWatches(): void {
    this.hold ??= sharedAbort();
    for (const { reply } of this.open.values()) reply.body.unpipe();
  }

  /** Ends the held watches, without their events, and lets none of them be resumed. */
  expireWatches(): void {
    this.awaitWatches();
    this.expired = new Set(this.awaited);
    for (const exchange of this.open.keys()) exchange.end();
    this.endHold();
  }

  /** Whatever a scenario has left in place ends. */
  reset(): void {
    if (this.hold) this.expireWatches();
    this.stale = undefined;
  }

  private endHold(): void {
    this.hold?.abort();
    this.hold = undefined;
  }

  private awaitWatches(): void {
    this.awaited = new Set([...this.open.values()].map(({ path }) => path));
    this.awaitedUntil = Date.now() + LONGEST_START;
  }

  private prepareList(path: string, query: URLSearchParams): void {
    this.expired.delete(path);
    // An informer lists again at the version that it last saw. The lab's etcd is too old to tell the server's cache of a quiet
    // kind that it has got there, so the server would refuse for 45 s. The newest version is as good an answer.
    if (isListNotOlderThan(query)) for (const name of ['resourceVersion', 'resourceVersionMatch']) query.delete(name);
    if (query.get('resourceVersion') !== '0') return;
    this.acceptsStale = true;
    const { stale } = this;
    if (!stale) return;
    const until = stale.lagsUntil.get(path) ?? Date.now() + LAG;
    stale.lagsUntil.set(path, until);
    if (Date.now() >= until) return;

    query.set('resourceVersion', stale.version);
    query.set('resourceVersionMatch', 'Exact');
    // A server's cache answers in one page, whatever the limit.
    query.delete('limit');
  }
}
