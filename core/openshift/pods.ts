import type { Pod } from '../kube/types.js';
import type { Operator } from './operators/operator.js';

export type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];

export function containersOf(pod: Pod): ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
}

export function isReady(pod: Pod): boolean {
  return pod.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

/** An evicted pod lingers beside its replacement. */
export function isSpent({ status }: Pod): boolean {
  return status?.phase === 'Failed' || status?.phase === 'Succeeded';
}

export function isOperand({ metadata }: Pod, { namespace, operandLabel }: Operator): boolean {
  if (!operandLabel || metadata.namespace !== namespace) return false;
  const [label, value] = operandLabel;
  return metadata.labels?.[label] === value;
}

export function isOperatorPod({ metadata }: Pod, { home, deployment, podLabels = {} }: Operator): boolean {
  if (metadata.namespace !== home || !deployment || !metadata.name.startsWith(`${deployment}-`)) return false;
  // A pod whose deletion we missed is known by its name alone.
  return !metadata.labels || Object.entries(podLabels).every(([label, value]) => metadata.labels?.[label] === value);
}

/** As the STATUS column of `oc get pods` would put it. */
export function describePod(pod: Pod): string {
  const waiting = containersOf(pod).find((container) => container.state?.waiting)?.state?.waiting?.reason;
  const state = isReady(pod) ? 'Ready' : (waiting ?? `${pod.status?.phase ?? 'Pending'}, not Ready`);
  return `pod ${pod.metadata.name} is ${pod.metadata.deletionTimestamp ? 'Terminating' : state}`;
}
