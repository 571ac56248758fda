import { discoverOperators } from '../../openshift/operators/discover.js';
import { OperatorIndex } from '../../openshift/operators/operator-index.js';
import type { Operator, OperatorDescription } from '../../openshift/operators/operator.js';
import type { Gather } from './gather.js';

/** Where the operators of the release usually are, each namespace without "openshift-", their own first. */
const USUAL_NAMESPACES = {
  authentication: 'authentication-operator authentication oauth-apiserver',
  'cloud-controller-manager': 'cloud-controller-manager-operator cloud-controller-manager',
  'cloud-credential': 'cloud-credential-operator',
  'config-operator': 'config-operator',
  console: 'console-operator console',
  dns: 'dns-operator dns',
  'image-registry': 'image-registry',
  ingress: 'ingress-operator ingress ingress-canary',
  insights: 'insights',
  'kube-storage-version-migrator': 'kube-storage-version-migrator-operator kube-storage-version-migrator',
  'machine-api': 'machine-api',
  'machine-approver': 'cluster-machine-approver',
  'machine-config': 'machine-config-operator',
  marketplace: 'marketplace',
  monitoring: 'monitoring',
  network: 'network-operator ovn-kubernetes sdn multus network-diagnostics network-node-identity',
  'node-tuning': 'cluster-node-tuning-operator',
  'openshift-controller-manager': 'controller-manager-operator controller-manager route-controller-manager',
  'openshift-samples': 'cluster-samples-operator',
  'operator-lifecycle-manager': 'operator-lifecycle-manager',
  'service-ca': 'service-ca-operator service-ca',
  storage: 'cluster-storage-operator cluster-csi-drivers',
};

/**
 * The operators of a gather. It may hold a namespace without the ClusterOperator that would claim it, as a lone
 * pods.json does, or with one that has never reported. Such a namespace goes to the operator that usually has it.
 */
export function operatorsOf(gather: Gather, descriptions: OperatorDescription[]): Operator[] {
  const objects = [...gather.objects.values()];
  const operators = discoverOperators(objects, descriptions);
  const index = new OperatorIndex(operators);
  const held = new Set([
    ...objects.map(({ metadata }) => metadata.namespace),
    ...[...gather.logs.values()].map(({ place }) => place.namespace),
  ]);
  for (const [name, stems] of Object.entries(USUAL_NAMESPACES)) {
    const usual = stems.split(' ').map((stem) => `openshift-${stem}`);
    const unclaimed = usual.filter((namespace) => held.has(namespace) && !index.in(namespace));
    if (unclaimed.length === 0) continue;
    let operator = operators.find((each) => each.name === name);
    if (!operator) {
      operator = { name, source: 'assumed', namespaces: [], revisions: false, staticPods: false, encrypts: [] };
      operators.push(operator);
    }
    operator.namespaces = [...operator.namespaces, ...unclaimed];
    operator.home ??= usual[0];
    operator.namespace ??= usual[1] ?? usual[0];
  }
  return operators;
}
