import { randomUUID } from 'node:crypto';
import { Client } from '../../helpers/kube/client.js';
import type { Child } from '../host/child.js';
import { LOOPBACK } from '../host/ports.js';
import type { Sandbox } from '../host/sandbox.js';
import { flags, GO_SETTINGS, launch } from './launch.js';

export async function startEtcd(sandbox: Sandbox, binary: string): Promise<{ url: string; child: Child }> {
  let url = '';
  const spawn = async () => {
    url = `http://${LOOPBACK}:${await sandbox.port()}`;
    const peer = `http://${LOOPBACK}:${await sandbox.port()}`;
    const args = flags({
      name: 'lab',
      'data-dir': `etcd-${randomUUID()}`,
      'listen-client-urls': url,
      'advertise-client-urls': url,
      'listen-peer-urls': peer,
      'initial-advertise-peer-urls': peer,
      'initial-cluster': `lab=${peer}`,
      // The data dies with the lab, and a lone member has nobody to wait for.
      'unsafe-no-fsync': true,
      // The start waits for an election. This is the least that the default heartbeat allows; a quicker one costs CPU time.
      'election-timeout': 500,
      logger: 'zap',
      'log-level': 'error',
    });
    // etcd 3.4 refuses to start on Arm without this.
    const onArm = process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' };
    return sandbox.spawn(binary, args, { env: { ...GO_SETTINGS, ...onArm } });
  };
  const healthy = async () => {
    const connection = { server: url, credentials: () => Promise.resolve({ headers: {} }) };
    const client = new Client(connection, { timeout: 2000, retryFor: 0 });
    const reply = client.json<{ health?: string }>('GET', '/health', undefined, { signal: sandbox.signal });
    return (await reply.finally(() => client.close())).health === 'true';
  };
  const child = await launch(spawn, healthy, sandbox.signal);
  return { url, child };
}
