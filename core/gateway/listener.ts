// The gateway's HTTPS server. It has a thread of its own, so that it still answers while a spec blocks in execSync().
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { ServerResponse, type IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { parentPort, type MessagePort } from 'node:worker_threads';
import { messageOf } from '../base/errors.js';
import { sharedAbort } from '../base/pause.js';
import { Transport } from '../kube/transport.js';
import { loopbackCertificate } from './certificate.js';
import { claimFirst, type GatewayDecision, type FromListener, type Opening, type ToListener } from './messages.js';
import { failure, isRead, refusal, type ApiRequest, type ApiReply } from './request.js';
import { forward, forwardRead } from './upstream.js';

/** The API server takes 3 MB. */
const MOST_BYTES = 16 << 20;
const HOP_BY_HOP = ['connection', 'keep-alive', 'transfer-encoding', 'set-cookie'];
const BLOCKED =
  'A write needs the scenario to be running, and a call such as execSync() blocks it. Use: await promisify(exec)(…)';

/** One scenario's clients. */
class Session {
  readonly transport: Transport;
  readonly closed = sharedAbort();
  private readonly pending = new Map<number, (decision: GatewayDecision) => void>();
  private asked = 0;

  constructor(
    private readonly port: MessagePort,
    private readonly opening: Opening,
  ) {
    const { server, proxy } = opening;
    this.transport = new Transport({ server, proxy, credentials: () => Promise.resolve(opening.credentials) });
    port.on('message', (message: ToListener) => {
      if ('credentials' in message) opening.credentials = message.credentials;
      else this.pending.get(message.id)?.(message.decision);
    });
    port.on('close', () => {
      this.closed.abort();
      this.transport.close();
      for (const settle of this.pending.values()) settle(refusal('The scenario is over.'));
    });
  }

  tell(message: FromListener): void {
    this.port.postMessage(message);
  }

  ask(request: ApiRequest): Promise<GatewayDecision> {
    const [id, claim] = [++this.asked, new Int32Array(new SharedArrayBuffer(4))];
    const { blockedTimeout } = this.opening;
    return new Promise<GatewayDecision>((resolve) => {
      this.pending.set(id, resolve);
      this.tell({ id, request, claim });
      if (blockedTimeout) setTimeout(() => claimFirst(claim) && resolve(refusal(BLOCKED)), blockedTimeout);
    }).finally(() => this.pending.delete(id));
  }
}

/** By the digest of their token, so that the time of a lookup tells nothing of one. */
const sessions = new Map<string, Session>();
const digestOf = (text = '') => createHash('sha256').update(text).digest('hex');

async function bodyOf(incoming: IncomingMessage): Promise<Uint8Array | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming as AsyncIterable<Buffer>)
    if ((size += chunk.length) <= MOST_BYTES) chunks.push(chunk);
  return size > MOST_BYTES ? undefined : new Uint8Array(Buffer.concat(chunks));
}

function answer(response: ServerResponse, { status, headers = {}, body }: ApiReply): void {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  response.writeHead(status, Object.fromEntries(given)).end(body);
}

/** The scenario hears of each object before the client can print it. A watch has one on each line. */
async function* noted(chunks: AsyncIterable<Buffer>, session: Session, url: string): AsyncIterable<Buffer> {
  const isWatch = /[?&]watch=(true|1)|\/watch\//.test(url);
  let held: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = isWatch ? chunk.lastIndexOf('\n') + 1 : 0;
    if (end > 0) {
      const lines = Buffer.concat([...held, chunk.subarray(0, end)]);
      for (const seen of lines.toString().split('\n').filter(Boolean)) session.tell({ seen, url });
      held = [];
      yield lines;
    }
    held.push(chunk.subarray(end));
  }
  const rest = Buffer.concat(held);
  if (rest.length > 0) session.tell({ seen: rest.toString(), url });
  yield rest;
}

async function pass(session: Session, request: ApiRequest, response: ServerResponse): Promise<void> {
  const ended = new AbortController();
  response.on('close', () => ended.abort());
  const signal = AbortSignal.any([ended.signal, session.closed.signal]);
  const reply = await (isRead(request) ? forwardRead : forward)(session.transport, request, signal);
  const { statusCode = 502, headers, rawHeaders, socket } = reply;
  const client = response.socket;
  if (statusCode === 101 && client) {
    const lines = rawHeaders.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`));
    client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
    await Promise.all([pipeline(socket, client, { signal }), pipeline(client, socket, { signal })]).catch(
      () => undefined,
    );
    return;
  }
  response.writeHead(
    statusCode,
    Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.includes(name))),
  );
  response.flushHeaders();
  const holdsObjects =
    headers['content-type']?.includes('json') && /^\/+(api\/[^/?]+|apis\/[^/?]+\/[^/?]+)\/[^/?]/.test(request.url);
  if (holdsObjects) await pipeline(reply, (chunks) => noted(chunks, session, request.url), response);
  else await pipeline(reply, response);
}

async function serve(incoming: IncomingMessage, response: ServerResponse, isUpgrade = false): Promise<void> {
  const { authorization, ...headers } = incoming.headers as ApiRequest['headers'];
  const session = sessions.get(digestOf(authorization));
  if (!session) return answer(response, failure(401, 'Unauthorized', 'Unauthorized'));
  if (Object.keys(headers).some((name) => name.startsWith('impersonate-')))
    return answer(response, refusal('Every request is made as the user of the run, so --as cannot be used.'));
  const { method = '', url = '' } = incoming;
  if (!url.startsWith('/')) return answer(response, failure(400, 'BadRequest', 'This is no proxy to other servers.'));
  const body = isUpgrade ? new Uint8Array() : await bodyOf(incoming);
  if (!body) return answer(response, failure(413, 'RequestEntityTooLarge', 'The request is too large.'));
  const request = { method, url, headers, body };
  const decision = isRead(request) ? 'forward' : await session.ask(request);
  if (decision === 'forward') await pass(session, request, response);
  else answer(response, decision);
}

function handle(incoming: IncomingMessage, response: ServerResponse, isUpgrade = false): void {
  serve(incoming, response, isUpgrade).catch((error: unknown) => {
    if (response.headersSent) response.destroy();
    else
      answer(response, failure(502, 'ServiceUnavailable', `ocp-recovery could not pass this on: ${messageOf(error)}`));
  });
}

const { cert, key } = await loopbackCertificate();
const server = createServer({ cert, key, noDelay: true, requestTimeout: 0 }, handle);
server.on('upgrade', (incoming: IncomingMessage, socket: Socket, head: Buffer) => {
  socket.on('error', () => socket.destroy()).unshift(head);
  const response = new ServerResponse(incoming);
  response.shouldKeepAlive = false;
  response.assignSocket(socket);
  response.on('finish', () => socket.end());
  handle(incoming, response, true);
});
await once(server.listen(0, '127.0.0.1'), 'listening');

parentPort?.on('message', ({ port, opening }: { port: MessagePort; opening: Opening }) => {
  const digest = digestOf(`Bearer ${opening.token}`);
  const session = new Session(port, opening);
  sessions.set(digest, session);
  port.on('close', () => sessions.delete(digest));
  session.tell({ port: (server.address() as AddressInfo).port, certificate: cert });
});
