import { formatDuration } from '../../base/durations.js';
import type { ProgressClock } from '../../history/clock.js';
import { isObject, type Entry, type NodeEffect } from '../../history/entries.js';
import { leases, pods } from '../../kube/resources.js';
import { KUBELET_SILENCE, NODE_LEASES } from '../../openshift/nodes.js';
import { containersOf, describePod, isReady } from '../../openshift/pods.js';

/** Tells from a history whether a node fault has landed, and whether what it stopped is back. */
export interface Witness {
  /** What shows that the fault has landed, once something does. */
  readonly proof: string | undefined;
  readonly backAt: number | undefined;
  /** Why it is not back. */
  readonly lack: string;
  observe(entry: Entry): void;
  wantsTick(now: number): boolean;
}

/** "containerd://0123456789abcdef…" becomes "0123456789ab". */
const shortId = (id: string) => id.replace(/^.*\/\//, '').slice(0, 12);

/** Goes by the container's id. A restart count would not do: it is 0 again after a static pod was stopped. */
export class ContainerWitness implements Witness {
  proof: string | undefined;
  backAt: number | undefined;
  lack = 'no new container has started';

  constructor(private readonly container: NonNullable<NodeEffect['container']>) {}

  observe(entry: Entry): void {
    if (!isObject(entry, pods)) return;
    const { namespace, pod, name, id } = this.container;
    const { object, type, t } = entry;
    if (object.metadata.namespace !== namespace || object.metadata.name !== pod) return;
    const status = type === 'DELETED' ? undefined : containersOf(object).find((each) => each.name === name);
    const isReplaced = status?.containerID !== undefined && status.containerID !== id;
    if (isReplaced || status?.state?.terminated) this.proof ??= `container ${shortId(id)} ended`;
    this.backAt = isReplaced && isReady(object) ? (this.backAt ?? t) : undefined;
    this.lack = type === 'DELETED' ? `pod ${pod} is gone` : describePod(object);
    // Anyone can delete a mirror pod. That shows a stop only if the same container does not come back with the next one.
    if (type === 'DELETED') this.proof ??= `pod ${pod} went away`;
    else if (status?.containerID === id && status.state?.running) this.proof = undefined;
  }

  wantsTick(): boolean {
    return false;
  }
}

/** Goes by the node's Lease. The Node itself turns NotReady only after 40 s, and not at all if no controller is leading. */
export class KubeletWitness implements Witness {
  proof: string | undefined;
  backAt: number | undefined;
  readonly lack = 'its Lease has not been renewed since';

  constructor(
    private readonly node: string,
    private renewedAt: number,
    private readonly clock: ProgressClock,
  ) {}

  observe(entry: Entry): void {
    if ('tick' in entry) this.lookAt(entry.tick);
    if (!isObject(entry, leases) || entry.type === 'DELETED') return;
    const { namespace, name } = entry.object.metadata;
    if (namespace !== NODE_LEASES.namespace || name !== this.node) return;
    // Renewals may have been missed in a gap in the watch.
    if (!entry.afterGap) this.lookAt(entry.t);
    this.renewedAt = entry.t;
    if (this.proof) this.backAt ??= entry.t;
  }

  wantsTick(now: number): boolean {
    return !this.proof && this.isSilentAt(now);
  }

  private lookAt(t: number): void {
    if (this.isSilentAt(t)) this.proof ??= `its Lease was not renewed for ${formatDuration(KUBELET_SILENCE)}`;
  }

  private isSilentAt(t: number): boolean {
    return this.clock.elapsed(this.renewedAt, t) >= KUBELET_SILENCE;
  }
}
