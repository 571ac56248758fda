import { randomUUID } from 'node:crypto';
import { CLUSTER_NAME } from '../control-plane/credentials.js';
import type { Topology } from '../options.js';
import { COMPONENTS, imageOf, NETWORK, RELEASE } from '../api/names.js';
import type { CustomResource } from './definitions.js';
import { apiServers, clusterOperators, configResource, migrations } from '../api/resources.js';
import { condition, timestamp, withConditions } from '../api/values.js';

function infrastructure(topology: Topology, apiServerUrl: string) {
  const mode = topology === 'single' ? 'SingleReplica' : 'HighlyAvailable';
  return {
    spec: { platformSpec: { type: 'None' } },
    status: {
      infrastructureName: CLUSTER_NAME,
      platform: 'None',
      platformStatus: { type: 'None' },
      controlPlaneTopology: mode,
      infrastructureTopology: mode,
      apiServerURL: apiServerUrl,
      apiServerInternalURI: apiServerUrl,
    },
  };
}

function clusterVersion() {
  const release = { version: RELEASE, image: imageOf('release') };
  const now = timestamp();
  return {
    spec: { clusterID: randomUUID() },
    status: {
      desired: release,
      history: [{ ...release, state: 'Completed', startedTime: now, completionTime: now, verified: false }],
      conditions: withConditions(undefined, [
        condition('Available', true, undefined, `Done applying ${RELEASE}`),
        condition('Failing', false),
        condition('Progressing', false, undefined, `Cluster version is ${RELEASE}`),
      ]),
    },
  };
}

/** The network operator is idle, so its status is written once. */
function networkStatus() {
  const conditions = ['Degraded', 'Progressing', 'Available', 'Upgradeable'].map((type) =>
    condition(type, type === 'Available' || type === 'Upgradeable'),
  );
  return {
    conditions: withConditions(undefined, conditions),
    versions: [{ name: 'operator', version: RELEASE }],
    relatedObjects: [{ group: '', resource: 'namespaces', name: NETWORK.namespace }],
  };
}

/** The custom resources that every lab has. */
export function configuration(topology: Topology, apiServerUrl: string): CustomResource[] {
  const operators = Object.fromEntries(COMPONENTS.map(({ name }) => [name, {}]));
  return [
    ...COMPONENTS.map(({ config }) => ({
      resource: config,
      objects: { cluster: { spec: { managementState: 'Managed' } } },
    })),
    { resource: clusterOperators, objects: { ...operators, network: { status: networkStatus() } } },
    { resource: apiServers, objects: { cluster: { spec: { audit: { profile: 'Default' } } } } },
    { resource: migrations },
    { resource: configResource('Authentication'), objects: { cluster: {} } },
    { resource: configResource('ClusterVersion'), objects: { version: clusterVersion() } },
    { resource: configResource('Infrastructure'), objects: { cluster: infrastructure(topology, apiServerUrl) } },
  ];
}
