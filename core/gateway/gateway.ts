import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { Driver } from '../engine/driver.js';
import type { KubeObject } from '../kube/types.js';
import { holdsSecretData, learnFrom } from './learn.js';
import { claimFirst, type FromListener, type Opening, type ToListener } from './messages.js';
import { parsePath } from './request.js';
import { WriteHandler, type WriteListener } from './writes.js';

/** A thread needs the compiled file, even where Playwright runs this one from its source. */
const LISTENER = join(createRequire(import.meta.url).resolve('ocp-recovery'), '../../core/gateway/listener.js');
/** The credentials are cached for a minute, so this costs nothing. */
const CREDENTIALS_EVERY = 5000;

export interface GatewayOptions extends WriteListener {
  /** For clients that may be blocking this thread: how many milliseconds a write waits for it. */
  blockedTimeout?: number;
  /** A client is getting the answer to a read, or the next event of a watch. An error has no objects. */
  onRead?: (url: string, objects: KubeObject[]) => void;
  /** A Secret's data is passing, in either direction. */
  onSecretData?: () => void;
}

export interface Gateway {
  /** The variables that point `oc`, `kubectl` and `helm` at it. */
  env: { KUBECONFIG: string; KUBECACHEDIR: string };
  /** A private folder, which goes with it. */
  folder: string;
  /** Calls the listeners now for all that clients have read so far. */
  catchUp(): void;
  /** Resolves when the writes that were under way have ended. */
  close(): Promise<void>;
}

/** The listening thread takes a good part of a second to start, so one serves the whole process. */
let listener: Worker | undefined;

function kubeconfigFor(port: number, certificate: string, token: string, namespace: string | undefined): string {
  const name = 'ocp-recovery';
  const cluster = { server: `https://127.0.0.1:${port}`, 'certificate-authority-data': btoa(certificate) };
  return JSON.stringify({
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    clusters: [{ name, cluster }],
    users: [{ name, user: { token } }],
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
  });
}

/** Opens an API proxy on loopback. Reads pass through it, and each write is one of the driver's. */
export async function openGateway(driver: Driver, options: GatewayOptions = {}): Promise<Gateway> {
  const { connection } = driver.relay.client;
  const { server, proxy, namespace } = connection;
  const token = randomBytes(24).toString('hex');
  driver.hidden.scrubber.learn(Buffer.from(token), true);
  const credentials = await connection.credentials(false);
  const opening: Opening = { token, server, proxy, credentials, blockedTimeout: options.blockedTimeout };

  // A preload, such as Playwright's loader, has no business there.
  listener ??= new Worker(LISTENER, { execArgv: [], env: {} });
  listener.unref();
  const { port1: channel, port2: port } = new MessageChannel();
  listener.postMessage({ port, opening }, [port]);
  const [address] = (await once(channel, 'message')) as [{ port: number; certificate: string }];

  const writes = new WriteHandler(driver, options);
  const underWay = new Set<Promise<unknown>>();
  const tell = (message: ToListener) => channel.postMessage(message);
  channel.on('message', (message: FromListener) => {
    if ('seen' in message) {
      const objects = learnFrom(message.seen, driver.hidden);
      if (objects.some(holdsSecretData)) options.onSecretData?.();
      options.onRead?.(message.url, objects);
    }
    if (!('request' in message) || !claimFirst(message.claim)) return;
    // Even the answer to a deletion may be the whole Secret.
    if (parsePath(message.request.url)?.plural === 'secrets') options.onSecretData?.();
    const answered = writes.decide(message.request).then((decision) => tell({ id: message.id, decision }));
    underWay.add(answered);
    void answered.then(() => underWay.delete(answered));
  });
  const renew = () =>
    connection.credentials(false).then(
      (fresh) => tell({ credentials: fresh }),
      () => undefined,
    );
  const renewal = setInterval(() => void renew(), CREDENTIALS_EVERY);

  const folder = mkdtempSync(join(tmpdir(), 'ocp-recovery-gateway-'));
  const kubeconfig = join(folder, 'kubeconfig');
  writeFileSync(kubeconfig, kubeconfigFor(address.port, address.certificate, token, namespace), { mode: 0o600 });
  const catchUp = () => {
    for (let next = receiveMessageOnPort(channel); next; next = receiveMessageOnPort(channel))
      channel.emit('message', next.message);
  };
  driver.hidden.beforeScrub = catchUp;

  async function close(): Promise<void> {
    clearInterval(renewal);
    catchUp();
    driver.hidden.beforeScrub = undefined;
    rmSync(folder, { recursive: true, force: true });
    channel.removeAllListeners('message');
    await Promise.all(underWay);
    channel.close();
    writes.close();
  }
  // A client keeps a cache for each port, which would pile up in the user's home.
  return { env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, 'cache') }, folder, catchUp, close };
}
