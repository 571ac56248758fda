import { namespaces, resource, type Resource } from '../../core/kube/resources.js';
import { APPS_DOMAIN, BASE_DOMAIN, MANAGED_CONFIG, nodeAddress, RELEASE, USER_CONFIG } from '../api/names.js';
import {
  bundleManifest,
  configMapManifest,
  configResource,
  manifestOf,
  secretManifest,
  type Manifest,
} from '../api/resources.js';
import { encode, tlsContent } from '../api/values.js';
import { SERVICE_NETWORK } from '../control-plane/api-server.js';
import { issue, issueAuthority } from '../control-plane/certificates.js';
import { CLUSTER_NAME, type LabCredentials } from '../control-plane/credentials.js';
import { configObject } from './configuration.js';
import { minimalDefinition } from './definitions.js';

const endpoints = resource<Manifest>('v1', 'Endpoints', 'endpoints');

/** An operator panics when it asks about a gate that the cluster does not list. These are for a build without a checkout. */
const FEATURE_GATES = [
  'DynamicResourceAllocation',
  'ExternalOIDC',
  'MinimumKubeletVersion',
  'MutatingAdmissionPolicy',
  'OpenShiftPodSecurityAdmission',
  'ShortCertRotation',
  'VolumeAttributesClass',
];

/** Every cluster has these, so an operator that writes to one does not bring it. */
const NAMESPACES = [
  'openshift',
  'openshift-cloud-credential-operator',
  'openshift-infra',
  'openshift-ingress',
  'openshift-monitoring',
  'openshift-node',
  'openshift-operators',
];

const NETWORKS = {
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: [SERVICE_NETWORK],
  networkType: 'OVNKubernetes',
};

const [featureGates, networks] = [configResource('FeatureGate'), configResource('Network')];
const [dnses, ingresses] = [configResource('DNS', 'dnses'), configResource('Ingress', 'ingresses')];
export const ingressControllers = resource<Manifest>('operator.openshift.io/v1', 'IngressController');

/** The cluster's other settings, with the fields that they have after an installation on no cloud. */
const SETTINGS: [Resource, object][] = [
  [networks, { spec: { ...NETWORKS, externalIP: { policy: {} } }, status: { ...NETWORKS, clusterNetworkMTU: 1400 } }],
  [dnses, { spec: { baseDomain: BASE_DOMAIN, platform: { type: '' } } }],
  [
    ingresses,
    {
      spec: { domain: APPS_DOMAIN, loadBalancer: { platform: { type: '' } } },
      status: { defaultPlacement: 'Workers' },
    },
  ],
  [configResource('Console'), { status: { consoleURL: `https://console-openshift-console.${APPS_DOMAIN}` } }],
  [
    configResource('Image'),
    { status: { internalRegistryHostname: 'image-registry.openshift-image-registry.svc:5000' } },
  ],
  [configResource('Proxy', 'proxies'), { spec: { trustedCA: { name: '' } } }],
  [configResource('Scheduler'), { spec: { mastersSchedulable: true, policy: { name: '' } } }],
  ...['Build', 'Node', 'OAuth', 'OperatorHub', 'Project'].map((kind): [Resource, object] => [configResource(kind), {}]),
];

/** An operator waits for good if it watches a kind that the cluster lacks. */
export function definitionsForRealOperators(): Manifest[] {
  const mirrors = [
    configResource('ImageDigestMirrorSet'),
    configResource('ImageTagMirrorSet'),
    resource('operator.openshift.io/v1alpha1', 'ImageContentSourcePolicy', 'imagecontentsourcepolicies'),
  ];
  return [
    ...[featureGates, ...SETTINGS.map(([kind]) => kind), ...mirrors].map((each) => minimalDefinition(each)),
    minimalDefinition(ingressControllers, true),
    ...['PrometheusRule', 'ServiceMonitor'].map((kind) =>
      minimalDefinition(resource('monitoring.coreos.com/v1', kind), true),
    ),
  ];
}

function featureGateStatus(known: [string, boolean][]) {
  const gates = [...new Map([...FEATURE_GATES.map((name) => [name, false] as const), ...known])];
  const named = (wanted: boolean) => gates.filter(([, isOn]) => isOn === wanted).map(([name]) => ({ name }));
  return { featureGates: [{ version: RELEASE, enabled: named(true), disabled: named(false) }] };
}

function installConfig(nodes: string[]): string {
  return JSON.stringify({
    apiVersion: 'v1',
    metadata: { name: CLUSTER_NAME },
    baseDomain: BASE_DOMAIN,
    controlPlane: { name: 'master', replicas: nodes.length },
    networking: NETWORKS,
    platform: { none: {} },
  });
}

/** What the ingress operator leaves for others: the default router's resource, its certificate and the CA of that. */
export async function outputsOfIngress(): Promise<Manifest[]> {
  const authority = await issueAuthority('ingress-operator');
  const { cert, key } = await issue(`*.${APPS_DOMAIN}`, { issuer: authority, hosts: [`*.${APPS_DOMAIN}`] });
  return [
    manifestOf(ingressControllers, {
      metadata: { namespace: 'openshift-ingress-operator', name: 'default' },
      spec: {},
      status: {
        domain: APPS_DOMAIN,
        availableReplicas: 1,
        selector: '',
        endpointPublishingStrategy: { type: 'HostNetwork' },
      },
    }),
    bundleManifest(MANAGED_CONFIG, 'default-ingress-cert', authority),
    secretManifest(MANAGED_CONFIG, 'router-certs', { data: encode({ [APPS_DOMAIN]: cert + authority.cert + key }) }),
  ];
}

/** What the installer and other operators would have left for real operators. The stand-ins need none of it. */
export async function inputsForRealOperators(
  { signingKey }: LabCredentials,
  nodes: string[],
  gates: [string, boolean][],
): Promise<Manifest[]> {
  const etcdSigner = await issueAuthority('etcd-signer');
  // Operators refuse documentation addresses here. These only end up in a config that nothing loads.
  const etcdMembers = Object.fromEntries(nodes.map((node, index) => [node, `127.0.0.${10 + index}`]));
  return [
    configObject(featureGates, { status: featureGateStatus(gates) }),
    ...SETTINGS.map(([kind, fields]) => configObject(kind, fields)),
    ...NAMESPACES.map((name) => manifestOf(namespaces, { metadata: { name } })),
    ...['etcd-serving-ca', 'etcd-ca-bundle'].map((name) => bundleManifest(USER_CONFIG, name, etcdSigner)),
    bundleManifest(USER_CONFIG, 'admin-kubeconfig-client-ca', await issueAuthority('admin-kubeconfig-signer')),
    configMapManifest('kube-system', 'cluster-config-v1', { 'install-config': installConfig(nodes) }),
    secretManifest(USER_CONFIG, 'pull-secret', {
      type: 'kubernetes.io/dockerconfigjson',
      data: encode({ '.dockerconfigjson': '{"auths":{}}' }),
    }),
    configMapManifest('kube-system', 'bootstrap', { status: 'complete' }),
    configMapManifest('openshift-etcd', 'etcd-endpoints', etcdMembers),
    secretManifest(USER_CONFIG, 'etcd-client', tlsContent(await issue('etcd-client', { issuer: etcdSigner }))),
    secretManifest(USER_CONFIG, 'initial-service-account-private-key', { data: encode(signingKey) }),
    {
      apiVersion: 'scheduling.k8s.io/v1',
      kind: 'PriorityClass',
      metadata: { name: 'openshift-user-critical' },
      value: 1e9,
    },
    // Operators take any other address here for a bootstrap node, and wait for it to go.
    manifestOf(endpoints, {
      metadata: { namespace: 'default', name: 'kubernetes' },
      subsets: [
        { addresses: nodes.map((node) => ({ ip: nodeAddress(node) })), ports: [{ name: 'https', port: 6443 }] },
      ],
    }),
  ];
}
