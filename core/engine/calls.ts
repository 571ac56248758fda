import { setImmediate } from 'node:timers/promises';
import { specFrameOf, specLineOf } from './spec-line.js';

/** One call of a scenario's body into the API. */
interface BodyCall {
  name: string;
  /** Made for its stack, which is read only if something goes wrong. */
  origin: Error;
}

/** Tells when someone waits for it. `await` calls the `then` of any promise that is not a plain one. */
class WatchedPromise<T> extends Promise<T> {
  onAwaited = () => {};

  static override get [Symbol.species]() {
    return Promise;
  }

  // oxlint-disable-next-line unicorn/no-thenable -- It is a promise.
  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.onAwaited();
    return super.then(onValue, onError);
  }
}

/** Knows which of a body's calls it did not await, and from which line each error comes. */
export class Calls {
  private readonly unawaited = new Set<BodyCall>();
  private readonly running = new Map<BodyCall, Promise<unknown>>();
  private readonly origins = new WeakMap<object, Error>();
  private readonly strayErrors = new Map<BodyCall, unknown>();

  track<T>(name: string, work: () => Promise<T>, origin = new Error()): Promise<T> {
    const call = { name, origin };
    const result = (async () => work())().catch((error: unknown) => {
      if (error instanceof Object && !this.origins.has(error)) this.origins.set(error, call.origin);
      if (this.unawaited.has(call)) this.strayErrors.set(call, error);
      throw error;
    });
    const watched = new WatchedPromise<T>((resolve) => resolve(result));
    // Its error is ours to report, and must not end the process as an unhandled one.
    const ended = watched.then(undefined, () => undefined);
    this.running.set(call, ended);
    void ended.then(() => this.running.delete(call));
    this.unawaited.add(call);
    watched.onAwaited = () => void this.unawaited.delete(call);
    return watched;
  }

  /** To be called when the body has returned. Waits for what it left running, and throws the first error of that. */
  async finish(): Promise<void> {
    // Whoever awaits one of these, the body did not wait for them in turn.
    while (this.running.size > 0) {
      for (const call of this.running.keys()) this.unawaited.add(call);
      await Promise.all(this.running.values());
      await setImmediate();
    }
    for (const [call, error] of this.strayErrors) if (this.unawaited.has(call)) throw error;
  }

  /** A sentence on the first call that nobody awaited. */
  forgotten(): string | undefined {
    const [call] = this.unawaited;
    return (
      call &&
      `The call of ${call.name}() at ${specLineOf(call.origin) ?? 'an unknown line'} was not awaited. Put "await" before it.`
    );
  }

  /** The line of the spec whose call began last, of those that are running. */
  currentLine(): string | undefined {
    return specLineOf([...this.running.keys()].at(-1)?.origin);
  }

  /** The frame of a stack at which the spec caused this error. */
  frameOf(error: unknown): string | undefined {
    return specFrameOf(error) ?? specFrameOf(this.origins.get(Object(error) as object));
  }

  /** The line of the spec that caused this error. */
  lineOf(error: unknown): string | undefined {
    return specLineOf(error) ?? specLineOf(this.origins.get(Object(error) as object));
  }
}
