import { leases, pods, type Ref } from '../kube/resources.js';
import type { Lease } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import { isReady } from '../openshift/pods.js';
import type { ClusterState } from '../openshift/state.js';

function isLeading(state: ClusterState, ref: Ref<Lease>): boolean {
  const { holderIdentity, renewTime = '' } = state.get(ref)?.spec ?? {};
  const [name = ''] = holderIdentity?.split('_') ?? [];
  const pod = state.get({ resource: pods, namespace: ref.namespace, name });
  if (!pod || !isReady(pod) || pod.metadata.deletionTimestamp) return false;
  // A container that has restarted is a new candidate, though its pod has the holder's name.
  const containers = pod.status?.containerStatuses ?? [];
  return containers.every(({ state: each }) => Date.parse(each?.running?.startedAt ?? '') <= Date.parse(renewTime));
}

/**
 * Some operators leave part of their work to a controller that they deploy, as service-ca does. Its new pod is Ready at
 * once, and yet idle for minutes if the old one could not give up its Lease. One that no pod held `before` is not needed.
 */
export function whyOperandIsIdle(
  now: ClusterState,
  before: ClusterState,
  { namespace, home, lock }: Operator,
): string | undefined {
  const vacant = (namespace ? before.list({ resource: leases, namespace }) : [])
    .map(({ metadata: { name } }) => ({ resource: leases, namespace, name }))
    .find((ref) => !(namespace === home && ref.name === lock) && isLeading(before, ref) && !isLeading(now, ref));
  return vacant && `no running pod holds Lease ${vacant.namespace}/${vacant.name}`;
}
