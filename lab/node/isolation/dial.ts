import type { Socket } from 'node:net';
import type { Child } from '../../host/child.js';
import { LOOPBACK } from '../../host/ports.js';
import type { Sandbox } from '../../host/sandbox.js';

/** On this descriptor a container keeps open the user namespace that owns its network. It has no rights there itself. */
export const OWNER_DESCRIPTOR = 9;

const CONNECT = `
const socket = require('node:net').connect(Number(process.argv[1]), '${LOOPBACK}');
socket.on('connect', () => process.send('connected', socket, () => process.exit()));
`;

/** Connects to a port in a container's own network. Undefined if nothing listens there. */
export function dial(sandbox: Sandbox, { pid }: Child, port: number): Promise<Socket | undefined> {
  const namespaces = [`--user=/proc/${pid}/fd/${OWNER_DESCRIPTOR}`, `--net=/proc/${pid}/ns/net`];
  const args = ['--preserve-credentials', ...namespaces, process.execPath, '-e', CONNECT, String(port)];
  return new Promise((resolve) => {
    void sandbox.spawn('nsenter', args, { onsocket: resolve }).exited.then(() => resolve(undefined));
  });
}
