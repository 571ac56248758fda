import { OperatorIndex } from './operator-index.js';
import type { Operator } from './operator.js';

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

/** Gives each of the `held` namespaces that no operator claims to the one that usually has it. */
export function withUsualNamespaces(found: Operator[], held: Set<string | undefined>): Operator[] {
  const operators = found.map((each) => ({ ...each }));
  const index = new OperatorIndex(found);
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
