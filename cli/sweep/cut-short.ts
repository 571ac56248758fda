import { EventEmitter, once } from 'node:events';
import type { RunOutcome } from '../../core/engine/runner.js';
import type { Case } from './cases.js';

/**
 * Collects the cases that have failed before their deadline, because no sync of the operator repaired the object. An
 * operator may still repair one on a timer outside its workqueues, so their damage gets one whole deadline together.
 */
export class CutShortCases {
  private readonly unfinished: Set<Case>;
  private readonly failed = new Set<Case>();
  private readonly handedOut = new Set<Case>();
  private readonly events = new EventEmitter();

  constructor(cases: Case[]) {
    this.unfinished = new Set(cases.filter(({ mustHeal }) => mustHeal));
  }

  /** A later outcome of a case replaces an earlier one. */
  note(sweepCase: Case, { unrepaired }: Pick<RunOutcome, 'unrepaired'>): void {
    if (unrepaired === 'after a restart') this.failed.add(sweepCase);
    else this.failed.delete(sweepCase);
    // Its worker still has to tidy up, which the others need not wait for.
    if (unrepaired) this.done(sweepCase);
  }

  done(sweepCase: Case): void {
    this.unfinished.delete(sweepCase);
    this.events.emit('done');
  }

  /** The cases that have not ended will never run. */
  close(): void {
    for (const sweepCase of this.unfinished) this.done(sweepCase);
  }

  /**
   * Resolves once each case has an outcome, with the early failures that no earlier call has returned. Each group fits into one
   * lab, where an object cannot be both changed and deleted.
   */
  async groups(): Promise<Case[][]> {
    while (this.unfinished.size > 0) await once(this.events, 'done');
    const all = [...this.failed].filter((sweepCase) => !this.handedOut.has(sweepCase));
    for (const sweepCase of all) this.handedOut.add(sweepCase);
    const changed = new Set(all.filter(({ patch }) => patch).map(({ target }) => target));
    const apart = all.filter(({ patch, target }) => !patch && changed.has(target));
    return [all.filter((sweepCase) => !apart.includes(sweepCase)), apart].filter((group) => group.length > 0);
  }
}
