import { leases, pods, type Ref } from '../kube/resources.js';
import type { Lease } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import { isReady } from '../openshift/pods.js';
import type { ClusterState } from '../openshift/state.js';

/**
 * Some operators leave part of their work to a controller that they deploy, as service-ca does. Its new pod is Ready
 * at once, and yet idle for minutes if the old one could not give up its Lease.
 */
export class OperandLeaders {
  private locks: Ref<Lease>[] = [];

  constructor(
    private readonly state: ClusterState,
    private readonly operator: Operator,
  ) {}

  /** To be called while all is well. A Lease that no pod holds then is none that the work depends on. */
  learn(): void {
    const { namespace, home, lock } = this.operator;
    this.locks = (namespace ? this.state.list({ resource: leases, namespace }) : [])
      .map(({ metadata: { name } }) => ({ resource: leases, namespace, name }))
      .filter((ref) => !(namespace === home && ref.name === lock) && this.isHeld(ref));
  }

  whyIdle(): string | undefined {
    const vacant = this.locks.find((ref) => !this.isHeld(ref));
    return vacant && `no running pod holds Lease ${vacant.namespace}/${vacant.name}`;
  }

  private isHeld(ref: Ref<Lease>): boolean {
    const { holderIdentity, renewTime = '' } = this.state.get(ref)?.spec ?? {};
    const [name = ''] = holderIdentity?.split('_') ?? [];
    const pod = this.state.get({ resource: pods, namespace: ref.namespace, name });
    if (!pod || !isReady(pod) || pod.metadata.deletionTimestamp) return false;
    // A container that has restarted is a new candidate, though its pod has the holder's name.
    const containers = pod.status?.containerStatuses ?? [];
    return containers.every(({ state }) => Date.parse(state?.running?.startedAt ?? '') <= Date.parse(renewTime));
  }
}
