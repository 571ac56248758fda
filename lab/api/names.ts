import type { Resource } from '../../helpers/kube/resources.js';
import type { Topology } from '../options.js';
import { kubeApiServers, kubeControllerManagers, openShiftApiServers, type OperatorResource } from './resources.js';

export const RELEASE = '4.20.0-lab';

export const USER_CONFIG = 'openshift-config';
export const MANAGED_CONFIG = 'openshift-config-managed';

/** A Deployment of one pod, whose label `app`, container and service account bear its name. */
export interface Deployed {
  namespace: string;
  deployment: string;
}

/** An operator, and what it runs. */
export interface Component extends Deployed {
  /** Of its ClusterOperator. */
  name: string;
  operandNamespace: string;
  config: Resource<OperatorResource>;
}

function component(name: string, operandNamespace: string, config: Resource<OperatorResource>): Component {
  return { name, operandNamespace, config, namespace: `${operandNamespace}-operator`, deployment: `${name}-operator` };
}

export const CONTROLLER_MANAGER = component(
  'kube-controller-manager',
  'openshift-kube-controller-manager',
  kubeControllerManagers,
);
export const KUBE_APISERVER = component('kube-apiserver', 'openshift-kube-apiserver', kubeApiServers);
export const OPENSHIFT_APISERVER = component('openshift-apiserver', 'openshift-apiserver', openShiftApiServers);
export const COMPONENTS = [CONTROLLER_MANAGER, KUBE_APISERVER, OPENSHIFT_APISERVER];

export const CLUSTER_VERSION = { namespace: 'openshift-cluster-version', deployment: 'cluster-version-operator' };
export const NETWORK = { namespace: 'openshift-network-operator', deployment: 'network-operator' };
export const DEPLOYED: Deployed[] = [...COMPONENTS, CLUSTER_VERSION, NETWORK];

/** An operator signs in as its ServiceAccount. */
export function userOf({ namespace, deployment }: Deployed): string {
  return `system:serviceaccount:${namespace}:${deployment}`;
}

/** The name of the real program, which is also its field manager. */
export function programOf({ deployment }: Deployed): string {
  return deployment.startsWith('cluster-') ? deployment : `cluster-${deployment}`;
}

/** As the real ClusterOperators list them, shared namespaces included. */
export function relatedObjects({ namespace, operandNamespace, config }: Component): object[] {
  const namespaces = [USER_CONFIG, MANAGED_CONFIG, operandNamespace, namespace];
  return [
    { group: 'operator.openshift.io', resource: config.plural, name: 'cluster' },
    ...namespaces.map((name) => ({ group: '', resource: 'namespaces', name })),
    { group: '', resource: 'nodes', name: '' },
  ];
}

export const NAMESPACES = [
  USER_CONFIG,
  MANAGED_CONFIG,
  ...DEPLOYED.map(({ namespace }) => namespace),
  ...COMPONENTS.map(({ operandNamespace }) => operandNamespace),
];

export function nodeNames(topology: Topology): string[] {
  return topology === 'single' ? ['master-0'] : ['master-0', 'master-1', 'master-2'];
}

/** From a range kept for documentation: Endpoints may not hold loopback addresses, and nothing dials these. */
export function nodeAddress(nodeName: string): string {
  return `192.0.2.${10 + (Number(nodeName.split('-').at(-1)) || 0)}`;
}

/** Nothing is pulled. */
export function imageOf(name: string): string {
  return `lab.invalid/${name}:${RELEASE}`;
}
