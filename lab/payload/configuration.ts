import { randomUUID } from 'node:crypto';
import type { Resource } from '../../core/kube/resources.js';
import { RELEASE } from '../api/names.js';
import {
  apiServers,
  clusterOperators,
  clusterVersions,
  configResource,
  manifestOf,
  migrations,
  type Manifest,
} from '../api/resources.js';
import { condition, timestamp, withConditions } from '../api/values.js';
import { API_HOSTS, API_PORT, CLUSTER_NAME } from '../control-plane/credentials.js';
import { RELEASE_IMAGE } from './checkout.js';

function infrastructure(nodes: string[]) {
  const mode = nodes.length === 1 ? 'SingleReplica' : 'HighlyAvailable';
  return {
    spec: { platformSpec: { type: 'None' }, cloudConfig: { name: '' } },
    status: {
      infrastructureName: CLUSTER_NAME,
      platform: 'None',
      platformStatus: { type: 'None' },
      cpuPartitioning: 'None',
      etcdDiscoveryDomain: '',
      controlPlaneTopology: mode,
      infrastructureTopology: mode,
      apiServerURL: `https://${API_HOSTS.external}:${API_PORT}`,
      apiServerInternalURI: `https://${API_HOSTS.internal}:${API_PORT}`,
    },
  };
}

/** The real cluster-version operator writes its own conditions. */
function clusterVersion(withStandIn: boolean, capabilities: string[]) {
  const release = { version: RELEASE, image: RELEASE_IMAGE };
  const now = timestamp();
  return {
    spec: { clusterID: randomUUID() },
    status: {
      desired: release,
      availableUpdates: [],
      ...(withStandIn &&
        capabilities.length > 0 && {
          capabilities: { enabledCapabilities: capabilities, knownCapabilities: capabilities },
        }),
      observedGeneration: 1,
      versionHash: '',
      history: [{ ...release, state: 'Completed', startedTime: now, completionTime: now, verified: false }],
      conditions: !withStandIn
        ? []
        : withConditions(undefined, [
            condition('Available', true, undefined, `Done applying ${RELEASE}`),
            condition('Failing', false),
            condition('Progressing', false, undefined, `Cluster version is ${RELEASE}`),
          ]),
    },
  };
}

export function configObject(resource: Resource, fields: object = {}, name = 'cluster'): Manifest {
  return manifestOf(resource, { metadata: { name }, spec: {}, ...fields });
}

const authentications = configResource('Authentication');
const infrastructures = configResource('Infrastructure');

/** The custom resources that every lab has. */
export const CONFIGURATION_KINDS = [
  clusterOperators,
  clusterVersions,
  apiServers,
  authentications,
  infrastructures,
  migrations,
];

export function configuration(nodes: string[], realClusterVersion: boolean, capabilities: string[]): Manifest[] {
  return [
    configObject(apiServers, { spec: { audit: { profile: 'Default' } } }),
    configObject(authentications),
    configObject(clusterVersions, clusterVersion(!realClusterVersion, capabilities), 'version'),
    configObject(infrastructures, infrastructure(nodes)),
  ];
}
