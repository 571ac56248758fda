import { Stop } from '../../core/base/verdict.js';
import type { Client } from '../../core/kube/client.js';
import { hasStatus, ignoring } from '../../core/kube/errors.js';
import { pause } from '../../core/base/pause.js';
import { leases, namespaces } from '../../core/kube/resources.js';
import type { Lease } from '../../core/kube/types.js';
import { waitForObject, Watch } from '../../core/kube/watch.js';
import type { Deadlines } from '../../core/openshift/deadlines.js';
import { JOURNAL_NAMESPACE, OURS } from '../../core/faults/journal.js';

const LEASE = { resource: leases, namespace: JOURNAL_NAMESPACE, name: 'ocp-recovery' };
const HOME = { resource: namespaces, name: JOURNAL_NAMESPACE };
/** A namespace takes some seconds to go, or for ever while an aggregated API is down. */
const REMOVAL = 120_000;

/** One run at a time: a Lease in our own namespace, renewed while the run lives. */
export class RunLease {
  /** Aborts, with a Stop, when the Lease turns out to be someone else's. */
  readonly lost = new AbortController();
  private readonly releasing = new AbortController();
  private watch: Watch<Lease> | undefined;
  private safeUntil = 0;

  constructor(
    private readonly client: Client,
    private readonly holder: string,
    private readonly deadlines: Deadlines,
    /** The command that recovers from a dead run. */
    private readonly restoreCommand: string,
  ) {}

  get isHeld(): boolean {
    return this.watch !== undefined && !this.releasing.signal.aborted;
  }

  /** Whether our namespace is there. Refuses one of that name that is not ours, since we would delete it. */
  async hasNamespace(signal?: AbortSignal): Promise<boolean> {
    const namespace = await this.client.get(HOME, { signal });
    if (namespace && !Object.entries(OURS).every(([label, value]) => namespace.metadata.labels?.[label] === value)) {
      throw new Stop(
        'blocked',
        `The namespace ${JOURNAL_NAMESPACE} exists, and ocp-recovery did not create it. Remove it, so that the journal can live there.`,
      );
    }
    return namespace !== undefined && !namespace.metadata.deletionTimestamp;
  }

  /** Throws if another run is alive. Reads only. */
  async refuseIfTaken(signal?: AbortSignal): Promise<Lease | undefined> {
    const lease = await this.client.get(LEASE, { signal });
    if (lease && this.timeLeft(lease) > 0) {
      const { holderIdentity, acquireTime } = lease.spec ?? {};
      throw new Stop(
        'blocked',
        `Another run (${holderIdentity}, since ${acquireTime}) holds the Lease ${JOURNAL_NAMESPACE}/${LEASE.name}. Wait for it; if it has died, run: ${this.restoreCommand}`,
      );
    }
    return lease;
  }

  /** Waits until the Lease has expired, or has shown that its holder lives. */
  async outwait(onWait: (ms: number) => void, signal?: AbortSignal): Promise<void> {
    const lease = await this.client.get(LEASE, { signal });
    const left = lease ? this.timeLeft(lease) : 0;
    if (left <= 0) return;
    onWait(left);
    await waitForObject(
      this.client,
      LEASE,
      (now) => now?.spec?.renewTime !== lease?.spec?.renewTime,
      left + 200,
      signal,
    );
  }

  async acquire(signal?: AbortSignal): Promise<void> {
    if (!(await this.hasNamespace(signal))) {
      const isFree = await this.awaitRemoval(signal);
      signal?.throwIfAborted();
      if (!isFree)
        throw new Stop(
          'blocked',
          `The namespace ${JOURNAL_NAMESPACE} of an earlier run is still terminating. Try again when it has gone.`,
        );
      await this.client
        .create(namespaces, { metadata: { name: JOURNAL_NAMESPACE, labels: OURS } })
        .catch(ignoring(409));
    }
    for (let taken: Lease | undefined; !taken;) {
      const lease = await this.refuseIfTaken();
      // Our last attempt landed, and only its reply was lost.
      if (lease?.spec?.holderIdentity === this.holder) break;
      const now = this.stamp();
      const metadata = {
        name: LEASE.name,
        namespace: JOURNAL_NAMESPACE,
        labels: OURS,
        resourceVersion: lease?.metadata.resourceVersion,
      };
      const spec = {
        holderIdentity: this.holder,
        leaseDurationSeconds: Math.ceil(this.deadlines.lease / 1000),
        acquireTime: now,
        renewTime: now,
      };
      this.safeUntil = this.nextSafeUntil();
      taken = await this.client[lease ? 'replace' : 'create'](leases, { metadata, spec }).catch(ignoring(409));
    }
    const change = (type: string, lease: Lease) => {
      if (type === 'DELETED' || lease.spec?.holderIdentity !== this.holder) this.lose();
    };
    this.watch = new Watch(this.client, LEASE, { change }, this.deadlines.watchRenewal);
    void this.keepRenewing();
    await this.watch.start();
  }

  /** Resolves only while the Lease is certain to be ours. After an outage, that takes a renewal. */
  async confirm(signal?: AbortSignal): Promise<void> {
    if (!this.lost.signal.aborted && Date.now() >= this.safeUntil) await this.renew(this.deadlines.outage, signal);
    this.lost.signal.throwIfAborted();
  }

  /** With `removeJournal`, our namespace goes too. It goes first, so that no other run can move in meanwhile. */
  async release(removeJournal: boolean, signal?: AbortSignal): Promise<void> {
    try {
      if (!this.isHeld || this.lost.signal.aborted) return;
      await this.renew(this.deadlines.request, signal);
    } finally {
      this.watch?.stop();
      this.releasing.abort();
    }
    if (this.lost.signal.aborted) return;
    if (removeJournal) await this.client.delete(HOME, { signal }).catch(ignoring(404, 409));
    await this.client.delete(LEASE, { signal }).catch(ignoring(404));
  }

  /** Whether our namespace has gone in time. */
  awaitRemoval(signal?: AbortSignal): Promise<boolean> {
    return waitForObject(this.client, HOME, (namespace) => !namespace?.metadata.deletionTimestamp, REMOVAL, signal);
  }

  private timeLeft({ spec = {} }: Lease): number {
    if (!spec.holderIdentity || spec.holderIdentity === this.holder) return 0;
    const duration = (spec.leaseDurationSeconds ?? 0) * 1000;
    return Math.min(duration, Date.parse(spec.renewTime ?? '') + duration - (Date.now() + this.client.skew)) || 0;
  }

  /** By the cluster's clock, which is the one that two machines share. */
  private stamp(): string {
    return new Date(Date.now() + this.client.skew).toISOString().replace('Z', '000Z');
  }

  private nextSafeUntil(): number {
    return Date.now() + this.deadlines.lease * 0.75;
  }

  private async keepRenewing(): Promise<void> {
    const signal = AbortSignal.any([this.releasing.signal, this.lost.signal]);
    const every = this.deadlines.lease / 3;
    for (await pause(every, signal); !signal.aborted; await pause(every, signal))
      await this.renew(every, signal).catch(() => undefined);
  }

  private async renew(retryFor: number, signal: AbortSignal | undefined): Promise<void> {
    const safeUntil = this.nextSafeUntil();
    const patch = [
      { op: 'test', path: '/spec/holderIdentity', value: this.holder },
      { op: 'replace', path: '/spec/renewTime', value: this.stamp() },
    ];
    try {
      await this.client.patch(LEASE, patch, { retryFor, signal });
    } catch (error) {
      if (!hasStatus(error, 404, 422)) throw error;
      return this.lose();
    }
    this.safeUntil = Math.max(this.safeUntil, safeUntil);
    // The retries took so long that the time we wrote is already stale.
    if (Date.now() >= this.safeUntil) await this.renew(retryFor, signal);
  }

  private lose(): void {
    if (!this.releasing.signal.aborted)
      this.lost.abort(
        new Stop('inconclusive', `This run lost its Lease ${JOURNAL_NAMESPACE}/${LEASE.name}, and stopped writing.`),
      );
  }
}
