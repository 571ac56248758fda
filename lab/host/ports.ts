import { randomInt } from 'node:crypto';
import { createServer, type Server } from 'node:net';

export const LOOPBACK = '127.0.0.1';

/** Below every system's ephemeral range, so that no outgoing connection takes a port while its server restarts. */
const [LOWEST, HIGHEST] = [15_000, 30_000];

function listen(port: number): Promise<Server | undefined> {
  return new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', () => resolve(undefined)).listen(port, LOOPBACK, () => resolve(server));
  });
}

/**
 * Labs serve on even ports, and claim one by listening on the odd port above it. The claim holds while the server
 * itself is down, and the kernel drops it when the lab dies.
 */
export async function claimPort(): Promise<{ port: number; claim: Server }> {
  for (let attempt = 0; attempt < 200; attempt++) {
    const port = 2 * randomInt(LOWEST / 2, HIGHEST / 2);
    const claim = await listen(port + 1);
    if (!claim) continue;
    const probe = await listen(port);
    if (probe) {
      await new Promise((resolve) => probe.close(resolve));
      return { port, claim };
    }
    claim.close();
  }
  throw new Error(`Found no free port on ${LOOPBACK} between ${LOWEST} and ${HIGHEST}.`);
}
