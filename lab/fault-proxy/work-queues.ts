import { setTimeout } from 'node:timers/promises';
import type { QueueState } from '../../core/engine/fault-protocol.js';
import type { Listener } from '../node/isolation/dial.js';
import { MetricsReader, type QueueCounters, type Queues, type Scraper } from './metrics.js';

/** Time for a watch event to reach the operator and be queued, on a busy machine, and for a quick retry to come. */
const REACTION = 1000;
const POLL = 500;

const NEW_QUEUE: QueueCounters = { added: 0, finished: 0, delayed: 0, inProgress: 0 };

/** Operators construct controllers that they never start, and informers fill those queues all the same. */
const hasNoWorker = ({ added, finished, inProgress }: QueueCounters) => added > 0 && finished === 0 && inProgress === 0;

/** Some controllers end most syncs with a retry: their operand never answers in a lab, or they always requeue. */
const alwaysRetries = ({ delayed, finished }: QueueCounters) => 2 * delayed >= finished;

/** What `WorkQueues` needs to know of an operator. */
export interface QueueOwner {
  /** The operator's running containers that talk to the API server. */
  containers(): Listener[];
  /** When it last changed something, or was still starting, in epoch ms. */
  busyAt(): number;
  scraper: Scraper;
}

/**
 * Tells from an operator's workqueue metrics when it has finished its work. A queue need not be empty, since periodic
 * syncs keep some of them busy. It must have finished as many items as had been added at one moment.
 */
export class WorkQueues {
  private readonly readers = new WeakMap<Listener, MetricsReader>();
  /** As they were when the operator was last done. */
  private lastDone: Queues | undefined;
  /** Learned from a process that has had time to start. In a new one, every queue looks like these at first. */
  private unstarted: Set<string> | undefined;

  constructor(private readonly owner: QueueOwner) {}

  /** Resolves once the operator has dealt with all that happened before this call, and has had nothing more to write. */
  async untilDone(signal: AbortSignal): Promise<QueueState> {
    for (let since = Math.max(Date.now(), this.owner.busyAt()); ; since = this.owner.busyAt()) {
      // This look has the operator's process run, and so take in the watch events that came before it.
      await setTimeout(Math.max(0, since + REACTION / 2 - Date.now()), undefined, { signal });
      if (this.owner.busyAt() > since) continue;
      const first = await this.read();
      await setTimeout(REACTION / 2, undefined, { signal });
      const last = first && (await this.catchUp(signal));
      if (this.owner.busyAt() > since) continue;
      if (!last) return 'unknown';
      const before = this.lastDone ?? first;
      this.lastDone = last;
      const hasPutOff = ([name, queue]: [string, QueueCounters]) =>
        queue.delayed > (before.get(name) ?? NEW_QUEUE).delayed && !alwaysRetries(queue);
      return [...last].some(hasPutOff) ? 'put off' : 'done';
    }
  }

  /** Waits until each queue has finished what is in it now, and returns the counters of that moment. */
  private async catchUp(signal: AbortSignal): Promise<Queues | undefined> {
    const target = await this.read();
    for (let now = target; target && now; now = await this.read()) {
      this.unstarted ??= new Set([...now].flatMap(([name, queue]) => (hasNoWorker(queue) ? name : [])));
      const isBehind = ([name, queue]: [string, QueueCounters]) =>
        queue.finished < Math.min(queue.added, (target.get(name) ?? NEW_QUEUE).added) &&
        !(this.unstarted?.has(name) && hasNoWorker(queue));
      if (![...now].some(isBehind)) return now;
      await setTimeout(POLL, undefined, { signal });
    }
    return undefined;
  }

  /** Undefined unless each container shows its queues. */
  private async read(): Promise<Queues | undefined> {
    const containers = this.owner.containers();
    const all: Queues = new Map();
    for (const container of containers) {
      const reader = this.readers.get(container) ?? new MetricsReader(container, this.owner.scraper);
      this.readers.set(container, reader);
      const queues = await reader.read();
      if (!queues) return undefined;
      for (const [labels, counters] of queues) all.set(`${container.name} ${labels}`, counters);
    }
    return containers.length > 0 ? all : undefined;
  }
}
