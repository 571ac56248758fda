import type { Client, RequestOptions } from './client.js';
import { hasStatus, ignoring } from './errors.js';
import { pause } from '../base/pause.js';
import { pathOf, pods } from './resources.js';

export interface Container {
  namespace: string;
  pod: string;
  container: string;
}

export interface LogReader {
  /** `at` is when the line was written, in epoch ms. */
  line(text: string, at: number): void;
  /** Reading failed with `error`, or has caught up again. */
  broken(error: unknown): void;
}

export const BACKLOG_LINES = 2000;
const STAMPED = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.(\d+))?(Z|[+-]\d\d:\d\d) ?(.*)/s;

/** Splits off the timestamp that the kubelet puts before a line. `order` sorts to the nanosecond. */
export function splitStamp(line: string): { at: number; order: string; text: string } | undefined {
  const [, seconds, fraction = '', zone, text = ''] = STAMPED.exec(line) ?? [];
  const whole = Date.parse(`${seconds}${zone}`);
  if (Number.isNaN(whole)) return undefined;
  const nanos = fraction.padEnd(9, '0');
  return { at: whole + Number(nanos.slice(0, 3)), order: `${whole}.${nanos}`, text };
}

export function readLog(
  client: Client,
  { namespace, pod, container }: Container,
  options: RequestOptions,
): Promise<string> {
  const path = `${pathOf({ resource: pods, namespace, name: pod })}/log`;
  return client.text('GET', path, undefined, { ...options, query: { container, ...options.query } });
}

/** Each line of a container's log once, in order, across broken connections and restarts. */
export class LogFollower {
  private readonly stopping = new AbortController();
  private last: { at: number; order: string; texts: Set<string> } | undefined;

  constructor(
    private readonly client: Client,
    private readonly source: Container,
    private readonly reader: LogReader,
    private readonly renewAfter: number,
    /** Epoch ms. Without it, the log is read from its recent past. */
    private readonly since?: number,
  ) {}

  /** Resolves once the recent past has been read. */
  async start(patience?: number): Promise<void> {
    await this.catchUp(patience);
    void this.follow();
  }

  /**
   * Resolves once all that was written before this call has been read, or the reader has been told why not.
   * `patience` shortens the time for which a kubelet that does not answer is asked again, in milliseconds.
   */
  async catchUp(patience?: number): Promise<void> {
    const { signal } = this.stopping;
    try {
      const limits = patience
        ? { timeout: patience, retryFor: patience / 3 }
        : { retryFor: this.client.retryPolicy.timeout * 1.5 };
      const options = { query: this.position(), signal, ...limits };
      // 400 and 404: the container is not running, or its pod has just gone.
      const text = await readLog(this.client, this.source, options).catch(ignoring(400, 404));
      for (const line of text?.split('\n') ?? []) this.deliver(line);
      this.reader.broken(undefined);
    } catch (error) {
      if (!signal.aborted) this.reader.broken(error);
    }
  }

  stop(): void {
    this.stopping.abort();
  }

  private position(): RequestOptions['query'] {
    const from = this.last?.at ?? this.since;
    const since = from && new Date(from).toISOString().replace(/\.\d+/, '');
    return { timestamps: true, ...(since ? { sinceTime: since } : { tailLines: BACKLOG_LINES }) };
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    const { namespace, pod, container } = this.source;
    const path = `${pathOf({ resource: pods, namespace, name: pod })}/log`;
    for (let failures = 0; !signal.aborted;) {
      const began = Date.now();
      const options = { query: { container, follow: true, ...this.position() }, signal, timeout: this.renewAfter };
      const refused = await this.client
        .lines(path, options, (line) => this.deliver(line))
        .then(
          () => false,
          (error) => hasStatus(error, 403),
        );
      failures = Date.now() - began > 5000 ? 0 : failures + 1;
      await pause(refused ? this.renewAfter : Math.min(100 * 2 ** failures, 5000), signal);
    }
  }

  private deliver(line: string): void {
    const stamped = splitStamp(line);
    if (!stamped || this.stopping.signal.aborted) return;
    const { at, order, text } = stamped;
    if (!this.last || order > this.last.order) this.last = { at, order, texts: new Set() };
    else if (order < this.last.order || this.last.texts.has(text)) return;
    this.last.texts.add(text);
    this.reader.line(text, at);
  }
}
