import { join } from 'node:path';
import { InputError } from '../helpers/base/errors.js';
import { Client } from '../helpers/kube/client.js';
import type { Connection } from '../helpers/kube/transport.js';
import { LabApi, TEMPOS } from './api/lab-api.js';
import { locateBinaries } from './binaries/locate.js';
import type { Binaries } from './binaries/programs.js';
import { startBareControlPlane } from './control-plane/bare.js';
import { ControllerManager } from './control-plane/controller-manager.js';
import { ADMIN, connectionFor, kubeconfigFor, type LabCredentials } from './control-plane/credentials.js';
import { ETCD_SOCKET } from './control-plane/etcd.js';
import { Restarts } from './control-plane/restarts.js';
import { Sandbox } from './host/sandbox.js';
import { programOf, userOf, type Deployed } from './library-go/component.js';
import { ContainerHost } from './node/isolation/container-host.js';
import { Kubelet } from './node/kubelet.js';
import { createLogServer } from './node/log-server.js';
import { followManifestFolders, STATIC_POD_FOLDER } from './node/manifest-folders.js';
import type { Runtime } from './node/pod-worker.js';
import { serveServiceNetwork } from './node/service-network.js';
import { takeUpRevision } from './operators/kube-apiserver/operand.js';
import { runMigrator } from './operators/migrator/stand-in.js';
import { publishBundles, runBundlePublisher } from './operators/service-ca/bundle-publisher.js';
import { SERVICE_CA, ServiceCa } from './operators/service-ca/stand-in.js';
import type { LabOptions } from './options.js';
import { CLUSTER_VERSION } from './payload/checkout.js';
import { writeRelease } from './payload/release.js';
import { programs } from './programs.js';
import { payloadFiles, seedCluster } from './seed.js';
import { realCheckout, settingsFor, type LabSettings } from './settings.js';
import { Settling } from './settle.js';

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

/** Long enough for a stand-in's request to ride through a restart of the API server, on a machine that is overloaded. */
const PATIENCE = { timeout: 60_000, retryFor: 180_000 };

/** Gives the nodes an image for each checkout. The real cluster-version operator's is the release itself. */
function containerHost(cluster: LabApi, sandbox: Sandbox, settings: LabSettings): ContainerHost {
  const host = new ContainerHost(cluster, sandbox, Number(new URL(cluster.client.connection.server).port));
  for (const { name, image, binary } of settings.checkouts) {
    const isRelease = name === CLUSTER_VERSION;
    host.addImage(
      image,
      binary,
      isRelease ? writeRelease(join(sandbox.folder, 'release'), payloadFiles(settings)) : {},
    );
  }
  return host;
}

/** Starts the controllers that run in no pod. Resolves once they have done what the first pods need. */
async function startPodlessStandIns(
  { settings, died }: Assembly,
  { authority }: LabCredentials,
  clusterAs: (program: string) => LabApi,
): Promise<void> {
  const publisher = clusterAs('kube-controller-manager');
  const isWanted = (namespace: string) => settings.checkouts.length > 0 || namespace.startsWith('openshift-');
  await publishBundles(publisher, isWanted);
  const serviceCa = realCheckout(settings, SERVICE_CA)
    ? undefined
    : new ServiceCa(clusterAs('service-ca-operator'), authority);
  // A serving certificate that came after the first revision would cause a second.
  await serviceCa?.start();
  Promise.all([runBundlePublisher(publisher, isWanted), serviceCa?.run(), runMigrator(clusterAs('migrator'))]).catch(
    died,
  );
}

async function assemble(assembly: Assembly): Promise<Omit<Lab, 'crashed' | 'stop'>> {
  const { settings, binaries, sandbox, progress, died } = assembly;
  const { signal } = sandbox;
  const hostsPayload = settings.checkouts.length > 0;
  progress('Starting etcd and kube-apiserver');
  const operatorUsers = settings.standIns.map(({ deployed }) => userOf(deployed));
  const plane = await startBareControlPlane(sandbox, binaries, {
    auditLog: settings.auditLog,
    operatorUsers,
    hostsPayload,
    died,
  });
  const { apiServer, credentials } = plane;
  const clientFor = (user: string, program: string) => {
    const client = new Client(apiServer.patientConnection(user, program), PATIENCE);
    signal.addEventListener('abort', () => client.close());
    return client;
  };
  const cluster = new LabApi(
    clientFor('lab-stand-ins', 'lab'),
    signal,
    settings.builds.length > 0 ? TEMPOS.real : TEMPOS.quick,
  );
  const clusterAs = (program: string) => cluster.through(clientFor('lab-stand-ins', program));
  const clusterFor = (operator: Deployed) => cluster.through(clientFor(userOf(operator), programOf(operator)));

  progress('Starting kube-controller-manager, the nodes and the operators');
  const binary = binaries['kube-controller-manager'];
  const electsLeader = !settings.fault?.withoutLeaderElection;
  const controllerManager = new ControllerManager(sandbox, {
    binary,
    plane,
    client: cluster.client,
    electsLeader,
    hostsPayload,
    died,
  });
  controllerManager.start();
  const restarts = new Restarts(apiServer, controllerManager, died);
  const host = containerHost(cluster, sandbox, settings);
  const kubelet = new Kubelet(clusterAs('kubelet'), settings.nodes);
  const logServer = createLogServer(credentials, (...names) => kubelet.container(...names));
  await serveServiceNetwork(cluster, sandbox, logServer);
  const { auditLog } = apiServer;
  const seeded = await seedCluster(cluster, clusterAs('cluster-version-operator'), {
    settings,
    credentials,
    auditLog,
  });
  await startPodlessStandIns(assembly, credentials, clusterAs);

  const { payload } = seeded;
  const kubeconfigOf = (user: string) => kubeconfigFor(apiServer.url, credentials, user);
  const lone = { sandbox, kubeconfigOf, exited: assembly.operatorExited };
  const runtime: Runtime = {
    programFor: programs({ settings, cluster, clusterFor, kubelet, host, payload, lone }),
    beforeStaticPod: (mirror) => takeUpRevision(cluster, restarts, mirror),
    release: (pod) => host.release(pod),
  };
  const folders = new Map(settings.nodes.map((node) => [node, host.pathOnNode(node, STATIC_POD_FOLDER)]));
  Promise.all([kubelet.run(runtime), hostsPayload && followManifestFolders(cluster, kubelet, folders)]).catch(died);

  const settling = new Settling(cluster, kubelet, settings, payload, progress);
  const clusterVersion = realCheckout(settings, CLUSTER_VERSION);
  await settling.until(settings.checkouts.filter((checkout) => checkout !== clusterVersion));
  if (clusterVersion) {
    await seeded.startClusterVersion();
    await settling.until(settings.checkouts);
  }
  kubelet.installing = false;

  return {
    kubeconfig: kubeconfigOf(ADMIN),
    connection: connectionFor(apiServer.url, credentials, ADMIN),
    etcdSocket: sandbox.socketPath(ETCD_SOCKET),
    auditLog,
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
  const settings = await settingsFor(options);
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
