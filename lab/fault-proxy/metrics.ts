import { once } from 'node:events';
import { Agent, get, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { connect, type ConnectionOptions } from 'node:tls';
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

/**
 * How the lab identifies itself to a metrics server. controller-runtime asks the API server about the token. library-go
 * does too, but only if its ServiceAccount may, and it accepts a certificate of the cluster's client CA in any case.
 */
export interface Scraper {
  token: string;
  certificate?: { cert: string; key: string };
}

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
/** A port that serves other metrics may be a controller's that has yet to win its leader election. */
const RETRY_METRICS_AFTER = 3000;

/** The workqueues in a page of Prometheus metrics. */
export function parseQueues(page: string): Queues {
  const queues: Queues = new Map();
  for (const [, metric = '', labels = '', value] of page.matchAll(SAMPLE)) {
    const counters = queues.get(labels) ?? { added: 0, finished: 0, delayed: 0, inProgress: 0 };
    queues.set(labels, { ...counters, [COUNTERS[metric] ?? '']: Number(value) });
  }
  return queues;
}

const withQueues = (queues: Queues | undefined) => (queues?.size ? queues : undefined);

/** Keeps one connection to a port of a container, since each new one costs a process. */
class ContainerAgent extends Agent {
  constructor(
    private readonly dial: () => Promise<Socket | undefined>,
    private readonly tls: ConnectionOptions | undefined,
  ) {
    super({ keepAlive: true, maxSockets: 1 });
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: Socket) => void): undefined {
    void this.dial().then((socket) => {
      if (!socket) done?.(new Error('Nothing listens there.'), undefined as never);
      // The connection leads into that one container, and its certificate is often self-signed.
      else done?.(null, this.tls ? connect({ ...this.tls, socket, rejectUnauthorized: false }) : socket);
    });
    return undefined;
  }
}

/** Reads the workqueue metrics of one container, from whichever of its ports serves them. */
export class MetricsReader {
  private agent: Agent | undefined;
  private readonly retryAt = new Map<number, number>();

  constructor(
    private readonly container: Listener,
    private readonly scraper: Scraper,
  ) {}

  /** Undefined if the container shows no workqueue. */
  async read(): Promise<Queues | undefined> {
    if (this.agent) return withQueues(await this.scrape(this.agent));
    const { cert, key } = this.scraper.certificate ?? {};
    for (const port of this.container.ports()) {
      if (Date.now() < (this.retryAt.get(port) ?? 0)) continue;
      let servesMetrics = false;
      for (const tls of [{ cert, key }, undefined]) {
        const agent = new ContainerAgent(() => this.container.dial(port), tls);
        const queues = await this.scrape(agent);
        servesMetrics ||= queues !== undefined;
        if (withQueues(queues)) {
          this.agent = agent;
          return queues;
        }
        agent.destroy();
      }
      this.retryAt.set(port, Date.now() + (servesMetrics ? RETRY_METRICS_AFTER : RETRY_PORT_AFTER));
    }
    return undefined;
  }

  /** Undefined unless the port serves metrics. */
  private async scrape(agent: Agent): Promise<Queues | undefined> {
    const headers = { authorization: `Bearer ${this.scraper.token}` };
    try {
      const request = get({ agent, path: '/metrics', headers, signal: AbortSignal.timeout(SCRAPE_TIMEOUT) });
      const [reply] = (await once(request, 'response')) as [IncomingMessage];
      const queues = parseQueues(await text(reply));
      return reply.statusCode === 200 ? queues : undefined;
    } catch {
      return undefined;
    }
  }
}
