import { pause, sharedAbort } from '../../base/pause.js';
import type { Client } from '../../kube/client.js';
import { proxyFor } from '../../kube/proxy.js';
import { resource } from '../../kube/resources.js';
import { Transport, type Connection } from '../../kube/transport.js';
import type { KubeObject } from '../../kube/types.js';
import {
  BACKENDS,
  CONNECTION_TYPES,
  samplerName,
  type Backend,
  type ConnectionType,
} from '../../openshift/backends.js';
import type { History } from './history.js';
import { probe } from './probe.js';

/** In milliseconds. */
const SAMPLE_EVERY = 1000;
/** A route behind a firewall never answers, and must not hold up every scenario until its request is given up. */
const LONGEST_START = 3000;

type Route = KubeObject & { status?: { ingress?: { host?: string }[] } };
const routes = resource<Route>('route.openshift.io/v1', 'Route');

/** Asks each backend once a second on a new connection, and once on a reused one. Each answer becomes an entry of the history. */
export class Samplers {
  private readonly stopping = sharedAbort();
  private readonly timers: NodeJS.Timeout[] = [];
  private readonly transports: Transport[] = [];
  /** By sampler: resolves once all that it has asked so far is in the history. */
  private readonly noted = new Map<string, Promise<void>>();

  constructor(
    private readonly client: Client,
    private readonly history: History,
  ) {}

  /** Resolves once each backend has given its first answer. One that fails that first request is asked no more. */
  async start(): Promise<void> {
    const started = new AbortController();
    const startAll = BACKENDS.map(async (backend: Backend) => {
      const connection = await this.connectionTo(backend).catch(() => undefined);
      if (connection) await Promise.all(CONNECTION_TYPES.map((type) => this.keepSampling(backend, connection, type)));
    });
    void Promise.all(startAll).then(() => started.abort());
    await pause(LONGEST_START, AbortSignal.any([started.signal, this.stopping.signal]));
  }

  /** Resolves once each request so far has been answered or given up. Until then, an outage may be going unseen. */
  async catchUp(): Promise<void> {
    await Promise.all(this.noted.values());
  }

  stop(): void {
    this.stopping.abort();
    for (const timer of this.timers) clearInterval(timer);
    for (const transport of this.transports) transport.close();
  }

  /** Undefined for a route that no router has admitted. */
  private async connectionTo({ route }: Backend): Promise<Connection | undefined> {
    const { client } = this;
    if (!route) return client.connection;
    const options = { signal: this.stopping.signal, retryFor: LONGEST_START };
    const found = await client.get({ resource: routes, namespace: route.namespace, name: route.name }, options);
    const host = found?.status?.ingress?.find((ingress) => ingress.host)?.host;
    if (!host) return undefined;
    const server = new URL(`https://${host}`).origin;
    return {
      server,
      proxy: client.connection.proxy ?? proxyFor(server, undefined, process.env),
      // Like origin, we send a route nothing secret, and so need not know the CA that signs its certificate.
      credentials: () => Promise.resolve({ headers: {}, rejectUnauthorized: false }),
    };
  }

  private async keepSampling(backend: Backend, connection: Connection, type: ConnectionType): Promise<void> {
    const { history, stopping } = this;
    if (stopping.signal.aborted) return;
    const transport = new Transport(connection);
    this.transports.push(transport);
    const name = samplerName(backend.name, type);
    // Requests overlap, so that a slow one does not delay the next. They are noted in the order in which they began.
    const sample = async () => {
      const at = history.now();
      const failure = await probe(transport, backend, type, stopping.signal);
      return { backend: name, at, ms: history.now() - at, ...failure };
    };
    const first = await sample();
    if (stopping.signal.aborted) return;
    history.note({ sample: first });
    if (first.error !== undefined) return;
    const next = async () => {
      const [, answer] = await Promise.all([this.noted.get(name), sample()]);
      if (!stopping.signal.aborted) history.note({ sample: answer });
    };
    this.timers.push(setInterval(() => this.noted.set(name, next()), SAMPLE_EVERY));
  }
}
