import { configMaps, namespaces, resource, secrets } from '../../helpers/kube/resources.js';
import { SERVICE_NETWORK } from '../control-plane/api-server.js';
import { issue } from '../control-plane/certificates.js';
import type { LabCredentials } from '../control-plane/credentials.js';
import type { LabApi } from '../api/lab-api.js';
import { nodeAddress, RELEASE, USER_CONFIG } from '../api/names.js';
import { define, type CustomResource } from './definitions.js';
import { configResource, type Manifest } from '../api/resources.js';
import { encode, tlsContent } from '../api/values.js';

const endpoints = resource<Manifest>('v1', 'Endpoints', 'endpoints');

/** An operator panics when it asks about a gate that the cluster does not list. */
const FEATURE_GATES = [
  'DynamicResourceAllocation',
  'ExternalOIDC',
  'MinimumKubeletVersion',
  'MutatingAdmissionPolicy',
  'OpenShiftPodSecurityAdmission',
  'ShortCertRotation',
  'VolumeAttributesClass',
];

const NETWORKS = {
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: [SERVICE_NETWORK],
  networkType: 'OVNKubernetes',
};

const featureGates = [{ version: RELEASE, enabled: [], disabled: FEATURE_GATES.map((name) => ({ name })) }];

const DEFINITIONS: CustomResource[] = [
  { resource: configResource('FeatureGate'), objects: { cluster: { status: { featureGates } } } },
  { resource: configResource('Network'), objects: { cluster: { spec: NETWORKS, status: NETWORKS } } },
  { resource: configResource('Proxy', 'proxies'), objects: { cluster: {} } },
  ...['Image', 'Node', 'OAuth', 'Scheduler'].map((kind) => ({
    resource: configResource(kind),
    objects: { cluster: {} },
  })),
  { resource: resource('security.openshift.io/v1', 'SecurityContextConstraints', 'securitycontextconstraints') },
  { resource: resource('monitoring.coreos.com/v1', 'PrometheusRule'), namespaced: true },
  { resource: resource('monitoring.coreos.com/v1', 'ServiceMonitor'), namespaced: true },
];

/** What the installer and other operators would have left for the real operators. The stand-ins need none of it. */
export async function seedRealOperatorInputs(
  cluster: LabApi,
  { authority, signingKey }: LabCredentials,
  nodes: string[],
): Promise<void> {
  const bundle = { 'ca-bundle.crt': authority.cert };
  const addresses = nodes.map(nodeAddress);
  // The operator refuses documentation addresses here. These only end up in a config that nothing loads.
  const etcdMembers = Object.fromEntries(nodes.map((node, index) => [node, `127.0.0.${10 + index}`]));
  const config = (namespace: string, name: string, data: Record<string, string>) =>
    cluster.create(configMaps, { metadata: { namespace, name }, data });
  await cluster.create(namespaces, { metadata: { name: 'openshift-etcd' } });
  await Promise.all([
    ...DEFINITIONS.map((definition) => define(cluster, definition)),
    config(USER_CONFIG, 'etcd-serving-ca', bundle),
    config(USER_CONFIG, 'admin-kubeconfig-client-ca', bundle),
    config('kube-system', 'bootstrap', { status: 'complete' }),
    config('openshift-etcd', 'etcd-endpoints', etcdMembers),
    cluster.create(secrets, {
      metadata: { namespace: USER_CONFIG, name: 'etcd-client' },
      ...tlsContent(await issue('etcd-client')),
    }),
    cluster.create(secrets, {
      metadata: { namespace: USER_CONFIG, name: 'initial-service-account-private-key' },
      data: encode(signingKey),
    }),
    // The controller manager operator takes any other address here for a bootstrap node, and waits for it to go.
    cluster.create(endpoints, {
      metadata: { namespace: 'default', name: 'kubernetes' },
      subsets: [{ addresses: addresses.map((ip) => ({ ip })), ports: [{ name: 'https', port: 6443 }] }],
    }),
  ]);
}
