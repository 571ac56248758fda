import type { Entry } from '../entries.js';
import type { Scrubber } from '../scrubber.js';
import { View } from '../view.js';

type Unstamped<E> = E extends Entry ? Omit<E, 't'> : never;

/** A live, append-only history. It keeps only the latest state; whoever wants the entries listens. */
export class History {
  readonly view = new View();
  /** Epoch ms, by the cluster's clock, so that an object's timestamps can be placed on our axis. */
  readonly startedAt: number;
  private readonly origin = performance.now();
  private readonly listeners = new Set<(entry: Entry) => void>();

  constructor(
    readonly scrubber: Scrubber,
    skew: number,
  ) {
    this.startedAt = Date.now() + skew;
  }

  now(): number {
    return Math.round(performance.now() - this.origin);
  }

  /** Returns the function that stops listening. */
  listen(listener: (entry: Entry) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  append(entry: Entry): void {
    this.view.observe(entry);
    for (const listener of this.listeners) listener(entry);
  }

  note(entry: Unstamped<Entry>): void {
    this.append({ t: this.now(), ...entry });
  }
}
