import { ignoring } from '../helpers/kube/errors.js';
import { configMaps, deployments, leases, namespaces, pods, secrets } from '../helpers/kube/resources.js';
import { KUBERNETES_VERSION } from './binaries/programs.js';
import { issue } from './control-plane/certificates.js';
import { LEADER_LEASE } from './control-plane/controller-manager.js';
import { CLUSTER_NAME, type LabCredentials } from './control-plane/credentials.js';
import { LOOPBACK } from './host/ports.js';
import type { LabSettings } from './settings.js';
import type { LabApi } from './api/lab-api.js';
import {
  COMPONENTS,
  CONTROLLER_MANAGER,
  DEPLOYED,
  KUBE_APISERVER,
  MANAGED_CONFIG,
  NAMESPACES,
  OPENSHIFT_APISERVER,
} from './api/names.js';
import { configuration } from './payload/configuration.js';
import type { CsrSigner } from './operators/kube-controller-manager/csr-signer.js';
import { define } from './payload/definitions.js';
import { metricsService, operatorConfigMaps, operatorDeployment } from './payload/stand-in-manifests.js';
import { seedRealOperatorInputs } from './payload/real-operator-inputs.js';
import { apiServers, clusterOperators, migrations, nodes, serviceAccounts, services } from './api/resources.js';
import type { Manifest } from './api/resources.js';
import { condition, encode, microTimestamp, tlsContent, withConditions } from './api/values.js';

export interface Seed {
  settings: LabSettings;
  credentials: LabCredentials;
  csrSigner: CsrSigner;
  logPort: number;
  auditLog: string;
}

const WATCHED = [configMaps, secrets, pods, deployments, leases, apiServers, clusterOperators, migrations];

const OTHER_STAND_INS = [
  'nodes',
  'cluster-version operator',
  'network operator',
  'service-ca',
  'storage-version-migrator',
];

function node(name: string, logPort: number): Manifest {
  const roles = { 'node-role.kubernetes.io/master': '', 'node-role.kubernetes.io/control-plane': '' };
  return {
    metadata: { name, labels: { ...roles, 'kubernetes.io/hostname': name } },
    status: {
      addresses: [{ type: 'InternalIP', address: LOOPBACK }],
      daemonEndpoints: { kubeletEndpoint: { Port: logPort } },
      nodeInfo: { kubeletVersion: `v${KUBERNETES_VERSION}` },
      conditions: withConditions(undefined, [condition('Ready', true, 'KubeletReady')]),
    },
  };
}

/** What reports quote. It never names the fault: the suite has to find that out. */
function description({ operators }: LabSettings): Record<string, string> {
  const real = Object.keys(operators);
  const standIns = COMPONENTS.filter(({ name }) => !real.includes(name)).map(({ name }) => `${name} operator`);
  return { standIns: [...standIns, ...OTHER_STAND_INS].join(','), realOperators: real.join(',') };
}

async function seedInputs(cluster: LabApi, { settings, credentials, csrSigner, auditLog }: Seed): Promise<void> {
  const { authority, signingKey } = credentials;
  const config = (namespace: string, name: string, data: Record<string, string>) =>
    cluster.create(configMaps, { metadata: { namespace, name }, data });
  const key = (namespace: string, name: string) =>
    cluster.create(secrets, { metadata: { namespace, name }, data: encode(signingKey) });
  const bundles = ['server-ca', 'client-ca', 'aggregator-client-ca'].map((name) => `kube-apiserver-${name}`);
  const clientCertificate = tlsContent(await issue('system:kube-controller-manager'));
  await Promise.all([
    cluster.create(configMaps, {
      metadata: { namespace: 'kube-public', name: CLUSTER_NAME, annotations: { 'ocp-recovery/audit-log': auditLog } },
      data: description(settings),
    }),
    ...[...bundles, 'service-ca', 'csr-controller-ca'].map((name) =>
      config(MANAGED_CONFIG, name, { 'ca-bundle.crt': authority.cert }),
    ),
    config(MANAGED_CONFIG, 'sa-token-signing-certs', { 'service-account-001.pub': signingKey['service-account.pub'] }),
    cluster.create(secrets, {
      metadata: { namespace: MANAGED_CONFIG, name: 'kube-controller-manager-client-cert-key' },
      ...clientCertificate,
    }),
    // With a different next key, the real operator would swap them after five minutes, in the middle of a scenario.
    key(CONTROLLER_MANAGER.namespace, 'next-service-account-private-key'),
    key(CONTROLLER_MANAGER.operandNamespace, 'service-account-private-key'),
    cluster.create(secrets, csrSigner.root),
    cluster.create(secrets, csrSigner.source),
    cluster.create(configMaps, csrSigner.bundle),
  ]);
}

async function seedFault(cluster: LabApi, { fault }: LabSettings): Promise<void> {
  if (fault === 'empty-signing-key') {
    const metadata = { namespace: KUBE_APISERVER.operandNamespace, name: 'bound-sa-token-signing-certs' };
    await cluster.create(configMaps, { metadata, data: { 'service-account-001.pub': '' } });
  }
  if (fault === 'leader-lease-not-restored') {
    const { namespace, name } = LEADER_LEASE;
    const now = microTimestamp();
    const holderIdentity = `master-0_${crypto.randomUUID()}`;
    const spec = { holderIdentity, leaseDurationSeconds: 600, acquireTime: now, renewTime: now };
    await cluster.create(leases, { metadata: { namespace, name }, spec });
  }
}

async function seedPayload(cluster: LabApi): Promise<void> {
  // A pod is refused until its service account exists, and its ReplicaSet would then back off.
  const account = (namespace: string, name: string) =>
    cluster.create(serviceAccounts, { metadata: { namespace, name } }).catch(ignoring(409));
  await Promise.all([
    ...DEPLOYED.map(async (deployed) => {
      await account(deployed.namespace, deployed.deployment);
      await cluster.create(deployments, operatorDeployment(deployed));
    }),
    ...COMPONENTS.flatMap(operatorConfigMaps).map((object) => cluster.create(configMaps, object)),
    ...COMPONENTS.map((component) => cluster.create(services, metricsService(component))),
    account(OPENSHIFT_APISERVER.operandNamespace, 'openshift-apiserver-sa'),
    ...[CONTROLLER_MANAGER, KUBE_APISERVER].flatMap(({ operandNamespace }) => [
      account(operandNamespace, 'installer-sa'),
      account(operandNamespace, 'localhost-recovery-client'),
    ]),
  ]);
}

async function seedBuiltIns(cluster: LabApi, seed: Seed): Promise<void> {
  const { settings, credentials, logPort } = seed;
  await Promise.all(NAMESPACES.map((name) => cluster.create(namespaces, { metadata: { name } })));
  await Promise.all([
    ...settings.nodes.map((name) => cluster.create(nodes, node(name, logPort))),
    seedPayload(cluster),
    seedInputs(cluster, seed),
    seedFault(cluster, settings),
    Object.keys(settings.operators).length > 0 && seedRealOperatorInputs(cluster, credentials, settings.nodes),
  ]);
}

/** Does the installer's part, and fills the cache. No pod runs until the nodes start. */
export async function seedCluster(cluster: LabApi, seed: Seed): Promise<void> {
  const definitions = configuration(seed.settings.topology, cluster.client.connection.server);
  await Promise.all([...definitions.map((definition) => define(cluster, definition)), seedBuiltIns(cluster, seed)]);
  await Promise.all([...WATCHED, ...COMPONENTS.map(({ config }) => config)].map((one) => cluster.watch(one)));
}
