import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import type { Readable } from 'node:stream';
import { createSecureContext, type SecureContext } from 'node:tls';
import { ConnectionError } from './errors.js';

/** What one request needs to trust the server and to be trusted by it. PEM throughout. */
export interface Credentials {
  ca?: string | undefined;
  cert?: string | undefined;
  key?: string | undefined;
  servername?: string | undefined;
  rejectUnauthorized?: boolean | undefined;
  headers: Record<string, string | string[]>;
}

export interface Connection {
  server: string;
  proxy?: string | undefined;
  /** The server is a lab on loopback that takes a token, so HTTP/2 is known to work. */
  http2?: boolean | undefined;
  /** The namespace of the kubeconfig's context. Only a script's commands go by it. */
  namespace?: string | undefined;
  /** Called for each request. `refused` says that the last ones got a 401. */
  credentials: (refused: boolean) => Promise<Credentials>;
}

export type Reply = Readable & Pick<IncomingMessage, 'statusCode' | 'statusMessage' | 'headers'>;

export interface Exchange {
  method: string;
  path: string;
  body?: string | Uint8Array | undefined;
  headers?: Record<string, string | string[]> | undefined;
  contentType?: string | undefined;
  accept?: string | undefined;
  /** A stream gets a connection of its own. */
  stream: boolean;
  signal: AbortSignal;
}

async function createAgent({ server, proxy }: Connection, keepAlive: boolean): Promise<http.Agent> {
  const options = { keepAlive, noDelay: true };
  if (proxy?.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // kubectl lets the proxy resolve names, which this agent spells "socks5h".
    return new SocksProxyAgent(proxy.replace(/^socks5:/, 'socks5h:'), options);
  }
  if (proxy) return new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  return new (server.startsWith('https:') ? https : http).Agent(options);
}

/** Single HTTP exchanges with one API server, over kept-alive connections. */
export class Transport {
  private readonly url: URL;
  private pooled: Promise<http.Agent> | undefined;
  private streaming: Promise<http.Agent> | undefined;
  private refused = false;
  private trust:
    { ca: string | undefined; cert: string | undefined; key: string | undefined; context: SecureContext } | undefined;

  constructor(private readonly connection: Connection) {
    this.url = new URL(connection.server);
  }

  /** Resolves when the reply's headers have come. */
  async send(exchange: Exchange): Promise<IncomingMessage> {
    const { method, path, body, contentType, accept, stream, signal } = exchange;
    const { headers, ca, ...tls } = await this.connection.credentials(this.refused);
    this.refused = false;
    const agent = await (stream
      ? (this.streaming ??= createAgent(this.connection, false))
      : (this.pooled ??= createAgent(this.connection, true)));
    return new Promise((resolve, reject) => {
      const request = (this.url.protocol === 'https:' ? https : http).request(this.url, {
        ...tls,
        ...(this.url.protocol === 'https:' && { secureContext: this.contextFor(ca, tls.cert, tls.key) }),
        agent,
        method,
        path: this.url.pathname.replace(/\/$/, '') + path,
        headers: {
          'user-agent': 'ocp-recovery',
          ...exchange.headers,
          ...headers,
          accept: accept ?? 'application/json, */*',
          ...(body !== undefined && {
            'content-type': contentType ?? 'application/json',
            'content-length': Buffer.byteLength(body),
          }),
        },
      });
      // A request that still waits for a proxy's tunnel ignores destroy(), so reject here as well.
      const abort = () => {
        request.destroy();
        reject(new ConnectionError('the request was given up'));
      };
      if (signal.aborted) abort();
      signal.addEventListener('abort', abort, { once: true });
      request.on('close', () => signal.removeEventListener('abort', abort));
      request.on('error', (error: NodeJS.ErrnoException) =>
        reject(new ConnectionError(error.message || (error.code ?? ''), error.code)),
      );
      request.on('response', (response) => {
        this.refused = response.statusCode === 401;
        resolve(response);
      });
      request.on('upgrade', (response, socket, head) => {
        socket.unshift(head);
        resolve(response);
      });
      request.end(body);
    });
  }

  /** Parsing a system's whole trust store for each connection would take longer than the request. */
  private contextFor(ca: string | undefined, cert: string | undefined, key: string | undefined): SecureContext {
    const { trust } = this;
    if (trust && trust.ca === ca && trust.cert === cert && trust.key === key) return trust.context;
    this.trust = { ca, cert, key, context: createSecureContext({ ca, cert, key }) };
    return this.trust.context;
  }

  /** When one connection turns out to be dead, its idle neighbours usually are too. */
  async dropIdleConnections(): Promise<void> {
    for (const sockets of Object.values((await this.pooled)?.freeSockets ?? {})) {
      for (const socket of sockets?.slice() ?? []) socket.destroy();
    }
  }

  close(): void {
    for (const agent of [this.pooled, this.streaming]) void agent?.then((open) => open.destroy());
  }
}
