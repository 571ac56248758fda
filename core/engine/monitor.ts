import { setFlagsFromString } from 'node:v8';
import type { Clock } from '../base/clock.js';
import type { Check } from '../checks/check.js';
import { Judge } from '../checks/judge.js';
import { RECORDING_FORMAT, type Header, type Phase } from '../history/entries.js';
import { followRequests } from '../history/live/audit-log.js';
import { freshFeeds, type Feeds } from '../history/live/feeds.js';
import { History } from '../history/live/history.js';
import { Recorder } from '../history/live/recorder.js';
import { Samplers } from '../history/live/samplers.js';
import { UpdatedObjects } from '../history/live/updated-objects.js';
import type { Scrubber } from '../history/scrubber.js';
import { unlessAborted } from '../base/pause.js';
import { Stop } from '../base/verdict.js';
import type { Client } from '../kube/client.js';
import type { Scope } from '../kube/resources.js';
import { allowedDowntime } from '../openshift/backends.js';
import type { Deadlines } from '../openshift/deadlines.js';
import type { ClusterIdentity } from '../openshift/identify.js';
import type { Operator } from '../openshift/operators/operator.js';
import { furtherScopesOf, scopesOf } from '../openshift/operators/scopes.js';
import { formatDuration } from '../base/durations.js';
import { Stopping } from './stopping.js';

/** How often we look at our own timers. It costs the API server nothing. */
export const POLL = 100;

export interface MonitorOptions extends Pick<Header, 'operators' | 'scenario'> {
  /** Whether `history.view` is needed. The checks do without. */
  keepsView?: boolean;
  clock?: Clock | undefined;
  /** A lab's, which shows the requests of each operator that is involved. */
  auditLog?: string | undefined;
  /** Watches and logs that are open already. */
  feeds?: Feeds | undefined;
  /** The ids of a lab's conditions that nothing is to judge. */
  leftOutConditions?: string[];
}

/** A live history, with the checks judging it as it grows. */
export class Monitor {
  readonly history: History;
  readonly header: Header;
  readonly recorder: Recorder;
  readonly samplers: Samplers;
  readonly judge: Judge;
  /** Aborts with the reason for which the observation must end early. */
  readonly stopping = new Stopping();
  phase: Phase | undefined;
  private readonly timer: NodeJS.Timeout;
  private downSince: number | undefined;
  private isTicking = false;

  private readonly auditLog: string | undefined;

  constructor(
    private readonly client: Client,
    scrubber: Scrubber,
    readonly deadlines: Deadlines,
    checks: Check[],
    { operators, scenario, keepsView = true, clock, auditLog, feeds, leftOutConditions }: MonitorOptions = {},
  ) {
    // We keep some 50 MB however long we watch, but on a large machine V8 lets garbage pile up to four times that.
    setFlagsFromString('--heap-growing-percent=40');
    this.history = new History(scrubber, client.skew, keepsView, clock);
    this.auditLog = auditLog;
    this.header = {
      t: 0,
      startedAt: new Date(this.history.startedAt).toISOString(),
      format: RECORDING_FORMAT,
      deadlines,
      operators,
      scenario,
    };
    this.judge = new Judge(this.header, checks);
    this.history.listen((entry, real) => {
      if ('outage' in entry) this.downSince = entry.outage ? entry.t : undefined;
      // A check of the user's may throw, and the watch would take that for a broken connection.
      try {
        this.judge.observe(entry, real);
      } catch (error) {
        this.stopping.abort(error);
      }
    });
    this.recorder = new Recorder(
      feeds ?? freshFeeds(client, deadlines.watchRenewal),
      this.history,
      deadlines,
      this.judge.operators,
      new Set(leftOutConditions),
    );
    this.samplers = new Samplers(client, this.history);
    const updated = new UpdatedObjects(client, this.recorder, this.stopping.signal);
    this.history.listen((entry) => updated.observe(entry));
    this.timer = setInterval(() => this.poll(), POLL);
  }

  enter(phase: Phase): void {
    if (phase !== this.phase) this.history.note({ phase: (this.phase = phase) });
  }

  /** Records all that is an operator's. */
  async watchOperator(operator: Operator): Promise<void> {
    await this.unlessStopped(this.recorder.watch(scopesOf(operator)));
    await this.unlessStopped(this.recorder.watchIfAllowed(furtherScopesOf(operator)));
  }

  /** Records an operator, and from now on counts its problems. */
  async involve(operator: Operator): Promise<void> {
    await this.watchOperator(operator);
    if (this.judge.involved.has(operator.name)) return;
    this.history.note({ involve: operator.name });
    // Without that sign of a sync, the operator's period is waited out.
    if (this.auditLog && operator.deployment)
      followRequests(this.client, this.history, operator, this.auditLog, this.stopping.signal).catch(() => undefined);
  }

  /** Begins to measure the downtime of the cluster's APIs and routes. */
  startSampling(cluster: ClusterIdentity): Promise<void> {
    this.history.note({ sampling: { allowance: allowedDowntime(cluster) } });
    return this.unlessStopped(this.samplers.start());
  }

  /** The work's result, or the reason for stopping if that comes first. */
  unlessStopped<T>(work: Promise<T>): Promise<T> {
    return unlessAborted(work, this.stopping.signal);
  }

  catchUp(only?: Scope[]): Promise<void> {
    return this.unlessStopped(this.recorder.catchUp(only));
  }

  close(): void {
    clearInterval(this.timer);
    this.recorder.stop();
    this.samplers.stop();
  }

  private poll(): void {
    const now = this.history.now();
    if (this.downSince !== undefined && now - this.downSince > this.deadlines.outage) {
      this.stopping.abort(
        new Stop(
          'inconclusive',
          `The API has been out of reach for ${formatDuration(now - this.downSince)}, so nothing more could be seen.`,
        ),
      );
    }
    if (this.isTicking || this.stopping.signal.aborted || !this.judge.wantsTick(now)) return;
    this.isTicking = true;
    this.recorder.catchUp().then(
      () => (this.isTicking = false),
      (error: unknown) => this.stopping.abort(error),
    );
  }
}
