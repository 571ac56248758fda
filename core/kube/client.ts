import { JSONParse, JSONStringify } from 'json-with-bigint';
import pRetry from 'p-retry';
import { InputError, messageOf } from '../base/errors.js';
import { ApiError, ConnectionError, hasStatus, ignoring, isTransient } from './errors.js';
import { pause } from '../base/pause.js';
import { Multiplexer } from './multiplexer.js';
import { pathOf, type Ref, type Resource, type Scope } from './resources.js';
import { type Connection, type Exchange, type Reply, Transport } from './transport.js';
import type { KubeObject } from './types.js';

export interface RetryPolicy {
  /** Milliseconds for one attempt. */
  timeout: number;
  /** Milliseconds for which transient errors are retried. */
  retryFor: number;
}

export interface RequestOptions extends Partial<RetryPolicy> {
  query?: Record<string, string | number | boolean | undefined>;
  signal?: AbortSignal | undefined;
  /** The Accept header, where plain JSON will not do. */
  accept?: string;
  /** The media type of a body that is given as bytes. */
  contentType?: string | undefined;
  /** Hears the status and headers of an answer that is no error. */
  onReply?: (reply: Reply) => void;
  /** Awaited before every attempt. If it throws, the attempt is not made. */
  before?: (() => Promise<void>) | undefined;
}

interface Page<T> {
  metadata: { resourceVersion: string; continue?: string };
  items: T[] | null;
}

const PAGE_SIZE = 250;
const MOST_RESTARTS = 3;

/**
 * A server whose authenticator is away answers 401, as it does for a bad token. On OpenShift that lasts for as long as
 * a single node's oauth-apiserver rolls, which takes a minute or two.
 */
const LONGEST_PASSING_REFUSAL = 300_000;

function withQuery(path: string, query: RequestOptions['query'] = {}): string {
  const pairs = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return pairs.length > 0 ? `${path}?${new URLSearchParams(pairs).toString()}` : path;
}

async function readBody(response: Reply): Promise<string> {
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) text += String(chunk);
  return text;
}

async function refusal({ method, path }: Exchange, response: Reply): Promise<ApiError> {
  const body = await readBody(response);
  let reason = response.statusMessage ?? '';
  try {
    reason = (JSON.parse(body) as { message?: string }).message ?? reason;
  } catch {
    // A proxy's error page: its status line says enough.
  }
  const status = response.statusCode ?? 0;
  const retryAfter = Math.min(Number(response.headers['retry-after']) || 0, 10) * 1000;
  return new ApiError(status, `${method} ${path.split('?')[0]} answered ${status}: ${reason}`, retryAfter, body);
}

/** Requests to one API server: plain JSON, bounded in time, retried while the error is transient. */
export class Client {
  /** The server's clock minus ours, in milliseconds; zero while the two agree to within the Date header's precision. */
  skew = 0;
  /** The server has accepted these credentials before, so a 401 is not taken as final at once. */
  wasAccepted = false;
  private refusedSince: number | undefined;
  private readonly transport: Transport;
  private readonly multiplexer: Multiplexer | undefined;

  constructor(
    readonly connection: Connection,
    public retryPolicy: RetryPolicy,
  ) {
    this.transport = new Transport(connection);
    this.multiplexer = connection.http2 ? new Multiplexer(connection) : undefined;
  }

  get<T extends KubeObject>(ref: Ref<T>, options?: RequestOptions): Promise<T | undefined> {
    return this.json<T>('GET', pathOf(ref), undefined, options).catch(ignoring(404));
  }

  async list<T extends KubeObject>(
    scope: Scope<T>,
    options: RequestOptions = {},
  ): Promise<{ items: T[]; resourceVersion: string }> {
    const { apiVersion, kind } = scope.resource;
    const items: T[] = [];
    let restarts = 0;
    for (let next: string | undefined; ;) {
      const query: RequestOptions['query'] = { ...options.query, limit: PAGE_SIZE, continue: next };
      const path = pathOf({ resource: scope.resource, namespace: scope.namespace });
      const page = await this.json<Page<T>>('GET', path, undefined, { ...options, query }, JSON.parse).catch(
        (error: unknown) => {
          if (next === undefined || !hasStatus(error, 410) || ++restarts > MOST_RESTARTS) throw error;
        },
      );
      if (!page) {
        // The continue token has expired.
        items.length = 0;
        next = undefined;
        continue;
      }
      items.push(...(page.items ?? []).map((item) => ({ apiVersion, kind, ...item })));
      next = page.metadata.continue;
      if (!next) return { items, resourceVersion: page.metadata.resourceVersion };
    }
  }

  create<T extends KubeObject>(resource: Resource<T>, object: T, options?: RequestOptions): Promise<T> {
    const body = { apiVersion: resource.apiVersion, kind: resource.kind, ...object };
    return this.json('POST', pathOf({ resource, namespace: object.metadata.namespace }), body, options);
  }

  replace<T extends KubeObject>(resource: Resource<T>, object: T, options?: RequestOptions): Promise<T> {
    const { namespace, name } = object.metadata;
    const body = { apiVersion: resource.apiVersion, kind: resource.kind, ...object };
    return this.json('PUT', pathOf({ resource, namespace, name }), body, options);
  }

  /** An array is a JSON patch, anything else a merge patch. */
  patch<T extends KubeObject>(
    ref: Ref<T>,
    patch: object,
    options: RequestOptions & { subresource?: string } = {},
  ): Promise<T> {
    return this.json('PATCH', pathOf(ref) + (options.subresource ? `/${options.subresource}` : ''), patch, options);
  }

  /** With `uid`, a successor of the same name is spared, and the answer is 409. */
  async delete(
    ref: Ref,
    options: RequestOptions & { uid?: string | undefined; gracePeriodSeconds?: number } = {},
  ): Promise<void> {
    const { uid, gracePeriodSeconds } = options;
    await this.json('DELETE', pathOf(ref), { preconditions: { uid }, gracePeriodSeconds }, options);
  }

  /** An integer beyond 2^53 becomes a bigint, so that it is written back as it was. Lists and watches round it. */
  async json<T>(
    method: string,
    path: string,
    body?: object,
    options?: RequestOptions,
    parse: (text: string) => unknown = JSONParse,
  ): Promise<T> {
    const text = await this.text(method, path, body, options);
    try {
      return parse(text) as T;
    } catch {
      throw new ApiError(
        0,
        `${method} ${path} answered with something other than JSON. Is this a Kubernetes API server?`,
      );
    }
  }

  text(method: string, path: string, body?: object, options: RequestOptions = {}): Promise<string> {
    const patchType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    const request = {
      method,
      path: withQuery(path, options.query),
      body: body instanceof Uint8Array ? body : body && JSONStringify(body),
      contentType: options.contentType ?? (method === 'PATCH' ? patchType : undefined),
      accept: options.accept,
    };
    let replyLost = false;
    return pRetry(
      async () => {
        await options.before?.();
        try {
          return await this.attempt(request, options);
        } catch (error) {
          if (error instanceof ApiError) error.afterLostReply = replyLost;
          replyLost ||= isTransient(error) && !hasStatus(error, 401, 429);
          throw error;
        }
      },
      {
        retries: Infinity,
        maxRetryTime: options.retryFor ?? this.retryPolicy.retryFor,
        minTimeout: 100,
        maxTimeout: 2000,
        signal: options.signal,
        shouldRetry: ({ error }) => isTransient(error),
        onFailedAttempt: async ({ error }) => {
          if (error instanceof ApiError) await pause(error.retryAfterMs, options.signal);
        },
      },
    );
  }

  /**
   * Opens a long reply and hands over each line until the server ends it. There is one attempt, of `timeout` at most.
   * `opened` is called when the server has accepted the request.
   */
  lines(
    path: string,
    options: RequestOptions & { timeout: number; opened?: () => void },
    online: (line: string) => void,
  ): Promise<void> {
    return this.bounded(options, async (signal, restartTimer) => {
      const exchange = { method: 'GET', path: withQuery(path, options.query), stream: true, signal };
      restartTimer(Math.min(options.timeout, this.retryPolicy.timeout));
      const response = await this.open(exchange);
      restartTimer(options.timeout);
      options.opened?.();
      let rest = '';
      for await (const chunk of response.setEncoding('utf8')) {
        const lines = (rest + String(chunk)).split('\n');
        rest = lines.pop() ?? '';
        for (const line of lines) if (line) online(line);
      }
    });
  }

  close(): void {
    this.transport.close();
    this.multiplexer?.close();
  }

  private attempt(request: Omit<Exchange, 'stream' | 'signal'>, options: RequestOptions): Promise<string> {
    return this.bounded(options, async (signal) => {
      const sent = Date.now();
      const response = await this.open({ ...request, stream: false, signal });
      // The header is cut to whole seconds, and says little after a slow reply.
      const skew = Date.parse(response.headers.date ?? '') + 500 - Date.now();
      if (Date.now() - sent < 1000) this.skew = Math.abs(skew) > 2000 ? skew : 0;
      options.onReply?.(response);
      return readBody(response);
    });
  }

  private async open(exchange: Exchange): Promise<Reply> {
    const response = await (this.multiplexer ?? this.transport).send(exchange);
    const status = response.statusCode ?? 0;
    if (status < 300 || status === 404) {
      this.wasAccepted = true;
      this.refusedSince = undefined;
    }
    if (status < 300) return response;
    const error = await refusal(exchange, response);
    if (status === 401) {
      this.refusedSince ??= Date.now();
      const limit = Math.min(this.retryPolicy.retryFor, LONGEST_PASSING_REFUSAL);
      error.mayPass = this.wasAccepted && Date.now() - this.refusedSince < limit;
    }
    throw error;
  }

  /** p-retry cannot end a hung attempt, so each attempt carries its own timer. */
  private async bounded<T>(
    options: RequestOptions,
    work: (signal: AbortSignal, restartTimer: (ms: number) => void) => Promise<T>,
  ): Promise<T> {
    options.signal?.throwIfAborted();
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    let timer: NodeJS.Timeout | undefined;
    let allowed = 0;
    const restartTimer = (ms: number) => {
      clearTimeout(timer);
      allowed = ms;
      timer = setTimeout(abort, ms);
    };
    restartTimer(options.timeout ?? this.retryPolicy.timeout);
    options.signal?.addEventListener('abort', abort);
    try {
      return await work(attempt.signal, restartTimer);
    } catch (error) {
      options.signal?.throwIfAborted();
      if (error instanceof ApiError || error instanceof InputError) throw error;
      await this.transport.dropIdleConnections();
      const cause = attempt.signal.aborted ? `no answer within ${allowed / 1000} s` : messageOf(error);
      throw new ConnectionError(`Cannot reach ${this.connection.server}: ${cause}`, (error as { code?: string }).code);
    } finally {
      clearTimeout(timer);
      options.signal?.removeEventListener('abort', abort);
    }
  }
}
