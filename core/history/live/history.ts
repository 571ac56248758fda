import { WALL_CLOCK } from '../../base/clock.js';
import type { Entry } from '../entries.js';
import type { Scrubber } from '../scrubber.js';
import { View } from '../view.js';

export type Unstamped<E> = E extends Entry ? Omit<E, 't'> : never;

/** `entry` is redacted, and safe to record. `real` is the same as the cluster has it, and must not leave the process. */
type Listener = (entry: Entry, real: Entry) => void;

/** A live, append-only history. Its view has the latest state of the real objects; whoever wants the entries listens. */
export class History {
  readonly view = new View();
  /** Epoch ms, by the cluster's clock, so that an object's timestamps can be placed on our axis. */
  readonly startedAt: number;
  private readonly origin: number;
  private readonly listeners = new Set<Listener>();

  constructor(
    readonly scrubber: Scrubber,
    skew: number,
    /** The checks need no view, and a whole cluster's would be large. */
    private readonly keepsView = true,
    readonly clock = WALL_CLOCK,
  ) {
    this.origin = clock.now();
    this.startedAt = Date.now() + skew;
  }

  now(): number {
    return Math.round(this.clock.now() - this.origin);
  }

  /** Returns the function that stops listening. */
  listen(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  append(entry: Entry, real: Entry = entry): void {
    if (this.keepsView) this.view.observe(real);
    for (const listener of this.listeners) listener(entry, real);
  }

  note(entry: Unstamped<Entry>): void {
    this.append({ t: this.now(), ...entry });
  }
}
