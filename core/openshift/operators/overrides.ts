import { resource, type Ref } from '../../kube/resources.js';
import type { OperatorConfig } from '../resources.js';
import type { Operator } from './operator.js';

/** What is built in about an operator, since a partial dump or an old recording may not show it. */
export interface KnownOperator extends Operator {
  home: string;
  namespace: string;
  deployment: string;
  config: Ref<OperatorConfig>;
  lock: string;
  operandLabel: [string, string];
}

type ByHeart = Pick<KnownOperator, 'operandLabel'> & Partial<KnownOperator>;

function known(name: string, kind: string, details: ByHeart): KnownOperator {
  const namespace = name.startsWith('openshift-') ? name : `openshift-${name}`;
  const home = `${namespace}-operator`;
  return {
    name,
    source: 'assumed',
    namespaces: [home, namespace],
    home,
    namespace,
    deployment: `${name}-operator`,
    config: { resource: resource('operator.openshift.io/v1', kind), name: 'cluster' },
    lock: `${name}-operator-lock`,
    revisions: true,
    staticPods: true,
    encrypts: [],
    ...details,
  };
}

export const controllerManager = known('kube-controller-manager', 'KubeControllerManager', {
  operandLabel: ['app', 'kube-controller-manager'],
});
export const kubeApiServer = known('kube-apiserver', 'KubeAPIServer', {
  operandLabel: ['apiserver', 'true'],
  encrypts: ['secrets', 'configmaps'],
});
export const openshiftApiServer = known('openshift-apiserver', 'OpenShiftAPIServer', {
  operandLabel: ['apiserver', 'true'],
  staticPods: false,
  encrypts: ['routes'],
});

export const etcd = known('etcd', 'Etcd', {
  operandLabel: ['app', 'etcd'],
  lock: 'openshift-cluster-etcd-operator-lock',
});

export const KNOWN_OPERATORS = [
  controllerManager,
  kubeApiServer,
  openshiftApiServer,
  etcd,
  known('kube-scheduler', 'KubeScheduler', {
    operandLabel: ['app', 'openshift-kube-scheduler'],
    deployment: 'openshift-kube-scheduler-operator',
    lock: 'openshift-cluster-kube-scheduler-operator-lock',
  }),
];

const VERSION_HOME = 'openshift-cluster-version';

/** The cluster-version operator makes the ClusterOperators, and has none of its own. */
export const clusterVersionOperator = {
  name: 'cluster-version',
  source: 'assumed',
  namespaces: [VERSION_HOME],
  home: VERSION_HOME,
  namespace: VERSION_HOME,
  deployment: 'cluster-version-operator',
  lock: 'version',
  revisions: false,
  staticPods: false,
  encrypts: [],
} satisfies Operator;

/** The operator that runs hosted clusters' control planes, as pods on a management cluster. */
export const HOSTED_CONTROL_PLANES = 'hypershift';

const OLM = 'openshift-operator-lifecycle-manager';

/** Three ClusterOperators share a namespace, and their names say nothing of their Deployments. The first found wins. */
export const DEPLOYMENT_OVERRIDES = new Map([
  ['operator-lifecycle-manager', { namespace: OLM, names: ['olm-operator'] }],
  ['operator-lifecycle-manager-catalog', { namespace: OLM, names: ['catalog-operator'] }],
  ['operator-lifecycle-manager-packageserver', { namespace: OLM, names: ['package-server-manager', 'packageserver'] }],
]);

/** Many operators list these, and none owns them. */
export const SHARED_NAMESPACES = [
  'default',
  'kube-public',
  'kube-system',
  'openshift',
  'openshift-config',
  'openshift-config-managed',
];
