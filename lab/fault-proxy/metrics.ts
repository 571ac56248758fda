import { once } from 'node:events';
import { Agent, get, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { connect } from 'node:tls';
import type { Listener } from '../node/isolation/dial.js';

/** The counters of one of client-go's workqueues, since its process started. */
export interface QueueCounters {
  added: number;
  finished: number;
  /** Items that were put off, to be added later: after an error, or by `RequeueAfter`. */
  delayed: number;
  /** How long the items that are in a worker's hands have been there, in seconds. */
  inProgress: number;
}

/** By the queue's labels. */
export type Queues = Map<string, QueueCounters>;

const COUNTERS: Record<string, keyof QueueCounters | undefined> = {
  adds_total: 'added',
  work_duration_seconds_count: 'finished',
  retries_total: 'delayed',
  unfinished_work_seconds: 'inProgress',
};
const SAMPLE = new RegExp(String.raw`^workqueue_(${Object.keys(COUNTERS).join('|')})\{(.*)\} (\S+)$`, 'gm');

const SCRAPE_TIMEOUT = 10_000;
/** A port that has shown no queues is left alone for this long. It may be a webhook's, which logs each stray request. */
const RETRY_PORT_AFTER = 60_000;

/** The workqueues in a page of Prometheus metrics. */
export function parseQueues(page: string): Queues {
  const queues: Queues = new Map();
  for (const [, metric = '', labels = '', value] of page.matchAll(SAMPLE)) {
    const counters = queues.get(labels) ?? { added: 0, finished: 0, delayed: 0, inProgress: 0 };
    queues.set(labels, { ...counters, [COUNTERS[metric] ?? '']: Number(value) });
  }
  return queues;
}

/** Keeps one connection to a port of a container, since each new one costs a process. */
class ContainerAgent extends Agent {
  constructor(
    private readonly dial: () => Promise<Socket | undefined>,
    private readonly usesTls: boolean,
  ) {
    super({ keepAlive: true, maxSockets: 1 });
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: Socket) => void): undefined {
    void this.dial().then((socket) => {
      if (!socket) done?.(new Error('Nothing listens there.'), undefined as never);
      // The connection leads into that one container, and its certificate is often self-signed.
      else done?.(null, this.usesTls ? connect({ socket, rejectUnauthorized: false }) : socket);
    });
    return undefined;
  }
}

/** Reads the workqueue metrics of one container, from whichever of its ports serves them. */
export class MetricsReader {
  private agent: Agent | undefined;
  private readonly triedAt = new Map<number, number>();

  constructor(
    private readonly container: Listener,
    /** library-go and controller-runtime serve their metrics only to a user whom the API server vouches for. */
    private readonly token: string,
  ) {}

  /** Undefined if the container shows no workqueue. */
  async read(): Promise<Queues | undefined> {
    if (this.agent) return this.scrape(this.agent);
    for (const port of this.container.ports()) {
      if (Date.now() - (this.triedAt.get(port) ?? 0) < RETRY_PORT_AFTER) continue;
      for (const usesTls of [true, false]) {
        const agent = new ContainerAgent(() => this.container.dial(port), usesTls);
        const queues = await this.scrape(agent);
        if (queues) {
          this.agent = agent;
          return queues;
        }
        agent.destroy();
      }
      this.triedAt.set(port, Date.now());
    }
    return undefined;
  }

  private async scrape(agent: Agent): Promise<Queues | undefined> {
    const headers = { authorization: `Bearer ${this.token}` };
    try {
      const request = get({ agent, path: '/metrics', headers, signal: AbortSignal.timeout(SCRAPE_TIMEOUT) });
      const [reply] = (await once(request, 'response')) as [IncomingMessage];
      const queues = parseQueues(await text(reply));
      return queues.size > 0 ? queues : undefined;
    } catch {
      return undefined;
    }
  }
}
