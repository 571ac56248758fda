import { configMaps, deployments, events, leases, pods, resource, secrets } from '../../kube/resources.js';
import type { Ref, Resource, Scope } from '../../kube/resources.js';
import {
  apiServers,
  authentications,
  clusterOperators,
  clusterVersions,
  infrastructures,
  type OperatorConfig,
} from '../resources.js';

/** A control-plane operator, and where it keeps things. */
export interface Operator {
  /** As its ClusterOperator is named. */
  name: string;
  config: Ref<OperatorConfig>;
  /** Where its operand runs. */
  namespace: string;
  /** Where the operator itself runs. */
  home: string;
  /** Its Deployment in `home`. */
  deployment: string;
  /** Its leader lock in `home`. */
  lock: string;
  /** The label that tells operand pods from installers, pruners and guards. */
  operandLabel: [string, string];
  /** Whether it rolls out node by node. If not, its operand is a Deployment. */
  staticPods: boolean;
  /** What it must list as migrated once encryption is complete, in every release. */
  encrypts: string[];
}

const GROUP = 'operator.openshift.io';

function operator(name: string, kind: string, details: Pick<Operator, 'operandLabel'> & Partial<Operator>): Operator {
  const namespace = name.startsWith('openshift-') ? name : `openshift-${name}`;
  return {
    name,
    config: { resource: resource(`${GROUP}/v1`, kind), name: 'cluster' },
    namespace,
    home: `${namespace}-operator`,
    deployment: `${name}-operator`,
    lock: `${name}-operator-lock`,
    staticPods: true,
    encrypts: [],
    ...details,
  };
}

export const controllerManager = operator('kube-controller-manager', 'KubeControllerManager', {
  operandLabel: ['app', 'kube-controller-manager'],
});
export const kubeApiServer = operator('kube-apiserver', 'KubeAPIServer', {
  operandLabel: ['apiserver', 'true'],
  encrypts: ['secrets', 'configmaps'],
});
export const openshiftApiServer = operator('openshift-apiserver', 'OpenShiftAPIServer', {
  operandLabel: ['apiserver', 'true'],
  staticPods: false,
  encrypts: ['routes'],
});

/** The last two are only checked; no built-in scenario disturbs them. */
export const OPERATORS = [
  controllerManager,
  kubeApiServer,
  openshiftApiServer,
  operator('etcd', 'Etcd', { operandLabel: ['app', 'etcd'], lock: 'openshift-cluster-etcd-operator-lock' }),
  operator('kube-scheduler', 'KubeScheduler', {
    operandLabel: ['app', 'openshift-kube-scheduler'],
    deployment: 'openshift-kube-scheduler-operator',
    lock: 'openshift-cluster-kube-scheduler-operator-lock',
  }),
];

const BY_NAMESPACE = new Map(
  OPERATORS.flatMap((each) => [[each.namespace, each] as const, [each.home, each] as const]),
);
const BY_CONFIG = new Map(OPERATORS.map((each) => [each.config.resource.id, each]));

/** The operator that runs in this namespace, or whose operand does. */
export function operatorIn(namespace: string | undefined): Operator | undefined {
  return namespace === undefined ? undefined : BY_NAMESPACE.get(namespace);
}

export function operatorConfiguredBy(resourceId: string): Operator | undefined {
  return BY_CONFIG.get(resourceId);
}

export function isOperatorGroup(apiVersion: string | undefined): boolean {
  return apiVersion?.startsWith(`${GROUP}/`) ?? false;
}

/** What the checks need to see of one operator. */
export function scopesOf({ config, namespace, home, staticPods }: Operator): Scope[] {
  const inBoth: Resource[] = [secrets, configMaps, pods, events];
  return [
    { resource: config.resource },
    ...inBoth.flatMap((each) => [
      { resource: each, namespace },
      { resource: each, namespace: home },
    ]),
    { resource: leases, namespace: home },
    ...(staticPods ? [] : [{ resource: deployments, namespace }]),
  ];
}

const KNOWN: Resource[] = [
  configMaps,
  deployments,
  events,
  leases,
  pods,
  secrets,
  apiServers,
  authentications,
  clusterOperators,
  clusterVersions,
  infrastructures,
  ...OPERATORS.map((each) => each.config.resource),
];

export function knownResource(apiVersion: string, kind: string): Resource | undefined {
  return KNOWN.find((each) => each.kind === kind && each.apiVersion === apiVersion);
}
