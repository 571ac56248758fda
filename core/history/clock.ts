import { configMaps, leases, pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import { leaderIn } from '../openshift/leader-record.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';
import { containersOf, isOperatorPod, isReady } from '../openshift/pods.js';
import { isObject, type Entry, type ObjectEntry } from './entries.js';

interface Pause {
  from: number;
  to: number;
  /** Whose deadlines stand still. In an outage of the API, everyone's do. */
  operator: string | undefined;
}

/** Time as a deadline counts it: it stands still while the API is down, or the operator concerned is changing leader. */
export class ProgressClock {
  private readonly pauses: Pause[] = [];
  private readonly open = new Map<string | undefined, Pause>();
  private readonly restarts = new Map<string, number>();
  private readonly readyPods = new Map<string, Set<string>>();

  constructor(
    private readonly operators: OperatorIndex,
    /** A change of leader counts for this many ms at most, or a dead operator would stop its clock for good. */
    private readonly takeover: number,
  ) {}

  observe(entry: Entry): void {
    if ('outage' in entry) {
      if (entry.outage) this.begin(undefined, entry.t, Infinity);
      else this.end(undefined, entry.t);
    }
    if (!('resource' in entry)) return;
    const { namespace, name } = entry.object.metadata;
    for (const operator of this.operators.allIn(namespace)) {
      if (operator.home !== namespace) continue;
      if (isObject(entry, pods) && isOperatorPod(entry.object, operator)) this.observePod(entry, operator);
      else if (name === operator.lock && [leases.id, configMaps.id].includes(entry.resource))
        this.observeLock(entry, operator);
    }
  }

  /** How much of the time between `from` and `to` counts, for a deadline that these operators are to meet. */
  elapsed(from: number, to: number, operators: readonly string[] = []): number {
    let paused = 0;
    let counted = from;
    for (const pause of this.pauses) {
      if (pause.operator !== undefined && !operators.includes(pause.operator)) continue;
      const end = Math.min(pause.to, to);
      paused += Math.max(0, end - Math.max(pause.from, counted));
      counted = Math.max(counted, end);
    }
    return to - from - paused;
  }

  private observePod({ t, type, initial, object: pod }: ObjectEntry<Pod>, { name, lock }: Operator): void {
    const restarts = containersOf(pod).reduce((sum, container) => sum + container.restartCount, 0);
    const hasRestarted = restarts > (this.restarts.get(name) ?? 0);
    this.restarts.set(name, restarts);
    const ready = this.readyPods.get(name) ?? new Set();
    this.readyPods.set(name, ready);
    if (type !== 'DELETED' && isReady(pod) && !pod.metadata.deletionTimestamp) ready.add(pod.metadata.name);
    else ready.delete(pod.metadata.name);
    if (initial) return;
    // Without a lock, an operator is at work whenever a pod of its is Ready.
    if (!lock && ready.size > 0) this.end(name, t);
    else if (!lock || type !== 'MODIFIED' || hasRestarted) this.begin(name, t, t + this.takeover);
  }

  private observeLock({ t, type, initial, object }: ObjectEntry, { name }: Operator): void {
    if (initial) return;
    // Any write by a holder, a renewal too, shows that someone leads.
    if (type !== 'DELETED' && leaderIn(object)?.holderIdentity) this.end(name, t);
    else this.begin(name, t, t + this.takeover);
  }

  /** Stops the time for whoever names `operator` to `elapsed`, until `end` or the time `to`. */
  begin(operator: string | undefined, from: number, to: number): void {
    if (this.open.has(operator)) return;
    const pause = { from, to, operator };
    this.pauses.push(pause);
    this.open.set(operator, pause);
  }

  end(operator: string | undefined, t: number): void {
    const pause = this.open.get(operator);
    if (pause) pause.to = Math.min(pause.to, t);
    this.open.delete(operator);
  }
}
