import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, truncateSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import type { Child } from '../host/child.js';
import { goSettings } from '../host/go-settings.js';
import type { Sandbox } from '../host/sandbox.js';
import { flags, launch } from './launch.js';

/**
 * etcd asks for no credentials, so it listens only on Unix sockets in the sandbox, which other users cannot enter.
 * It demands that their names have the form of a host and a port.
 */
export const ETCD_SOCKET = 'etcd:0';
export const ETCD_URL = `unix://${ETCD_SOCKET}`;
const PEER_URL = 'unix://etcd-peer:0';

export const ETCD_DATA = 'etcd-data';

/** No request is larger, so this many zeros in the log are its end. */
const LARGEST_ENTRY = 2 * 1024 * 1024;

/** etcd fills its log with zeros up to 64 MB, and keeps a second one ready. A stopped etcd needs neither. */
export function trimLog(dataFolder: string): void {
  const folder = join(dataFolder, 'member/wal');
  for (const name of readdirSync(folder)) {
    const file = join(folder, name);
    if (name.endsWith('.tmp')) rmSync(file);
    if (!name.endsWith('.wal')) continue;
    const bytes = readFileSync(file);
    const zerosFrom = bytes.indexOf(Buffer.alloc(LARGEST_ENTRY));
    if (zerosFrom >= 0) truncateSync(file, zerosFrom + LARGEST_ENTRY);
  }
}

export function startEtcd(sandbox: Sandbox, binary: string, isCopy: boolean): Promise<Child> {
  const args = flags({
    name: 'lab',
    'data-dir': ETCD_DATA,
    'listen-client-urls': ETCD_URL,
    'advertise-client-urls': ETCD_URL,
    'listen-peer-urls': PEER_URL,
    'initial-advertise-peer-urls': PEER_URL,
    'initial-cluster': `lab=${PEER_URL}`,
    // The data dies with the lab, and a lone member has nobody to wait for.
    'unsafe-no-fsync': true,
    // The start waits for an election. This is the least that the default heartbeat allows; a quicker one costs CPU time.
    'election-timeout': 500,
    logger: 'zap',
    'log-level': 'error',
  });
  // etcd 3.4 refuses to start on Arm without this.
  const onArm = process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' };
  const spawn = () => Promise.resolve(sandbox.spawn(binary, args, { env: { ...goSettings(isCopy), ...onArm } }));
  const healthy = async () => {
    const socketPath = sandbox.socketPath(ETCD_SOCKET);
    const request = get({ socketPath, path: '/health', agent: false, signal: AbortSignal.timeout(2000) });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    return ((await json(response)) as { health?: string }).health === 'true';
  };
  return launch(spawn, healthy, sandbox.signal);
}
