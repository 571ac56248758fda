import { connect, type ClientHttp2Session } from 'node:http2';
import { ConnectionError } from './errors.js';
import type { Connection, Exchange, Reply } from './transport.js';

/** kube-apiserver serves 100 streams on a connection, and lets further ones wait. */
const MOST_STREAMS = 80;

/** HTTP/2 to a lab. Every watch is probed for each verdict, and a TLS handshake for each would be half of a sweep's work. */
export class Multiplexer {
  private readonly sessions = new Map<ClientHttp2Session, number>();

  constructor(private readonly connection: Connection) {}

  /** Resolves when the reply's headers have come. */
  async send({
    method,
    path,
    body,
    contentType = 'application/json',
    accept = 'application/json, */*',
    signal,
  }: Exchange): Promise<Reply> {
    const { headers, ca } = await this.connection.credentials(false);
    const session = this.sessionFor(ca);
    const content = body === undefined ? {} : { 'content-type': contentType };
    const stream = session.request(
      { ':method': method, ':path': path, 'user-agent': 'ocp-recovery', ...headers, accept, ...content },
      { signal, endStream: body === undefined },
    );
    this.count(session, 1);
    if (body !== undefined) stream.end(body);

    return new Promise((resolve, reject) => {
      stream.on('error', (error: NodeJS.ErrnoException) => reject(new ConnectionError(error.message, error.code)));
      stream.on('close', () => {
        this.count(session, -1);
        reject(new ConnectionError('the connection was closed'));
      });
      stream.on('response', (answer) =>
        resolve(Object.assign(stream, { statusCode: answer[':status'], headers: answer })),
      );
    });
  }

  close(): void {
    for (const session of this.sessions.keys()) session.destroy();
  }

  private sessionFor(ca: string | undefined): ClientHttp2Session {
    const [usable] =
      [...this.sessions].find(([each, streams]) => streams < MOST_STREAMS && !each.closed && !each.destroyed) ?? [];
    if (usable) return usable;
    const session = connect(this.connection.server, { ca });
    this.sessions.set(session, 0);
    // Its streams get the error too.
    session.on('error', () => undefined).on('close', () => this.sessions.delete(session));
    // Otherwise a stream whose server has been killed would end as if it were whole.
    session.on('connect', (_, socket) =>
      socket.prependListener('end', () => session.destroy(new Error('the connection was closed'))),
    );
    return session;
  }

  /** An idle connection must not keep the process alive. */
  private count(session: ClientHttp2Session, change: number): void {
    const streams = this.sessions.get(session);
    if (streams === undefined) return;
    this.sessions.set(session, streams + change);
    if (streams + change > 0) session.ref();
    else session.unref();
  }
}
