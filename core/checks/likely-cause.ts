/** What other operators depend on, the most basic first. */
const FOUNDATIONS = [
  'hypershift',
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

/** A ClusterOperator hides Degraded for two minutes or more, and not unavailability, so closer times show no order. */
const SIMULTANEOUS = 10 * 60_000;

/** A problem of no operator's is a node's, on which they all depend. */
const NODES = '';

function rankOf(operator: string): number {
  if (operator === NODES) return -1;
  const [foundation, dependant] = [FOUNDATIONS.indexOf(operator), DEPENDANTS.indexOf(operator)];
  if (foundation !== -1) return foundation;
  return FOUNDATIONS.length + 1 + dependant;
}

interface Ordered {
  operator?: string | undefined;
  began?: number | undefined;
  isWarning?: boolean | undefined;
}

/**
 * The operator that went wrong first comes first. Where times are close or unknown, an operator comes before those that
 * depend on it. One operator's problems keep their order.
 */
export function likelyCauseFirst<T extends Ordered>(problems: T[]): T[] {
  const onsets = new Map<string, number>();
  for (const { operator = NODES, began = Infinity, isWarning } of problems)
    onsets.set(operator, Math.min(onsets.get(operator) ?? Infinity, isWarning ? Infinity : began));
  const onsetOf = (operator: string) => onsets.get(operator) ?? Infinity;

  const waiting = [...onsets.keys()].sort((a, b) => rankOf(a) - rankOf(b));
  const order: string[] = [];
  while (waiting.length > 0) {
    const earliest = Math.min(...waiting.map(onsetOf));
    const next = waiting.findIndex((each) => onsetOf(each) === Infinity || onsetOf(each) <= earliest + SIMULTANEOUS);
    order.push(...waiting.splice(next, 1));
  }
  return problems.toSorted((a, b) => order.indexOf(a.operator ?? NODES) - order.indexOf(b.operator ?? NODES));
}
