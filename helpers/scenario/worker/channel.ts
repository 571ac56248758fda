import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { Stop } from '../../base/verdict.js';
import { messageOf } from '../../base/errors.js';
import type { Owner } from './owner.js';

/** Holds "port key". The key keeps other users of the machine out, since credentials pass this way. */
export const OWNER_VARIABLE = 'OCP_RECOVERY_OWNER';

const METHODS = [
  'begin',
  'credentials',
  'untilStopped',
  'mayWrite',
  'progress',
  'cleanUp',
  'end',
] as const satisfies (keyof Owner)[];

interface Call {
  id: number;
  method: keyof Owner;
  args: unknown[];
}

interface Answer {
  id: number;
  value?: unknown;
  stop?: Pick<Stop, 'verdict' | 'message'>;
}

function onLine(socket: Socket, listener: (line: string) => void): void {
  socket.setNoDelay().on('error', () => socket.destroy());
  createInterface({ input: socket })
    .on('line', listener)
    .on('error', () => socket.destroy());
}

async function answer(owner: Owner, { id, method, args }: Call): Promise<Answer> {
  try {
    return { id, value: await (owner[method] as (...values: unknown[]) => Promise<unknown>)(...args) };
  } catch (error) {
    return { id, stop: { verdict: error instanceof Stop ? error.verdict : 'inconclusive', message: messageOf(error) } };
  }
}

/** Lets workers call `owner`, over loopback. */
export async function serveOwner(owner: Owner): Promise<{ address: string; close: () => void }> {
  const key = randomBytes(24).toString('hex');
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    let isKnown = false;
    onLine(socket, (line) => {
      if (socket.destroyed) return;
      if (isKnown)
        void answer(owner, JSON.parse(line) as Call).then((reply) => socket.write(`${JSON.stringify(reply)}\n`));
      else if (!(isKnown = line === key)) socket.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { address: `${(server.address() as AddressInfo).port} ${key}`, close };
}

/** If the owner dies, every call fails; and so does every write, since each needs its leave. */
export async function connectToOwner(): Promise<{ owner: Owner; closed: Promise<void>; close: () => void }> {
  const [port, key] = process.env[OWNER_VARIABLE]?.split(' ') ?? [];
  if (!key) throw new Error('Scenarios run under "ocp-recovery run", or under the playwright.config of ocp-recovery.');
  const socket = connect(Number(port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write(`${key}\n`);

  const pending = new Map<number, (reply: Answer) => void>();
  const gone = { verdict: 'inconclusive', message: 'The process that owns this run has gone.' } as const;
  onLine(socket, (line) => {
    const reply = JSON.parse(line) as Answer;
    pending.get(reply.id)?.(reply);
    pending.delete(reply.id);
  });
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()));
  void closed.then(() => pending.forEach((settle, id) => settle({ id, stop: gone })));

  let calls = 0;
  const call = async (method: keyof Owner, args: unknown[]) => {
    const id = ++calls;
    const { value, stop } = await new Promise<Answer>((resolve) => {
      if (socket.destroyed) return resolve({ id, stop: gone });
      pending.set(id, resolve);
      socket.write(`${JSON.stringify({ id, method, args })}\n`);
    });
    if (stop) throw new Stop(stop.verdict, stop.message);
    return value;
  };
  const owner = Object.fromEntries(METHODS.map((method) => [method, (...args: unknown[]) => call(method, args)]));
  return { owner: owner as unknown as Owner, closed, close: () => socket.destroy() };
}
