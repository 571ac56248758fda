import { join } from 'node:path';
import { Client } from '../core/kube/client.js';
import type { LeftOutCondition } from '../core/openshift/left-out-conditions.js';
import { LabApi, TIMINGS } from './api/lab-api.js';
import type { Binaries } from './binaries/programs.js';
import { startBareControlPlane, type BareControlPlane } from './control-plane/bare.js';
import { ControllerManager } from './control-plane/controller-manager.js';
import { kubeconfigFor, type LabCredentials } from './control-plane/credentials.js';
import { Restarts } from './control-plane/restarts.js';
import { createCustomResources, definesKindOf, describeOperator, dropStuckExamples } from './custom-resources.js';
import { FAULT_PROXY_SOCKET, openFaultProxies } from './fault-proxy/open.js';
import type { Sandbox } from './host/sandbox.js';
import { releaseLeaderLocks } from './leader-locks.js';
import { programOf, userOf, type Deployed } from './library-go/component.js';
import { ContainerHost } from './node/isolation/container-host.js';
import { Kubelet } from './node/kubelet.js';
import { createLogServer } from './node/log-server.js';
import { followManifestFolders, STATIC_POD_FOLDER } from './node/manifest-folders.js';
import type { Runtime } from './node/pod-worker.js';
import { serveServiceNetwork } from './node/service-network.js';
import { KUBE_APISERVER } from './operators/kube-apiserver/component.js';
import { runCloudCredential } from './operators/cloud-credential/stand-in.js';
import { loadRevision } from './operators/kube-apiserver/operand.js';
import { runMigrator } from './operators/migrator/stand-in.js';
import { runRouter } from './operators/router/stand-in.js';
import { publishBundles, runBundlePublisher } from './operators/service-ca/bundle-publisher.js';
import { SERVICE_CA, ServiceCa } from './operators/service-ca/stand-in.js';
import { CLUSTER_VERSION, type Checkout } from './payload/checkout.js';
import type { PayloadEntry } from './payload/installation.js';
import { writeRelease } from './payload/release.js';
import { programs } from './programs.js';
import { markSettled, payloadFiles, reseedCopy, seedCluster } from './seed.js';
import { realCheckout, type LabSettings } from './settings.js';
import { Settling } from './settle.js';
import type { LabState, Snapshot } from './snapshot.js';

export interface Assembly {
  settings: LabSettings;
  binaries: Binaries;
  sandbox: Sandbox;
  /** What this lab is a copy of. Its files are in the sandbox already. */
  origin: Snapshot | undefined;
  progress: (line: string) => void;
  /** Called before any pod runs. */
  reachable: (plane: BareControlPlane) => void;
  died: (error: Error) => void;
  operatorExited: (description: string) => void;
}

export interface Assembled {
  plane: BareControlPlane;
  restarts: Restarts;
  state(): LabState;
}

/** Long enough for a stand-in's request to ride through a restart of the API server, on a machine that is overloaded. */
const RETRY_POLICY = { timeout: 60_000, retryFor: 180_000 };

/** Gives the nodes an image for each checkout. The real cluster-version operator's is the release itself. */
function containerHost(cluster: LabApi, { sandbox, settings, origin }: Assembly): ContainerHost {
  const apiPort = Number(new URL(cluster.client.connection.server).port);
  const host = new ContainerHost(cluster, sandbox, apiPort, origin?.folder);
  for (const { name, image, binary } of settings.checkouts) {
    const files = name === CLUSTER_VERSION ? writeRelease(join(sandbox.folder, 'release'), payloadFiles(settings)) : {};
    host.addImage(image, binary, files);
  }
  return host;
}

/** Starts the controllers that run in no pod. Resolves once they have done what the first pods need. */
async function startPodlessStandIns(
  { settings, died }: Assembly,
  { authorities }: LabCredentials,
  clusterAs: (program: string) => LabApi,
): Promise<void> {
  const publisher = clusterAs('kube-controller-manager');
  const isWanted = (namespace: string) => settings.checkouts.length > 0 || namespace.startsWith('openshift-');
  await publishBundles(publisher, isWanted);
  const serviceCa = realCheckout(settings, SERVICE_CA)
    ? undefined
    : new ServiceCa(clusterAs('service-ca-operator'), authorities.service);
  // A serving certificate that came after the first revision would cause a second.
  await serviceCa?.start();
  Promise.all([
    runBundlePublisher(publisher, isWanted),
    serviceCa?.run(),
    runRouter(clusterAs('openshift-router')),
    runMigrator(clusterAs('migrator')),
    runCloudCredential(clusterAs('cloud-credential-operator')),
  ]).catch(died);
}

/** Starts each part of a lab, and resolves once it has settled. */
export async function assemble(assembly: Assembly): Promise<Assembled> {
  const { settings, binaries, sandbox, origin, progress, died } = assembly;
  const { signal } = sandbox;
  const hostsPayload = settings.checkouts.length > 0;
  progress('Starting etcd and kube-apiserver');
  const operatorUsers = settings.standIns.map(({ deployed }) => userOf(deployed));
  const plane = await startBareControlPlane(sandbox, binaries, {
    auditLog: settings.auditLog,
    operatorUsers,
    hostsPayload,
    origin,
    died,
  });
  const { apiServer, credentials } = plane;
  const clientFor = (user: string, program: string, retryPolicy = RETRY_POLICY) => {
    const client = new Client(apiServer.waitingConnection(user, program), retryPolicy);
    signal.addEventListener('abort', () => client.close());
    return client;
  };
  const timings = settings.builds.length > 0 ? TIMINGS.real : TIMINGS.quick;
  const cluster = new LabApi(clientFor('lab-stand-ins', 'lab'), signal, timings);
  const clusterAs = (program: string) => cluster.through(clientFor('lab-stand-ins', program));
  const clusterFor = (operator: Deployed) => cluster.through(clientFor(userOf(operator), programOf(operator)));

  progress('Starting kube-controller-manager, the nodes and the operators');
  const controllerManager = new ControllerManager(sandbox, {
    binary: binaries['kube-controller-manager'],
    plane,
    client: cluster.client,
    electsLeader: !settings.fault?.withoutLeaderElection,
    hostsPayload,
    isCopy: origin !== undefined,
    died,
  });
  await controllerManager.start();
  const restarts = new Restarts(apiServer, controllerManager, died);
  const host = containerHost(cluster, assembly);
  const kubelet = new Kubelet(clusterAs('kubelet'), settings.nodes, origin?.kubelet);
  const logServer = createLogServer(credentials, (...names) => kubelet.container(...names));
  await serveServiceNetwork(cluster, sandbox, logServer, host);

  const faultProxies = await openFaultProxies({
    cluster,
    sandbox,
    host,
    kubelet,
    proxy: {
      server: apiServer.url,
      ca: credentials.authority.cert,
      serving: { cert: credentials.serving.cert, key: credentials.serving.key },
    },
    scraper: { token: credentials.tokens['lab-stand-ins'] ?? '', certificate: credentials.metricsClient },
    checkouts: settings.checkouts,
    footprints: origin?.footprints,
  });

  const leftOutConditions = origin?.leftOutConditions ?? new Map<string, LeftOutCondition>();
  const startNodes = async (payload: PayloadEntry[]) => {
    assembly.reachable(plane);
    await startPodlessStandIns(assembly, credentials, clusterAs);
    const kubeconfigOf = (user: string) => kubeconfigFor(apiServer.url, credentials, user);
    const hostBinaries = { sandbox, kubeconfigOf, exited: assembly.operatorExited };
    const runtime: Runtime = {
      programFor: programs({ settings, cluster, clusterFor, restarts, kubelet, host, payload, hostBinaries }),
      beforeStaticPod: (mirror) => loadRevision(cluster, restarts, mirror),
      release: (pod) => host.release(pod),
    };
    const folders = new Map(settings.nodes.map((node) => [node, host.pathOnNode(node, STATIC_POD_FOLDER)]));
    Promise.all([kubelet.run(runtime), hostsPayload && followManifestFolders(cluster, kubelet, folders)]).catch(died);
    return new Settling(cluster, kubelet, settings, payload, apiServer.auditLog, progress, leftOutConditions);
  };
  const seed = {
    settings,
    credentials,
    auditLog: apiServer.auditLog,
    faultProxySocket: join(sandbox.folder, FAULT_PROXY_SOCKET),
  };
  const install = async () => {
    const { payload, installation, startClusterVersion } = await seedCluster(
      cluster,
      clusterAs('cluster-version-operator'),
      seed,
    );
    const settling = await startNodes(payload);
    const clusterVersion = realCheckout(settings, CLUSTER_VERSION);
    const operators = settings.checkouts.filter((checkout) => checkout !== clusterVersion);
    await settling.untilInstalled(operators);
    const impatient = cluster.through(clientFor('lab-stand-ins', 'lab', { ...RETRY_POLICY, retryFor: 0 }));
    const resources = new Map<Checkout, PayloadEntry[]>();
    for (const bundle of operators.filter(({ examples }) => examples)) {
      const given = settings.inputs.filter((input) => definesKindOf(bundle, input));
      const created = await createCustomResources(installation, impatient, given, bundle.examples ?? [], progress);
      await settling.untilInstalled(operators);
      const kept = given.length > 0 ? created : await dropStuckExamples(cluster, created, progress);
      if (kept.length < created.length) await settling.untilInstalled(operators);
      resources.set(bundle, kept);
    }
    if (clusterVersion) {
      await startClusterVersion();
      await settling.untilInstalled(settings.checkouts);
    }
    kubelet.installing = false;
    for (const { writes } of faultProxies.values()) writes.isInstalling = false;
    const unlisted = operators.filter(({ manifests }) => !manifests.some(({ kind }) => kind === 'ClusterOperator'));
    const describe = (checkout: Checkout) => {
      const shipped = payload.filter(({ manifest }) => definesKindOf(checkout, manifest));
      return describeOperator(checkout, resources.get(checkout) ?? shipped, settling.namespacesCreatedBy(checkout));
    };
    await markSettled(cluster, leftOutConditions, unlisted.map(describe));
    return { payload, settling };
  };
  const resume = async ({ payload, watches, takenAt }: Snapshot) => {
    await reseedCopy(cluster, seed, payload);
    const released = await releaseLeaderLocks(cluster, takenAt);
    const settling = await startNodes(payload);
    await settling.untilResumed(released, watches);
    if (leftOutConditions.size > 0) await markSettled(cluster, leftOutConditions);
    return { payload, settling };
  };
  const { payload, settling } = await (origin ? resume(origin) : install());
  // Most disturbances of the real kube-apiserver operator cut a revision, and its informers would back off further with each outage.
  restarts.isSingleNode =
    settings.nodes.length === 1 && !settings.builds.some(({ operator }) => operator === KUBE_APISERVER.name);
  const state = () => ({
    credentials,
    keys: apiServer.keys,
    payload,
    kubelet: kubelet.state,
    watches: settling.openWatches(),
    leftOutConditions,
    takenAt: Date.now(),
    footprints: new Map([...faultProxies].map(([name, { writes }]) => [name, new Map(writes.footprints)])),
  });
  return { plane, restarts, state };
}
