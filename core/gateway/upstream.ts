import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { JSONStringify } from 'json-with-bigint';
import pRetry from 'p-retry';
import type { Client } from '../kube/client.js';
import { ConnectionError } from '../kube/errors.js';
import { Transport, type Reply } from '../kube/transport.js';
import { withQuery, type ApiReply, type ApiRequest } from './request.js';

/** Nothing else of a client's reaches the server: no credential, no impersonation and no compression. */
const FORWARDED = /^(connection|upgrade|origin|x-stream-protocol-version|sec-websocket-.*)$/;

/** A server or a load balancer may close an idle connection just as we use it. */
const RESET = ['ECONNRESET', 'EPIPE'];
const ATTEMPTS_AFTER_RESET = 3;

/** Sends a client's request on, with the user's credentials. The reply is JSON, so that we can tell what it gives away. */
export function forward(transport: Transport, request: ApiRequest, signal: AbortSignal): Promise<IncomingMessage> {
  const { method, url, headers, body } = request;
  const isUpgrade = headers.upgrade !== undefined;
  const accepted = headers.accept?.split(',').filter((type) => !/vnd\.kubernetes\.protobuf|cbor|yaml/.test(type));
  const passed = Object.entries(headers).filter(([name]) => isUpgrade && FORWARDED.test(name));
  return transport.send({
    method,
    path: url,
    body: body.length > 0 ? body : undefined,
    contentType: headers['content-type'],
    accept: accepted?.join() || undefined,
    headers: Object.fromEntries(passed) as Record<string, string>,
    stream: isUpgrade,
    signal,
  });
}

/** As `forward`, for a request that changes nothing. The client's own retry would never see that a connection was reset. */
export function forwardRead(transport: Transport, request: ApiRequest, signal: AbortSignal): Promise<IncomingMessage> {
  return pRetry(() => forward(transport, request, signal), {
    retries: ATTEMPTS_AFTER_RESET,
    minTimeout: 20,
    shouldRetry: ({ error }) => error instanceof ConnectionError && RESET.includes(error.code),
    onFailedAttempt: () => transport.dropIdleConnections(),
  });
}

/** The headers of the server's answer that mean something to a client. */
export function passedHeaders({ headers }: Reply): NonNullable<ApiReply['headers']> {
  const { 'content-type': type, warning, 'retry-after': retryAfter } = headers;
  return { 'content-type': type, warning, 'retry-after': retryAfter };
}

/** The server's own refusal, which ends the work on a request. */
export class Answered extends Error {
  constructor(readonly reply: ApiReply) {
    super(`The server answered ${reply.status}.`);
  }
}

/** The API server, for the questions that the gateway asks before a write. An error of the server's is the client's answer. */
export class Upstream {
  private readonly transport: Transport;

  constructor(
    readonly client: Client,
    private readonly stopped: AbortSignal,
  ) {
    this.transport = new Transport(client.connection);
  }

  dryRun(request: ApiRequest): Promise<ApiReply> {
    const headers = { 'content-type': request.headers['content-type'] };
    return this.exchange({ ...withQuery(request, { dryRun: 'All' }), headers });
  }

  /** For a read, or a deletion whose body makes it a dry run. */
  ask(method: string, url: string, body?: object): Promise<ApiReply> {
    return this.exchange({ method, url, headers: {}, body: Buffer.from(body ? JSONStringify(body) : '') });
  }

  close(): void {
    this.transport.close();
  }

  private async exchange(request: ApiRequest): Promise<ApiReply> {
    const signal = AbortSignal.any([this.stopped, AbortSignal.timeout(this.client.retryPolicy.timeout)]);
    const response = await forwardRead(this.transport, request, signal);
    const reply = { status: response.statusCode ?? 502, headers: passedHeaders(response), body: await text(response) };
    if (reply.status >= 300) throw new Answered(reply);
    return reply;
  }
}
