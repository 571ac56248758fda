import { resource } from '../../helpers/kube/resources.js';
import { nodeAddress, RELEASE, USER_CONFIG } from '../api/names.js';
import { configMapManifest, configResource, manifestOf, secretManifest, type Manifest } from '../api/resources.js';
import { encode, tlsContent } from '../api/values.js';
import { SERVICE_NETWORK } from '../control-plane/api-server.js';
import { issue } from '../control-plane/certificates.js';
import type { LabCredentials } from '../control-plane/credentials.js';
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

const NETWORKS = {
  clusterNetwork: [{ cidr: '10.128.0.0/14', hostPrefix: 23 }],
  serviceNetwork: [SERVICE_NETWORK],
  networkType: 'OVNKubernetes',
};

const [featureGates, networks] = [configResource('FeatureGate'), configResource('Network')];
const EMPTY_CONFIGS = [
  ...['Build', 'Console', 'Image', 'Node', 'OAuth', 'OperatorHub', 'Project', 'Scheduler'].map((kind) =>
    configResource(kind),
  ),
  configResource('DNS', 'dnses'),
  configResource('Ingress', 'ingresses'),
  configResource('Proxy', 'proxies'),
];

/** An operator waits for good if it watches a kind that the cluster lacks. */
export function definitionsForRealOperators(): Manifest[] {
  const mirrors = [
    configResource('ImageDigestMirrorSet'),
    configResource('ImageTagMirrorSet'),
    resource('operator.openshift.io/v1alpha1', 'ImageContentSourcePolicy', 'imagecontentsourcepolicies'),
  ];
  return [
    ...[featureGates, networks, ...EMPTY_CONFIGS, ...mirrors].map((each) => minimalDefinition(each)),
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

/** What the installer and the etcd operator would have left for real operators. The stand-ins need none of it. */
export async function inputsForRealOperators(
  { authority, signingKey }: LabCredentials,
  nodes: string[],
  gates: [string, boolean][],
): Promise<Manifest[]> {
  const bundle = { 'ca-bundle.crt': authority.cert };
  // Operators refuse documentation addresses here. These only end up in a config that nothing loads.
  const etcdMembers = Object.fromEntries(nodes.map((node, index) => [node, `127.0.0.${10 + index}`]));
  return [
    configObject(featureGates, { status: featureGateStatus(gates) }),
    configObject(networks, { spec: NETWORKS, status: NETWORKS }),
    ...EMPTY_CONFIGS.map((each) => configObject(each)),
    ...['etcd-serving-ca', 'etcd-ca-bundle', 'admin-kubeconfig-client-ca'].map((name) =>
      configMapManifest(USER_CONFIG, name, bundle),
    ),
    configMapManifest('kube-system', 'bootstrap', { status: 'complete' }),
    configMapManifest('openshift-etcd', 'etcd-endpoints', etcdMembers),
    secretManifest(USER_CONFIG, 'etcd-client', tlsContent(await issue('etcd-client'))),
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
