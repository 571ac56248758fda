import { pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import { isReady } from '../openshift/pods.js';
import type { ClusterState } from '../openshift/state.js';

/** The workload of a pod. A Deployment's pods belong to another ReplicaSet after each rollout, named by a hash. */
function familyOf({ metadata }: Pod): string {
  const { name, labels, ownerReferences, generateName } = metadata as Pod['metadata'] & { generateName?: string };
  const controller = ownerReferences?.find((owner) => owner.controller);
  if (!controller) return generateName ?? name;
  return `${controller.kind} ${controller.name.replace(`-${labels?.['pod-template-hash']}`, '')}`;
}

/** A pod that we have deleted. Its successor may have another name, so it is known as a new Ready pod of its workload. */
export class DeletedPod {
  /** The pods of its workload that were Ready at the time, and which are therefore nobody's successor. */
  private readonly elders: Set<string | undefined>;

  constructor(
    private readonly pod: Pod,
    before: ClusterState,
  ) {
    this.elders = new Set([pod, ...this.readyKinIn(before)].map(({ metadata }) => metadata.uid));
  }

  /** Each deleted pod needs a successor of its own, so the workload must have as many Ready pods as it had. */
  hasSuccessor(now: ClusterState): boolean {
    const ready = this.readyKinIn(now).filter(({ metadata }) => metadata.uid !== this.pod.metadata.uid);
    return ready.length >= this.elders.size;
  }

  private readyKinIn(state: ClusterState): Pod[] {
    return state
      .list({ resource: pods, namespace: this.pod.metadata.namespace })
      .filter((other) => familyOf(other) === familyOf(this.pod) && isReady(other) && !other.metadata.deletionTimestamp);
  }
}
