import { formatDuration } from '../../base/durations.js';
import type { Drift, LandedFault } from '../../history/entries.js';
import type { Account, Books, MetAssertion, Standing } from './account.js';
import type { OperatorWork } from './operator-work.js';

/**
 * The account of a change that may stay: a setting, an input, or an object of a person's or of our own. It is resolved
 * by an assertion of the author's that shows something, or by a sign that an operator has taken the change up.
 */
export class Stimulus implements Account {
  /** The author has said, by `toStay()`, that nobody may take the change back. */
  mustStay = false;
  private revertedAt: number | undefined;
  private uptake: { t: number; shown: string } | undefined;

  constructor(
    readonly fault: LandedFault,
    private readonly books: Books,
  ) {}

  observe({ isReverted }: Drift, t: number): void {
    if (isReverted) this.revertedAt ??= t;
  }

  /** To be called whenever `work` has seen more. */
  lookForUptake(work: OperatorWork): void {
    this.uptake ??= work.answerTo(this.fault);
  }

  standing(): Standing {
    const { fault, revertedAt, uptake } = this;
    if (this.mustStay && revertedAt !== undefined) {
      const after = formatDuration(Math.max(0, revertedAt - fault.sentAt));
      return {
        outcome: 'failed',
        shown: `was expected to stay as the scenario left it, but was changed back after ${after}`,
      };
    }
    const answers = this.books.assertions.filter((assertion) => this.isAnsweredBy(assertion));
    const reaction = answers.find(({ proof }) => proof.shows === 'reaction');
    if (reaction)
      return {
        outcome: 'resolved',
        shown: `was changed, and the cluster reacted ("${reaction.title}")`,
        resolvedAt: timeOf(reaction),
      };
    if (uptake) return { outcome: 'resolved', shown: `was changed, and ${uptake.shown}`, resolvedAt: uptake.t };
    const [held] = answers;
    if (held)
      return {
        outcome: 'resolved',
        shown: `was changed, and the cluster held ("${held.title}")`,
        resolvedAt: fault.sentAt,
      };
    return { outcome: 'open', shown: 'was changed, and nothing was seen to react' };
  }

  /** The repair of other damage says nothing of this change. */
  private isAnsweredBy(assertion: MetAssertion): boolean {
    const { proof, lapse, about = [] } = assertion;
    if (proof.shows === 'nothing' || lapse || timeOf(assertion) < this.fault.sentAt) return false;
    const isDamaged = (object: string) =>
      this.books.accounts.some(({ fault }) => fault.kind === 'damage' && fault.object === object);
    return proof.shows === 'held' || about.length === 0 || !about.every(isDamaged);
  }
}

function timeOf({ proof, t }: MetAssertion): number {
  return (proof.shows === 'reaction' ? proof.at : undefined) ?? t;
}
