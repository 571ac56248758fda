import { pause } from '../../base/pause.js';
import type { JudgedProblem } from '../../checks/judge.js';
import type { Disruptor } from '../../disrupt/disruptor.js';
import type { Entry, ObjectEntry } from '../../history/entries.js';
import type { History } from '../../history/live/history.js';
import type { Client } from '../../kube/client.js';
import type { Deadlines } from '../../openshift/deadlines.js';
import type { Operator } from '../../openshift/operators/operator.js';
import { GLANCE, type Monitor } from '../../engine/monitor.js';
import type { SweepTarget } from '../targets/target.js';
import { Activity } from '../../engine/activity.js';
import { Exposures } from '../../engine/exposure.js';
import { Nudger } from '../../engine/nudger.js';
import { OperandLeaders } from '../../engine/operand-leaders.js';

/** What all trials of one operator share. It must be made before the monitor watches anything. */
export class TrialSetting {
  readonly history: History;
  readonly deadlines: Deadlines;
  readonly activity: Activity;
  readonly nudger: Nudger;
  readonly exposures: Exposures;
  readonly operandLeaders: OperandLeaders;
  /** Called at each glance. */
  onGlance = () => {};
  private readonly latest = new Map<string, Entry>();
  /** "check object" of each problem that the operator has when left alone. */
  private readonly standing = new Set<string>();
  private nextGlance: Promise<void> | undefined;

  constructor(
    readonly client: Client,
    readonly monitor: Monitor,
    readonly disruptor: Disruptor,
    readonly operator: Operator,
    readonly targets: SweepTarget[],
  ) {
    this.history = monitor.history;
    this.deadlines = monitor.deadlines;
    this.activity = new Activity(this.history, operator, targets);
    this.nudger = new Nudger(
      disruptor,
      this.history,
      operator,
      targets.map(({ ref }) => ref),
    );
    this.exposures = new Exposures(this.history.view, operator, targets);
    this.operandLeaders = new OperandLeaders(this.history.view, operator);
    this.history.listen((entry) => this.remember(entry));
  }

  /** No case is blamed for this problem from now on, and no trial waits for its end. */
  letStand({ check, object }: JudgedProblem): void {
    this.standing.add(`${check} ${object}`);
    if (object) this.activity.excuse(object);
  }

  isStanding({ check, object }: JudgedProblem): boolean {
    return this.standing.has(`${check} ${object}`);
  }

  /** The entries with which a history that begins now would begin. */
  present(): Entry[] {
    return [...this.latest.values()].map((entry) =>
      'resource' in entry ? { ...entry, type: 'ADDED', initial: true, afterGap: undefined } : entry,
    );
  }

  /** Everyone who waits wakes at once, and so sees the same state. It throws when the sweep has to stop. */
  async glance(): Promise<void> {
    const { signal } = this.monitor.stopping;
    await (this.nextGlance ??= pause(GLANCE, signal).then(() => {
      this.nextGlance = undefined;
      this.onGlance();
    }));
    signal.throwIfAborted();
  }

  /** Nudges the operator, unless that was done within the last `ms`. */
  async nudgeEvery(ms: number): Promise<void> {
    if (this.history.now() - this.nudger.lastAt >= ms) await this.nudger.nudge();
  }

  private remember(entry: Entry): void {
    if ('logRead' in entry) this.latest.set(`log ${entry.logRead.namespace}/${entry.logRead.pod}`, entry);
    if (!('resource' in entry)) return;
    const { resource, type, object }: ObjectEntry = entry;
    const { namespace, name } = object.metadata;
    if (type !== 'DELETED') return void this.latest.set(`${resource} ${namespace}/${name}`, entry);
    this.latest.delete(`${resource} ${namespace}/${name}`);
    if (resource === 'pods') this.latest.delete(`log ${namespace}/${name}`);
  }
}
