import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import { InputError } from '../core/base/errors.js';
import type { Connection } from '../core/kube/transport.js';
import { assemble, type Assembled } from './assembly.js';
import { locateBinaries } from './binaries/locate.js';
import type { Binaries } from './binaries/programs.js';
import type { BareControlPlane } from './control-plane/bare.js';
import { ADMIN, connectionFor, kubeconfigFor } from './control-plane/credentials.js';
import { ETCD_SOCKET } from './control-plane/etcd.js';
import { Sandbox } from './host/sandbox.js';
import type { LabOptions } from './options.js';
import { settingsFor, writableAuditLog, type LabSettings } from './settings.js';
import { copyFiles, moveFiles, type Snapshot } from './snapshot.js';

export interface Lab {
  /** YAML, with the authority and the token of the user `lab-admin` inline. */
  kubeconfig: string;
  /** As the same user. */
  connection: Connection;
  /** The Unix socket of etcd, by a path that holds in this process. */
  etcdSocket: string;
  /**
   * The API server's audit log, a JSON line for each request. An operator's user is its pod's ServiceAccount. If the
   * option `auditLog` named the file, stand-ins are left out of it.
   */
  auditLog: string;
  /** Kills the API server, and resolves once it is ready again. */
  restartApiServer(): Promise<void>;
  /** Resolves if etcd, the API server or the controller manager dies unasked. */
  crashed: Promise<Error>;
  /** Stops the lab, which must be settled, and keeps its state to start copies from. The audit log is not kept. */
  snapshot(): Promise<LabImage>;
  /** Ends every process and removes every file. It may be called more than once. */
  stop(): Promise<void>;
}

export type CopyOptions = Pick<LabOptions, 'auditLog' | 'progress' | 'signal'>;

export interface LabImage {
  /** A settled lab with its own port, tokens and audit log. Any number can run side by side. */
  start(options?: CopyOptions): Promise<Lab>;
  /** Removes the image's files. Copies that are running carry on. It may be called more than once. */
  dispose(): Promise<void>;
}

interface Blueprint {
  settings: LabSettings;
  binaries: Binaries;
  origin?: Snapshot;
}

/** Time for etcd to write out what it holds. */
const ETCD_GRACE = 30_000;

function deferred<T>(): [Promise<T>, (value: T | Promise<T>) => void] {
  let settle: (value: T | Promise<T>) => void = () => undefined;
  return [new Promise<T>((resolve) => (settle = resolve)), settle];
}

const adminKubeconfig = ({ apiServer, credentials }: BareControlPlane) =>
  kubeconfigFor(apiServer.url, credentials, ADMIN);

async function snapshot(sandbox: Sandbox, lab: Assembled, { settings, binaries }: Blueprint): Promise<LabImage> {
  sandbox.signal.throwIfAborted();
  const state = lab.state();
  const store = new Sandbox();
  try {
    await sandbox.halt(lab.plane.etcd);
    await lab.plane.etcd.kill(ETCD_GRACE);
    moveFiles(sandbox, store);
  } catch (error) {
    await store.close();
    throw error;
  } finally {
    await sandbox.close();
  }
  const origin = { ...state, folder: store.folder };
  const starting = new Set<Promise<Lab>>();
  // A start computes until its control plane is up, and mostly waits after that. More at once would starve the other copies.
  const inTurn = pLimit(availableParallelism());
  let isDisposed = false;
  return {
    async start(options = {}) {
      if (isDisposed) throw new Error("The lab's image has been disposed of.");
      const auditLog = writableAuditLog(options.auditLog);
      const [copy, settleCopy] = deferred<Lab>();
      const [isReachable, noteReachable] = deferred<string>();
      void inTurn(() => {
        const blueprint = { settings: { ...settings, auditLog }, binaries, origin };
        settleCopy(boot(blueprint, { ...options, reachable: noteReachable }));
        return Promise.race([isReachable, Promise.allSettled([copy])]);
      });
      starting.add(copy);
      return copy.finally(() => starting.delete(copy));
    },
    async dispose() {
      isDisposed = true;
      await Promise.allSettled(starting);
      await store.close();
    },
  };
}

async function boot(blueprint: Blueprint, options: LabOptions): Promise<Lab> {
  const { settings, binaries, origin } = blueprint;
  const { signal, progress = () => undefined } = options;
  signal?.throwIfAborted();
  const sandbox = new Sandbox();
  const [crashed, crash] = deferred<Error>();
  const [givenUp, giveUp] = deferred<unknown>();
  const died = (error: Error) => {
    if (!sandbox.signal.aborted) crash(error);
  };
  const reachable = (plane: BareControlPlane) => {
    const kubeconfig = adminKubeconfig(plane);
    if (options.reachable) options.reachable(kubeconfig);
    else if (!origin && settings.builds.length > 0)
      progress(`To watch the operators start: oc --kubeconfig ${sandbox.write('kubeconfig', kubeconfig)} get pods -A`);
  };
  const operatorExited = (description: string) => giveUp(new InputError(`The operator ${description}`));
  const abort = () => giveUp(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    if (origin) copyFiles(origin, sandbox);
    const failure = Promise.race([crashed, givenUp]).then((error) => Promise.reject(error));
    const assembly = { settings, binaries, sandbox, origin, progress, reachable, died, operatorExited };
    const lab = await Promise.race([assemble(assembly), failure]);
    const { apiServer, credentials } = lab.plane;
    return {
      kubeconfig: adminKubeconfig(lab.plane),
      connection: connectionFor(apiServer.url, credentials, ADMIN),
      etcdSocket: sandbox.socketPath(ETCD_SOCKET),
      auditLog: apiServer.auditLog,
      restartApiServer: () => lab.restarts.restart(),
      crashed,
      snapshot: () => snapshot(sandbox, lab, blueprint),
      stop: () => sandbox.close(),
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}

/** Starts a lab in this process. Resolves once it has settled or, with `empty-signing-key`, once it crash-loops. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const { signal, progress = () => undefined } = options;
  const settings = await settingsFor(options);
  return boot({ settings, binaries: await locateBinaries({ progress, signal }) }, options);
}
