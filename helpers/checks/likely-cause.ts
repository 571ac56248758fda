/** What other operators depend on, the most basic first. */
const FOUNDATIONS = [
  'etcd',
  'kube-apiserver',
  'kube-controller-manager',
  'kube-scheduler',
  'cloud-controller-manager',
  'network',
  'dns',
  'service-ca',
  'cloud-credential',
  'machine-approver',
  'machine-api',
  'machine-config',
  'openshift-apiserver',
  'openshift-controller-manager',
  'storage',
  'ingress',
];
/** What depends on most others. The cluster-version operator only sums up the rest. */
const DEPENDANTS = ['authentication', 'image-registry', 'monitoring', 'console', 'insights', 'cluster-version'];

function rankOf(operator: string | undefined): number {
  const [foundation, dependant] = [FOUNDATIONS.indexOf(operator ?? ''), DEPENDANTS.indexOf(operator ?? '')];
  if (foundation !== -1) return foundation;
  return FOUNDATIONS.length + 1 + dependant;
}

/** An operator comes before those that depend on it. One operator's problems keep their order. */
export function likelyCauseFirst<T extends { operator?: string | undefined }>(problems: T[]): T[] {
  return problems.toSorted((a, b) => rankOf(a.operator) - rankOf(b.operator));
}
