import { setImmediate } from 'node:timers/promises';
import { debuglog } from 'node:util';
import { messageOf } from '../../core/base/errors.js';
import type { Resource } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { LabApi } from './lab-api.js';

const RETRY = 1000;

/** Prints under `NODE_DEBUG=lab`. */
export const debug = debuglog('lab');

/** A level-driven controller: it syncs when something that concerns it changes, and now and then besides. */
export class SyncLoop {
  private dirty = false;
  private alarm: (() => void) | undefined;

  constructor(
    private readonly cluster: LabApi,
    private readonly sync: () => Promise<unknown>,
    private readonly concerns: (resource: Resource, object: KubeObject) => boolean,
  ) {}

  wake(): void {
    this.dirty = true;
    this.alarm?.();
  }

  /** Resolves when `signal` has aborted and the last sync has ended. A sync that fails is tried again. */
  async run(signal: AbortSignal): Promise<void> {
    this.cluster.subscribe((resource, object) => this.concerns(resource, object) && this.wake(), signal);
    signal.addEventListener('abort', () => this.wake());
    while (!signal.aborted) {
      this.dirty = false;
      let rest = this.cluster.timings.resync;
      try {
        if (this.cluster.current) await this.sync();
        else rest = 100;
      } catch (error) {
        debug('a sync failed: %s', messageOf(error));
        rest = RETRY;
      }
      if (!this.dirty) await this.sleep(rest);
      // A burst of events makes one sync.
      await setImmediate();
    }
  }

  private sleep(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.alarm = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}

/** Like `Promise.all`, but a failure waits for the others, so that no work is left running beside the next sync. */
export async function together(work: Promise<unknown>[]): Promise<void> {
  const failure = (await Promise.allSettled(work)).find((result) => result.status === 'rejected');
  if (failure) throw failure.reason;
}
