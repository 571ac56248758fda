import { existsSync, readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { API_PORT } from '../../control-plane/credentials.js';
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

/** A running container, as far as connecting to it goes. */
export interface Listener {
  /** The container's namespace and name. */
  name: string;
  /** The TCP ports on which it listens now. */
  ports(): number[];
  dial(port: number): Promise<Socket | undefined>;
}

/** A row of /proc/PID/net/tcp whose state is LISTEN. The port is in hexadecimal. */
const LISTENING = /^\s*\d+: \w+:(\w{4}) \S+ 0A /gm;

export function listenerIn(sandbox: Sandbox, child: Child, name: string): Listener {
  const tables = ['tcp', 'tcp6'].map((table) => `/proc/${child.pid}/net/${table}`);
  return {
    name,
    dial: (port) => dial(sandbox, child, port),
    ports: () =>
      tables
        .flatMap((table) => (existsSync(table) ? [...readFileSync(table, 'utf8').matchAll(LISTENING)] : []))
        .map(([, port = '']) => parseInt(port, 16))
        .filter((port) => port !== API_PORT),
  };
}
