import { waitToRecover } from '../../core/engine/node-recovery.js';
import type { OnCluster } from '../subject.js';

/**
 * Waits until the cluster has recovered from each node fault so far. The container or kubelet is back, and each node, pod
 * and ClusterOperator that turned unhealthy meanwhile is healthy again. From the end of the fault, the container gets the
 * deadline `podStart` and all else `nodeReady`. A scenario waits for this at its end anyway, but a second node fault
 * needs it first.
 *
 * @example
 * await disrupt.stopKubelet(await cluster.controlPlaneNodes.pick());
 * await expect(cluster).toRecover();
 */
export function toRecover(this: OnCluster): Promise<void> {
  return this.driver.wait(waitToRecover(this.driver));
}
