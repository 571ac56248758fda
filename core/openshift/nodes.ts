import { leases, type Ref } from '../kube/resources.js';
import type { ClusterNode, Lease } from '../kube/types.js';
import { conditionOf } from './resources.js';

export const MASTER_ROLE = 'node-role.kubernetes.io/master';
/** An arbiter runs nothing but an etcd member, and its vote counts like any other. */
const CONTROL_PLANE_ROLES = [MASTER_ROLE, 'node-role.kubernetes.io/control-plane', 'node-role.kubernetes.io/arbiter'];

export const NODE_LEASES = { resource: leases, namespace: 'kube-node-lease' };
/** A kubelet renews its Lease every 10 s. One that has let this many milliseconds pass is not running. */
export const KUBELET_SILENCE = 25_000;

export function leaseOfNode(name: string): Ref<Lease> {
  return { ...NODE_LEASES, name };
}

export function isControlPlane({ metadata: { labels = {} } }: ClusterNode): boolean {
  return CONTROL_PLANE_ROLES.some((role) => role in labels);
}

export function isNodeReady(node: ClusterNode): boolean {
  return conditionOf(node, 'Ready')?.status === 'True';
}
