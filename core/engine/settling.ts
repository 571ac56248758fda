import type { Ledger } from '../checks/ledger/ledger.js';
import type { History } from '../history/live/history.js';
import { events } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { settled } from '../openshift/settled.js';
import type { Observation } from '../openshift/state.js';

/** Follows since when all the operators that a scenario answers for have been settled. Its quiet period begins then. */
export class Settling {
  /** The last time at which one of them was unsettled, or began a rollout. */
  since = 0;
  private last: Observation | undefined;

  constructor(
    private readonly history: History,
    private readonly ledger: Ledger,
  ) {
    history.listen((entry) => {
      if ('resource' in entry && entry.resource !== events.id && ledger.accounts.length > 0) this.look();
    });
  }

  /** An operator cannot settle while the scenario keeps it stopped, holds a fault in its way, or expects it to be Degraded. */
  operators(): Operator[] {
    const { operators, involved, stopped, expectedDegraded, accounts } = this.ledger;
    const isHeldUp = (name: string) =>
      accounts.some(
        ({ fault }) =>
          fault.isHeld && fault.operator === name && this.ledger.damageIn(fault.object)?.isClosed === false,
      );
    return operators.all.filter(
      ({ name }) =>
        involved.has(name) && stopped.stopsOf(name).length === 0 && !expectedDegraded.has(name) && !isHeldUp(name),
    );
  }

  look(): Observation {
    const { history } = this;
    const time = history.startedAt + history.now();
    const all = this.operators().map((operator) => ({ name: operator.name, ...settled(history.view, operator, time) }));
    const busy = all.find(({ holds }) => !holds);
    const now = {
      holds: busy === undefined,
      seen: busy ? `${busy.name} has not settled: ${busy.seen}` : 'each is running, healthy and rolled out',
      mark: all.map(({ mark }) => mark).join(),
    };
    if (busy || (this.last && (!this.last.holds || this.last.mark !== now.mark))) this.since = history.now();
    this.last = now;
    return now;
  }
}
