import { configMaps, leases, pods } from '../kube/resources.js';
import { leaderIn } from '../openshift/leader.js';
import { operatorIn, type Operator } from '../openshift/operators/known.js';
import { containersOf, isOperatorPod } from '../openshift/pods.js';
import { isObject, type Entry, type ObjectEntry } from './entries.js';

interface Pause {
  from: number;
  to: number;
}

/** Time as a progress deadline counts it: it stands still while the API is down or an operator is changing leader. */
export class ProgressClock {
  private readonly pauses: Pause[] = [];
  private readonly open = new Map<Operator | 'outage', Pause>();
  private readonly restarts = new Map<Operator, number>();

  /** A change of leader counts for `takeover` ms at most, or a dead operator would stop the clock for good. */
  constructor(private readonly takeover: number) {}

  observe(entry: Entry): void {
    if ('resource' in entry) {
      const operator = operatorIn(entry.object.metadata.namespace);
      if (operator && operator.home === entry.object.metadata.namespace) this.observeOperator(entry, operator);
    } else if ('outage' in entry) {
      if (entry.outage) this.begin('outage', entry.t, Infinity);
      else this.end('outage', entry.t);
    }
  }

  /** How much of the time between `from` and `to` counts. */
  elapsed(from: number, to: number): number {
    let paused = 0;
    let counted = from;
    for (const pause of this.pauses) {
      const end = Math.min(pause.to, to);
      paused += Math.max(0, end - Math.max(pause.from, counted));
      counted = Math.max(counted, end);
    }
    return to - from - paused;
  }

  private observeOperator(entry: ObjectEntry, operator: Operator): void {
    const { t, type, initial, object } = entry;
    if (isObject(entry, pods) && isOperatorPod(object, operator)) {
      const restarts = containersOf(entry.object).reduce((sum, container) => sum + container.restartCount, 0);
      if (!initial && (type !== 'MODIFIED' || restarts > (this.restarts.get(operator) ?? 0)))
        this.begin(operator, t, t + this.takeover);
      this.restarts.set(operator, restarts);
    } else if (
      !initial &&
      object.metadata.name === operator.lock &&
      [leases.id, configMaps.id].includes(entry.resource)
    ) {
      // Any write by a holder, a renewal too, shows that someone leads.
      if (type !== 'DELETED' && leaderIn(object)?.holderIdentity) this.end(operator, t);
      else this.begin(operator, t, t + this.takeover);
    }
  }

  private begin(cause: Operator | 'outage', from: number, to: number): void {
    if (this.open.has(cause)) return;
    const pause = { from, to };
    this.pauses.push(pause);
    this.open.set(cause, pause);
  }

  private end(cause: Operator | 'outage', t: number): void {
    const pause = this.open.get(cause);
    if (pause) pause.to = Math.min(pause.to, t);
    this.open.delete(cause);
  }
}
