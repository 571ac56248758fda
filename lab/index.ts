import { Client } from '../helpers/kube/client.js';
import { InputError } from '../helpers/base/errors.js';
import type { Connection } from '../helpers/kube/transport.js';
import { locateBinaries } from './binaries/locate.js';
import type { Binaries } from './binaries/programs.js';
import { LabApi } from './api/lab-api.js';
import { DEPLOYED, programOf, userOf, type Deployed } from './api/names.js';
import { issueCsrSigner } from './operators/kube-controller-manager/csr-signer.js';
import { seedCluster } from './seed.js';
import { untilSettled } from './settle.js';
import { startBareControlPlane } from './control-plane/bare.js';
import { HOUR } from './control-plane/certificates.js';
import { ControllerManager } from './control-plane/controller-manager.js';
import { ADMIN, connectionFor, kubeconfigFor } from './control-plane/credentials.js';
import { Restarts } from './control-plane/restarts.js';
import { Sandbox } from './host/sandbox.js';
import { Kubelet } from './node/kubelet.js';
import { serveLogs } from './node/log-server.js';
import type { LabOptions } from './options.js';
import { settingsFor, type LabSettings } from './settings.js';
import { programs } from './programs.js';
import { runMigrator } from './operators/migrator/stand-in.js';
import { ServiceCa } from './operators/service-ca/stand-in.js';

export interface Lab {
  /** YAML, with the authority and the token of the user `lab-admin` inline. */
  kubeconfig: string;
  /** As the same user. */
  connection: Connection;
  etcdUrl: string;
  /**
   * The API server's audit log, a JSON line for each request. An operator's user is its pod's ServiceAccount. If the
   * option `auditLog` named the file, stand-ins are left out of it.
   */
  auditLog: string;
  /** Kills the API server, and resolves once it is ready again. */
  restartApiServer(): Promise<void>;
  /** Resolves if etcd, the API server or the controller manager dies unasked. */
  crashed: Promise<Error>;
  /** Ends every process and removes every file. It may be called more than once. */
  stop(): Promise<void>;
}

interface Assembly {
  settings: LabSettings;
  binaries: Binaries;
  sandbox: Sandbox;
  progress: (line: string) => void;
  died: (error: Error) => void;
  operatorExited: (description: string) => void;
}

/** Long enough for a stand-in's request to ride through a restart of the API server. */
const PATIENCE = { timeout: 15_000, retryFor: 60_000 };

async function assemble(assembly: Assembly): Promise<Omit<Lab, 'crashed' | 'stop'>> {
  const { settings, binaries, sandbox, progress, died } = assembly;
  const { signal } = sandbox;
  progress('Starting etcd and kube-apiserver');
  const [plane, csrSigner] = await Promise.all([
    startBareControlPlane(sandbox, binaries, {
      auditLog: settings.auditLog,
      operatorUsers: DEPLOYED.map(userOf),
      died,
    }),
    // Backdated, because the operator leaves csr-signer alone for its first five minutes.
    issueCsrSigner(HOUR),
  ]);
  const { apiServer, credentials, etcdUrl } = plane;
  const clientFor = (user: string, program: string) => {
    const opened = new Client(apiServer.patientConnection(user, program), PATIENCE);
    signal.addEventListener('abort', () => opened.close());
    return opened;
  };
  const client = clientFor('lab-stand-ins', 'lab');

  progress('Starting kube-controller-manager, the nodes and the operators');
  const binary = binaries['kube-controller-manager'];
  const electsLeader = settings.fault !== 'leader-lease-not-restored';
  const controllerManager = new ControllerManager(sandbox, { binary, plane, client, electsLeader, died });
  controllerManager.start();
  const restarts = new Restarts(apiServer, controllerManager, died);
  const cluster = new LabApi(client, signal);
  const clusterAs = (program: string) => cluster.through(clientFor('lab-stand-ins', program));
  const clusterFor = (operator: Deployed) => cluster.through(clientFor(userOf(operator), programOf(operator)));
  const kubelet = new Kubelet(clusterAs('kubelet'), settings.nodes);
  const logPort = await serveLogs(credentials, (...names) => kubelet.container(...names), signal);
  await seedCluster(cluster, { settings, credentials, csrSigner, logPort, auditLog: apiServer.auditLog });

  const serviceCa = new ServiceCa(clusterAs('service-ca-operator'), credentials.authority);
  // A serving certificate that came after the first revision would cause a second.
  await serviceCa.sync();
  const kubeconfigOf = (user: string) => kubeconfigFor(apiServer.url, credentials, user);
  const real = { sandbox, kubeconfigOf, exited: assembly.operatorExited };
  const programFor = programs(settings, { cluster, kubelet, restarts }, real, clusterFor);
  Promise.all([kubelet.run(programFor), serviceCa.run(), runMigrator(clusterAs('migrator'))]).catch(died);
  await untilSettled(cluster, settings, progress);

  return {
    kubeconfig: kubeconfigFor(apiServer.url, credentials, ADMIN),
    connection: connectionFor(apiServer.url, credentials, ADMIN),
    etcdUrl,
    auditLog: apiServer.auditLog,
    restartApiServer: () => restarts.restart(),
  };
}

function deferred<T>(): [Promise<T>, (value: T) => void] {
  let settle: (value: T) => void = () => undefined;
  return [new Promise<T>((resolve) => (settle = resolve)), settle];
}

/** Starts a lab in this process. Resolves once it has settled or, with `empty-signing-key`, once it crash-loops. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const { signal, progress = () => undefined } = options;
  const settings = settingsFor(options);
  const binaries = await locateBinaries({ progress, signal });
  signal?.throwIfAborted();

  const sandbox = new Sandbox();
  const [crashed, crash] = deferred<Error>();
  const [givenUp, giveUp] = deferred<unknown>();
  const died = (error: Error) => {
    if (!sandbox.signal.aborted) crash(error);
  };
  const operatorExited = (description: string) => giveUp(new InputError(`The operator ${description}`));
  const abort = () => giveUp(signal?.reason);
  signal?.addEventListener('abort', abort);
  try {
    const failure = Promise.race([crashed, givenUp]).then((error) => Promise.reject(error));
    const lab = await Promise.race([
      assemble({ settings, binaries, sandbox, progress, died, operatorExited }),
      failure,
    ]);
    return { ...lab, crashed, stop: () => sandbox.close() };
  } catch (error) {
    await sandbox.close();
    throw error;
  } finally {
    signal?.removeEventListener('abort', abort);
  }
}
