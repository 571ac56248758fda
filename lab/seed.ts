import { configMaps, deployments, leases, namespaces, pods, resource, secrets } from '../core/kube/resources.js';
import type { LeftOutCondition } from '../core/openshift/left-out-conditions.js';
import type { LabApi } from './api/lab-api.js';
import { MANAGED_CONFIG, USER_CONFIG } from './api/names.js';
import {
  apiServers,
  clusterOperators,
  clusterVersions,
  configMap,
  manifestOf,
  migrations,
  nodes,
  services,
  type Manifest,
} from './api/resources.js';
import { condition, withConditions } from './api/values.js';
import { KUBERNETES_VERSION } from './binaries/programs.js';
import { CLUSTER_NAME, type LabCredentials } from './control-plane/credentials.js';
import { definesKindOf } from './custom-resources.js';
import { LOOPBACK } from './host/ports.js';
import { KUBELET_PORT } from './node/log-server.js';
import { KUBE_APISERVER } from './operators/kube-apiserver/component.js';
import { OPENSHIFT_APISERVER } from './operators/openshift-apiserver/component.js';
import { SERVICE_CA, withServiceBundle } from './operators/service-ca/stand-in.js';
import { STAND_INS } from './operators/stand-ins.js';
import { CLUSTER_VERSION } from './payload/checkout.js';
import { configuration, CONFIGURATION_KINDS } from './payload/configuration.js';
import { definedKind, groupKindOf, isDefinition, minimalDefinition } from './payload/definitions.js';
import { Installation, type PayloadEntry } from './payload/installation.js';
import { inRelease } from './payload/manifest-files.js';
import { openShiftDefinitions } from './payload/openshift-kinds.js';
import {
  definitionsForRealOperators,
  ingressControllers,
  inputsForRealOperators,
  outputsOfIngress,
} from './payload/real-operator-inputs.js';
import {
  vendoredCapabilities,
  vendoredClients,
  vendoredDefinitions,
  vendoredFeatureGates,
} from './payload/vendored.js';
import { realCheckout, type LabSettings } from './settings.js';

export interface Seed {
  settings: LabSettings;
  credentials: LabCredentials;
  auditLog: string;
  faultProxySocket: string;
}

const WATCHED = [
  configMaps,
  secrets,
  pods,
  deployments,
  leases,
  namespaces,
  services,
  apiServers,
  clusterOperators,
  migrations,
];

/** The kube-apiserver operator watches this kind. With a checkout, its own manifests bring it. */
const SECURITY_CONSTRAINTS = resource(
  'security.openshift.io/v1',
  'SecurityContextConstraints',
  'securitycontextconstraints',
);

export function nodeManifest(name: string): Manifest {
  // As in a compact cluster, the control plane's nodes are its workers too.
  const roles = ['master', 'control-plane', 'worker'].map((role) => [`node-role.kubernetes.io/${role}`, ''] as const);
  const labels = {
    ...Object.fromEntries(roles),
    'kubernetes.io/hostname': name,
    'kubernetes.io/os': 'linux',
    'kubernetes.io/arch': process.arch === 'x64' ? 'amd64' : process.arch,
  };
  return manifestOf(nodes, {
    metadata: { name, labels },
    status: {
      addresses: [{ type: 'InternalIP', address: LOOPBACK }],
      daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
      nodeInfo: { kubeletVersion: `v${KUBERNETES_VERSION}` },
      conditions: withConditions(undefined, [condition('Ready', true, 'KubeletReady')]),
    },
  });
}

/** What reports quote. It never names the fault: the suite has to find that out. */
function description({ settings: { builds, checkouts }, auditLog, faultProxySocket }: Seed): Manifest {
  const real = builds.map(({ operator }) => operator);
  const played = STAND_INS.map(({ deployed }) => deployed.name).filter((name) => !real.includes(name));
  const others = ['nodes', SERVICE_CA, 'storage-version-migrator'].filter((name) => !real.includes(name));
  return manifestOf(configMaps, {
    metadata: {
      namespace: 'kube-public',
      name: CLUSTER_NAME,
      annotations: { 'ocp-recovery/audit-log': auditLog, 'ocp-recovery/fault-proxy': faultProxySocket },
    },
    data: {
      standIns: [...played.map((name) => `${name} operator`), ...others].join(','),
      realOperators: real.join(','),
      faultProxies: checkouts.map(({ name }) => name).join(','),
      state: 'starting',
      builds: builds.map((build) => build.description).join('\n'),
    },
  });
}

/** The release's manifests, by the name of their file. */
export function payloadFiles({ standIns, checkouts }: LabSettings): Map<string, Manifest[]> {
  return new Map([
    ...standIns.map(
      ({ deployed, manifests }) => [`0000_50_${deployed.name}_stand-in.json`, manifests.map(inRelease)] as const,
    ),
    ...checkouts.flatMap(({ files }) => [...files]),
  ]);
}

/** A manifest's status is what the cluster-version operator waits for, and not what it writes. */
function asCreated(manifest: Manifest): Manifest {
  return { ...(manifest.kind === clusterOperators.kind && { spec: {} }), ...manifest, status: undefined };
}

/** In order of precedence. A stand-in keeps its minimal definition, since it takes shortcuts that the real one forbids. */
function definitionsFor({ standIns, checkouts, hostBinaries, builds }: LabSettings, manifests: Manifest[]): Manifest[] {
  const vendored = checkouts.map((checkout) => ({
    kinds: checkout.manifests.map(groupKindOf),
    all: vendoredDefinitions(checkout.folder),
  }));
  return [
    ...standIns.flatMap(({ component }) => (component ? [minimalDefinition(component.config)] : [])),
    ...manifests.filter(isDefinition),
    ...vendored.flatMap(({ kinds, all }) => all.filter((definition) => kinds.includes(definedKind(definition)))),
    ...vendored.flatMap(({ all }) => all),
    ...CONFIGURATION_KINDS.map((kind) => minimalDefinition(kind)),
    ...(builds.length > 0 ? definitionsForRealOperators() : []),
    ...(hostBinaries.has(KUBE_APISERVER.name) ? [minimalDefinition(SECURITY_CONSTRAINTS)] : []),
    ...openShiftDefinitions(
      manifests,
      checkouts.some(({ name }) => name === OPENSHIFT_APISERVER.name),
      checkouts.flatMap(({ folder }) => vendoredClients(folder)),
    ),
  ];
}

async function installersObjects(seed: Seed): Promise<Manifest[]> {
  const { settings, credentials } = seed;
  const gates = settings.checkouts.flatMap(({ folder }) => [...vendoredFeatureGates(folder)]);
  // The first checkout's definition of ClusterVersion is the one that counts, and it takes only the names that it knows.
  const capabilities =
    settings.checkouts.map(({ folder }) => vendoredCapabilities(folder)).find(({ length }) => length > 0) ?? [];
  const played = settings.standIns.filter(({ deployed }) => !settings.hostBinaries.has(deployed.name));
  const outputs =
    settings.checkouts.length > 0 ? played.flatMap((standIn) => standIn.outputs?.(credentials) ?? []) : [];
  const hasIngress = settings.checkouts.some((checkout) =>
    definesKindOf(checkout, manifestOf(ingressControllers, { metadata: { name: '' } })),
  );
  const inputs = await Promise.all([
    settings.builds.length > 0 && !hasIngress ? outputsOfIngress() : [],
    ...STAND_INS.flatMap((standIn) => standIn.inputs?.(credentials) ?? []),
    settings.builds.length > 0 ? inputsForRealOperators(credentials, settings.nodes, gates) : [],
  ]);
  return [
    ...[USER_CONFIG, MANAGED_CONFIG].map((name) => manifestOf(namespaces, { metadata: { name } })),
    ...settings.nodes.map((name) => nodeManifest(name)),
    description(seed),
    ...configuration(settings.nodes, realCheckout(settings, CLUSTER_VERSION) !== undefined, capabilities),
    ...settings.standIns.flatMap(({ operandObjects = [] }) => operandObjects),
    ...inputs.flat(),
    ...outputs,
    ...(settings.fault?.inputs?.() ?? []),
  ];
}

async function fillCache(cluster: LabApi, { standIns }: LabSettings, payload: PayloadEntry[]): Promise<void> {
  const configs = standIns.flatMap(({ component }) => component?.config ?? []);
  const kinds = [...WATCHED, clusterVersions, ...configs, ...payload.map((entry) => entry.resource)];
  await Promise.all(kinds.map((kind) => cluster.watch(kind)));
}

/** `operators` are those that have no ClusterOperator to be found by. A copy has them already. */
export async function markSettled(
  { client, signal }: LabApi,
  leftOut: Map<string, LeftOutCondition>,
  operators?: object[],
): Promise<void> {
  const data = {
    state: 'settled',
    settledAt: new Date().toISOString(),
    operators: JSON.stringify(operators),
    leftOutConditions: leftOut.size > 0 ? JSON.stringify([...leftOut.values()]) : undefined,
  };
  await client.patch(configMap('kube-public', CLUSTER_NAME), { data }, { signal });
}

/** A copy has all that `seedCluster` made, but it has another audit log and socket. */
export async function reseedCopy(cluster: LabApi, seed: Seed, payload: PayloadEntry[]): Promise<void> {
  const { metadata } = description(seed);
  const ref = { resource: configMaps, namespace: metadata.namespace, name: metadata.name };
  await cluster.client.patch(ref, { metadata }, { signal: cluster.signal });
  await fillCache(cluster, seed.settings, payload);
}

export interface Seeded {
  payload: PayloadEntry[];
  installation: Installation;
  /**
   * Starts the real cluster-version operator. Started with the others, it would find them unavailable, and wait up to
   * minutes before it looks again.
   */
  startClusterVersion: () => Promise<void>;
}

/** Does the installer's part, and fills the cache. `payloadWriter` creates the payload. No pod runs until the nodes start. */
export async function seedCluster(cluster: LabApi, payloadWriter: LabApi, seed: Seed): Promise<Seeded> {
  const { settings } = seed;
  const manifests = [...payloadFiles(settings).values()].flat().map(asCreated);
  const given = [...manifests, ...settings.inputs];
  const installation = new Installation(cluster);
  const injected = (definition: Manifest) => withServiceBundle(definition, seed.credentials.authorities.service);
  const [objects] = await Promise.all([
    installersObjects(seed),
    installation.define(definitionsFor(settings, given).map(injected), given),
  ]);
  const payload = await installation.entriesOf(manifests);
  const lateNamespace = realCheckout(settings, CLUSTER_VERSION)?.deployment.metadata.namespace;
  const late = payload.filter(
    ({ manifest }) => manifest.kind === 'Deployment' && manifest.metadata.namespace === lateNamespace,
  );
  // Until its pod runs, a webhook would refuse the objects that it guards.
  const webhooks = payload.filter(({ resource }) => resource.kind.endsWith('WebhookConfiguration'));
  const bundles = settings.checkouts.filter(({ examples }) => examples);
  const inputs = settings.inputs.filter((input) => !bundles.some((bundle) => definesKindOf(bundle, input)));
  await Promise.all([
    installation.create(
      payload.filter((entry) => !late.includes(entry) && !webhooks.includes(entry)),
      payloadWriter,
    ),
    installation.create(await installation.entriesOf(objects)),
  ]);
  await installation.create(await installation.entriesOf(inputs));
  await installation.create(webhooks, payloadWriter);
  await fillCache(cluster, settings, payload);
  return { payload, installation, startClusterVersion: () => installation.create(late, payloadWriter) };
}
