import { nameOf } from '../checks/content-changes.js';
import type { ObjectEntry, WriteOutcome } from '../history/entries.js';
import { View } from '../history/view.js';
import type { History } from '../history/live/history.js';
import { events, isAtLeast, type Scope } from '../kube/resources.js';
import type { ClusterState } from '../openshift/state.js';
import type { WithConditions } from '../openshift/resources.js';

const MOST_ENTRIES = 5000;

/** A state of the cluster, and whether a write of ours brought it about. */
export interface PastState {
  state: ClusterState;
  isOurs: boolean;
  t?: number;
}

/**
 * The entry as if the object's controller had seen its latest generation at once. A test that only waits for
 * `observedGeneration` is then true all along, as it should be: a controller that has seen a change has not answered it.
 */
function caughtUp(entry: ObjectEntry<WithConditions>): ObjectEntry {
  const { metadata, status } = entry.object;
  if (!status || metadata.generation === undefined) return entry;
  const seen = <T extends object>(part: T): T =>
    'observedGeneration' in part ? { ...part, observedGeneration: metadata.generation } : part;
  const conditions = Array.isArray(status.conditions) && { conditions: status.conditions.map(seen) };
  return { ...entry, object: { ...entry.object, status: { ...seen(status), ...conditions } } as WithConditions };
}

/** Every state since our first fault. A quick repair is over before its assertion begins, and only these can show it. */
export class PastStates {
  /** The state before the first of `entries`. */
  private base: View | undefined;
  private readonly entries: ObjectEntry[] = [];
  private readonly outcomes = new Map<string, WriteOutcome[]>();
  private hasDropped = false;

  constructor(history: History) {
    history.listen((_, real) => {
      if ('write' in real && real.write.purpose !== 'nudge') this.base ??= history.view.copy();
      else if ('wrote' in real)
        this.outcomes.set(real.wrote.object, [...(this.outcomes.get(real.wrote.object) ?? []), real.wrote]);
      else if ('resource' in real && real.resource !== events.id) this.add(caughtUp(real));
    });
  }

  /** From that of our first write on. One view is used again for each. With `scopes`, only changes to those are given. */
  *since(scopes?: Scope[]): Generator<PastState> {
    const state = this.base?.copy() ?? new View();
    let hasBegun = this.hasDropped;
    if (hasBegun) yield { state, isOurs: false };
    for (const entry of this.entries) {
      state.observe(entry);
      const isOurs = this.writeOf(entry) !== undefined;
      const isInScope = scopes?.some(({ resource }) => resource.id === entry.resource) ?? true;
      if (isOurs || (hasBegun && isInScope)) yield { state, isOurs, t: entry.t };
      hasBegun ||= isOurs;
    }
  }

  /** As our last fault or undo left it. */
  afterLastWrite(): ClusterState {
    const state = this.base?.copy() ?? new View();
    const last = this.entries.findLastIndex((entry) => (this.writeOf(entry)?.purpose ?? 'nudge') !== 'nudge');
    for (const entry of this.entries.slice(0, last + 1)) state.observe(entry);
    return state;
  }

  /** Whether the latest version of this object is our doing. */
  isAsWeLeftIt(object: string): boolean {
    const last = this.entries.findLast((entry) => nameOf(entry) === object);
    return last !== undefined && this.writeOf(last) !== undefined;
  }

  private add(entry: ObjectEntry): void {
    if (!this.base) return;
    if (entry.initial) return this.base.observe(entry);
    const oldest = this.entries.push(entry) > MOST_ENTRIES && this.entries.shift();
    if (!oldest) return;
    this.base.observe(oldest);
    this.hasDropped = true;
  }

  private writeOf(entry: ObjectEntry): WriteOutcome | undefined {
    const { uid, resourceVersion, deletionTimestamp } = entry.object.metadata;
    const isGone = entry.type === 'DELETED' || deletionTimestamp !== undefined;
    return this.outcomes.get(nameOf(entry))?.findLast((write) => {
      if (write.uid !== uid || entry.t < write.sentAt) return false;
      if (write.resourceVersion === undefined) return isGone;
      // An undo may take several requests, and its outcome is that of the last.
      return write.purpose === 'undo'
        ? isAtLeast(write.resourceVersion, resourceVersion)
        : write.resourceVersion === resourceVersion;
    });
  }
}
