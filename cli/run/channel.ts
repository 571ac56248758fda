import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { messageOf } from '../../core/base/errors.js';
import { Stop } from '../../core/base/verdict.js';
import { onLine, type Answer, type Call } from '../../helpers/worker/channel.js';
import type { Owner } from '../../helpers/worker/owner.js';

async function answer(ownerOf: () => Promise<Owner>, { id, method, args }: Call): Promise<Answer> {
  try {
    const owner = await ownerOf();
    return { id, value: await (owner[method] as (...values: unknown[]) => Promise<unknown>)(...args) };
  } catch (error) {
    return { id, stop: { verdict: error instanceof Stop ? error.verdict : 'inconclusive', message: messageOf(error) } };
  }
}

/** Lets workers call the owner, over loopback. It is asked for at each call. */
export async function serveOwner(ownerOf: () => Promise<Owner>): Promise<{ address: string; close: () => void }> {
  const key = randomBytes(24).toString('hex');
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    let isKnown = false;
    onLine(socket, (line) => {
      if (socket.destroyed) return;
      if (isKnown)
        void answer(ownerOf, JSON.parse(line) as Call).then((reply) => socket.write(`${JSON.stringify(reply)}\n`));
      else if (line === key) isKnown = true;
      else socket.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { address: `${(server.address() as AddressInfo).port} ${key}`, close };
}
