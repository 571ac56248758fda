import { formatDuration } from '../../base/durations.js';
import type { Entry, LandedFault, NodeEffect } from '../../history/entries.js';
import type { Account, Books, Standing } from './account.js';
import type { SeenSymptom, Symptoms } from './symptoms.js';
import { ContainerWitness, KubeletWitness, type Witness } from './witnesses.js';

/** What has yet to come back, since when, and how many milliseconds it gets once the fault is over. */
interface Awaited {
  what: string;
  since: number;
  limit: number;
}

/**
 * The account of a fault on a node. It is resolved once the fault has been seen to land, what it stopped is back, and each
 * symptom has ended. Any operator may have pods on that node, so a ClusterOperator that turns unhealthy is a symptom too.
 */
export class NodeAccount implements Account {
  private readonly witness: Witness;
  private overdue: Awaited | undefined;

  constructor(
    readonly fault: LandedFault,
    private readonly effect: NodeEffect,
    private readonly symptoms: Symptoms,
    private readonly books: Books,
  ) {
    this.witness = effect.container
      ? new ContainerWitness(effect.container)
      : new KubeletWitness(effect.node, fault.sentAt, books.clock);
  }

  /** What shows that the fault has landed, once something does. */
  get proof(): string | undefined {
    return this.witness.proof;
  }

  observe(entry: Entry): void {
    this.witness.observe(entry);
    if ('tick' in entry) this.overdue ??= this.dueAt(entry.tick);
  }

  wantsTick(now: number): boolean {
    return !this.overdue && (this.witness.wantsTick(now) || this.dueAt(now) !== undefined);
  }

  standing(): Standing {
    const { overdue, proof, fault } = this;
    if (!proof) return { outcome: overdue ? 'open' : 'pending', shown: `shows no sign that the fault landed` };
    const hit = `was hit (${proof})`;
    if (overdue) {
      const shown = `${hit}, and the cluster had not recovered ${formatDuration(overdue.limit)} after the fault's end: ${overdue.what}`;
      return { outcome: 'failed', shown };
    }
    const [awaited] = this.awaited();
    if (awaited) return { outcome: 'pending', shown: `${hit}, and the cluster has not recovered yet: ${awaited.what}` };
    const ends = this.ownSymptoms().map(({ endedAt = 0 }) => endedAt);
    const resolvedAt = Math.max(this.witness.backAt ?? 0, ...ends);
    const shown = `${hit}, and the cluster had recovered ${formatDuration(resolvedAt - fault.sentAt)} after the step began`;
    return { outcome: 'resolved', shown, resolvedAt };
  }

  /** A symptom that begins after all has been well for a while is not this fault's, and the checks judge it as usual. */
  private ownSymptoms(): SeenSymptom[] {
    const own: SeenSymptom[] = [];
    let wellSince = this.witness.backAt ?? Infinity;
    for (const symptom of this.symptoms.withReportsSince(this.fault.sentAt)) {
      if (symptom.began > wellSince + this.books.deadlines.degraded) break;
      own.push(symptom);
      wellSince = Math.max(wellSince, symptom.endedAt ?? Infinity);
    }
    return own;
  }

  private awaited(): Awaited[] {
    const { witness, fault, effect } = this;
    const { podStart, nodeReady } = this.books.deadlines;
    const itself = { what: witness.lack, since: fault.sentAt, limit: effect.container ? podStart : nodeReady };
    const lasting = this.ownSymptoms().filter(({ endedAt }) => endedAt === undefined);
    return [
      ...(witness.backAt === undefined ? [itself] : []),
      ...lasting.map(({ what, began }) => ({ what, since: began, limit: nodeReady })),
    ];
  }

  private dueAt(now: number): Awaited | undefined {
    const over = this.fault.sentAt + this.effect.lasts;
    return this.awaited().find(({ since, limit }) => this.books.clock.elapsed(Math.max(since, over), now) >= limit);
  }
}
