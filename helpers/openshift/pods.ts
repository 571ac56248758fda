import type { Pod } from '../kube/types.js';
import type { Operator } from './operators/known.js';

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

export function isOperand({ metadata }: Pod, { namespace, operandLabel: [label, value] }: Operator): boolean {
  return metadata.namespace === namespace && metadata.labels?.[label] === value;
}

export function isOperatorPod({ metadata }: Pod, operator: Operator): boolean {
  return metadata.namespace === operator.home && metadata.name.startsWith(`${operator.deployment}-`);
}

/** As the STATUS column of `oc get pods` would put it. */
export function describePod(pod: Pod): string {
  const waiting = containersOf(pod).find((container) => container.state?.waiting)?.state?.waiting?.reason;
  const state = isReady(pod) ? 'Ready' : (waiting ?? `${pod.status?.phase ?? 'Pending'}, not Ready`);
  return `pod ${pod.metadata.name} is ${pod.metadata.deletionTimestamp ? 'Terminating' : state}`;
}
