import { once } from 'node:events';
import {
  connect,
  constants,
  createSecureServer,
  Http2ServerResponse,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type Http2ServerRequest,
  type IncomingHttpHeaders,
} from 'node:http2';
import type { Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { messageOf } from '../../core/base/errors.js';
import { type ApiRequest, type ApiReply, failure } from '../../core/gateway/request.js';
import type { ProtobufTranslator } from './protobuf.js';

export interface ProxySetup {
  server: string;
  ca: string;
  /** The API server's own pair, which the operator trusts. */
  serving: { cert: string; key: string };
}

/** The API server's reply, whose body is still to be read. */
export interface Upstream {
  status: number;
  headers: IncomingHttpHeaders;
  body: ClientHttp2Stream;
}

/** One request of an operator, and what can be done with it. */
export interface ProxiedRequest {
  request: ApiRequest;
  /** Sends it on with the operator's own credentials, perhaps to another URL or with other headers. */
  send(url?: string, headers?: ApiRequest['headers']): Promise<Upstream>;
  /** Passes a reply on: as it comes, or with the body that has been read from it. */
  relay(reply: Upstream, body?: Buffer): void;
  answer(reply: ApiReply): void;
  /** Ends a watch in good order. */
  end(): void;
  /** Breaks it off without a word. */
  drop(): void;
}

/** The API server takes at least this many requests on one connection. */
const STREAMS_PER_CONNECTION = 100;
/** HTTP/2 forbids most of these. Without the last, replies can be read as they are. */
const NOT_FORWARDED = /^(:|(connection|keep-alive|transfer-encoding|upgrade|te|host|accept-encoding)$)/;

const forwarded = (headers: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name))) as ApiRequest['headers'];

/** Stands in for the API server towards one operator, in HTTP/1.1 and HTTP/2. */
export class OperatorProxy {
  private readonly server;
  private readonly streams = new Map<ClientHttp2Session, number>();

  constructor(
    private readonly setup: ProxySetup,
    private readonly translator: ProtobufTranslator,
    handle: (exchange: ProxiedRequest) => Promise<void>,
  ) {
    // With hundreds of watches, Node's default of 10 MB would refuse new requests.
    const options = { ...setup.serving, allowHTTP1: true, maxSessionMemory: 1000 };
    this.server = createSecureServer(options, (incoming, response) => {
      const drop = () => {
        // Its connection may be carrying the next request by now.
        if (response.writableEnded) return;
        if (response instanceof Http2ServerResponse) response.stream.close(constants.NGHTTP2_INTERNAL_ERROR);
        else incoming.socket.destroy();
      };
      this.proxied(incoming, response, drop)
        .then((exchange) => exchange && handle(exchange))
        .catch(drop);
    });
  }

  accept(socket: Socket): void {
    this.server.emit('connection', socket);
  }

  close(): void {
    for (const session of this.streams.keys()) session.destroy();
  }

  private async proxied(
    incoming: Http2ServerRequest,
    response: Http2ServerResponse,
    drop: () => void,
  ): Promise<ProxiedRequest | undefined> {
    const { method, url } = incoming;
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    const answer = (reply: ApiReply) => void response.writeHead(reply.status, reply.headers).end(reply.body);
    const sent = method === 'GET' ? Buffer.alloc(0) : await buffer(incoming);
    let request: ApiRequest;
    try {
      request = this.translator.translate({ method, url, headers: forwarded(incoming.headers), body: sent });
    } catch (error) {
      return answer(failure(415, 'UnsupportedMediaType', messageOf(error)));
    }
    const { headers, body } = request;
    return {
      request,
      answer,
      send: async (path = url, others = {}) => {
        gone.signal.throwIfAborted();
        const stream = this.open({ ...headers, ...others, ':method': method, ':path': path }, body, gone.signal);
        stream.on('error', drop).on('close', () => stream.rstCode && drop());
        const [given] = (await once(stream, 'response', { signal: gone.signal })) as [IncomingHttpHeaders];
        return { status: Number(given[':status']), headers: given, body: stream };
      },
      relay(reply, read) {
        response.writeHead(reply.status, forwarded(reply.headers));
        if (read) {
          response.end(read);
          return;
        }
        // HTTP/1.1 holds the head back until there is a body, and a watch may have none for minutes.
        (response as { flushHeaders?: () => void }).flushHeaders?.();
        reply.body.pipe(response);
      },
      end: () => void response.end(),
      drop,
    };
  }

  private open(headers: ApiRequest['headers'], body: Uint8Array, signal: AbortSignal): ClientHttp2Stream {
    const { streams } = this;
    const isFree = ([each, open]: [ClientHttp2Session, number]) =>
      !each.closed && !each.destroyed && open < STREAMS_PER_CONNECTION;
    const session = [...streams].find(isFree)?.[0] ?? this.connect();
    const count = (by: number) => streams.has(session) && streams.set(session, (streams.get(session) ?? 0) + by);
    const stream = session.request(headers, { endStream: body.length === 0, signal });
    count(1);
    stream.on('close', () => count(-1));
    return body.length > 0 ? stream.end(body) : stream;
  }

  private connect(): ClientHttp2Session {
    const session = connect(this.setup.server, { ca: this.setup.ca, maxSessionMemory: 1000 });
    this.streams.set(session, 0);
    // Each of its streams gets the error too.
    return session.on('error', () => undefined).on('close', () => this.streams.delete(session));
  }
}
