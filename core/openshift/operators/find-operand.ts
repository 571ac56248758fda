import type { DaemonSet, Deployment, KubeObject } from '../../kube/types.js';
import { isFromRelease } from './find-deployment.js';
import type { OperatorIndex } from './operator-index.js';
import type { Operator } from './operator.js';

/** A workload that an operator keeps. Static pods have none: deleting one removes only its mirror, which is no fault. */
export interface Operand {
  kind: 'Deployment' | 'DaemonSet';
  namespace: string;
  name: string;
  /** The labels by which it selects its pods. */
  labels: Record<string, string>;
  /** How many pods it wants. With one, its service is down while that pod is away. */
  pods: number;
  /** OLM compares a workload with a hash of what it wrote, and so takes no edit back. */
  isKeptByOlm: boolean;
}

type Workload = Deployment | DaemonSet;

/** An emptyDir of such a name holds what users have stored, such as a registry's images. */
const STORED_DATA = /(^|-)(storage|data|db)$/;

const isOnHostNetwork = ({ spec }: Workload) => spec?.template.spec?.hostNetwork === true;

function podsWantedBy(workload: Workload): number {
  if (workload.kind === 'DaemonSet') return (workload as DaemonSet).status?.desiredNumberScheduled ?? 0;
  return (workload as Deployment).spec?.replicas ?? 1;
}

function isKeptBy(operator: Operator, index: OperatorIndex, workload: Workload): boolean {
  const { namespace = '', name, managedFields } = workload.metadata;
  const isAnOperator = index.all.some(({ home, deployment }) => home === namespace && deployment === name);
  if (!operator.namespaces.includes(namespace) || isAnOperator || isFromRelease(workload)) return false;
  // Some dumps leave the field managers out.
  if (!managedFields) return index.allIn(namespace).length === 1;
  const keepers = index
    .allIn(namespace)
    .filter((resident) => managedFields.some(({ manager = '' }) => index.isManagerOf(resident, manager)));
  return (keepers.find((keeper) => keeper.name.endsWith(name)) ?? keepers[0]) === operator;
}

/** A DaemonSet on the host's network is a part of each node, such as its network plugin, so no pod can stand in for another. */
function mayBeDisturbed(workload: Workload): boolean {
  const volumes = workload.spec?.template.spec?.volumes ?? [];
  const wouldLoseData = volumes.some(({ name, emptyDir }) => emptyDir && STORED_DATA.test(name));
  const isNodeAgent = workload.kind === 'DaemonSet' && isOnHostNetwork(workload);
  return (
    podsWantedBy(workload) > 0 && workload.spec?.selector.matchLabels !== undefined && !wouldLoseData && !isNodeAgent
  );
}

/** Lower is safer. */
function riskOf(workload: Workload): number {
  return (
    4 * Number(podsWantedBy(workload) < 2) +
    2 * Number(isOnHostNetwork(workload)) +
    Number(workload.kind === 'DaemonSet')
  );
}

/** Finds the Deployment or DaemonSet of the operator that is safest to disturb. Among equals it is the first. */
export function findOperand(operator: Operator, index: OperatorIndex, workloads: KubeObject[]): Operand | undefined {
  const [safest] = (workloads as Workload[])
    .filter((workload) => isKeptBy(operator, index, workload) && mayBeDisturbed(workload))
    .sort((a, b) => riskOf(a) - riskOf(b));
  if (!safest) return undefined;
  const { namespace = '', name, ownerReferences = [] } = safest.metadata;
  return {
    kind: safest.kind === 'DaemonSet' ? 'DaemonSet' : 'Deployment',
    namespace,
    name,
    labels: safest.spec?.selector.matchLabels ?? {},
    pods: podsWantedBy(safest),
    isKeptByOlm: ownerReferences.some(({ kind }) => kind === 'ClusterServiceVersion'),
  };
}
