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
  private readonly events = new EventEmitter();

  constructor(cases: Case[]) {
    this.unfinished = new Set(cases.filter(({ mustHeal }) => mustHeal));
  }

  /** A later outcome of a case replaces an earlier one. */
  note(sweepCase: Case, { unrepaired }: Pick<RunOutcome, 'unrepaired'>): void {
    if (unrepaired === 'after a restart') this.failed.add(sweepCase);
    else this.failed.delete(sweepCase);
  }

  /** These cases have ended, or will never run. */
  done(...cases: Case[]): void {
    for (const sweepCase of cases) this.unfinished.delete(sweepCase);
    this.events.emit('done');
  }

  /** Resolves once no more can come, with groups that fit into one lab. An object cannot be both changed and deleted in one. */
  async groups(): Promise<Case[][]> {
    while (this.unfinished.size > 0) await once(this.events, 'done');
    const all = [...this.failed];
    const changed = new Set(all.filter(({ patch }) => patch).map(({ target }) => target));
    const apart = all.filter(({ patch, target }) => !patch && changed.has(target));
    return [all.filter((sweepCase) => !apart.includes(sweepCase)), apart].filter((group) => group.length > 0);
  }
}
