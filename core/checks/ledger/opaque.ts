import { formatDuration } from '../../base/durations.js';
import type { LandedFault } from '../../history/entries.js';
import type { Account, Books, Standing } from './account.js';
import type { SeenSymptom, Symptoms } from './symptoms.js';

/**
 * The account of a step whose effect we cannot see, such as `oc exec` or a debug pod. A command that did nothing looks
 * just like one that the cluster has got over, so it is resolved only by a symptom that was seen, and has ended.
 */
export class Opaque implements Account {
  private overdue: SeenSymptom | undefined;

  constructor(
    readonly fault: LandedFault,
    private readonly symptoms: Symptoms,
    private readonly books: Books,
  ) {}

  wantsTick(now: number): boolean {
    return !this.overdue && this.dueAt(now) !== undefined;
  }

  tick(t: number): void {
    this.overdue ??= this.dueAt(t);
  }

  standing(): Standing {
    const seen = this.symptoms.since(this.fault.sentAt);
    if (this.overdue)
      return {
        outcome: 'failed',
        shown: `was followed by a symptom that had not ended after ${formatDuration(this.limitOf(this.overdue))}: ${this.overdue.what}`,
      };
    const lasting = seen.find(({ endedAt }) => endedAt === undefined);
    if (lasting) return { outcome: 'pending', shown: `was followed by a symptom that has not ended: ${lasting.what}` };
    const [first] = seen;
    if (!first)
      return {
        outcome: 'open',
        shown:
          'had no effect that could be seen: no restart, outage or new leader, and no node or pod that stopped being Ready',
      };
    const resolvedAt = Math.max(...seen.map(({ endedAt = 0 }) => endedAt));
    const after = formatDuration(resolvedAt - this.fault.sentAt);
    return {
      outcome: 'resolved',
      shown: `had an effect (${first.what}), and the cluster recovered in ${after}`,
      resolvedAt,
    };
  }

  /** Only once the steps are over, since a later one may be what ends the symptom, as by starting a kubelet again. */
  private dueAt(now: number): SeenSymptom | undefined {
    const { stepsEndedAt, clock } = this.books;
    if (stepsEndedAt === undefined) return undefined;
    const isDue = (symptom: SeenSymptom) =>
      symptom.endedAt === undefined &&
      clock.elapsed(Math.max(symptom.began, stepsEndedAt), now) >= this.limitOf(symptom);
    return this.symptoms.since(this.fault.sentAt).find(isDue);
  }

  /** Once a node has been hit, as by a reboot, its pods have to wait for it. */
  private limitOf({ began }: SeenSymptom): number {
    const { nodeReady, podStart } = this.books.deadlines;
    return this.books.isNodeDisturbedAt(began) ? nodeReady : podStart;
  }
}
