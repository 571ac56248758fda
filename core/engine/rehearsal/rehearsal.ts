import { formatDuration } from '../../base/durations.js';
import { Stop } from '../../base/verdict.js';
import { Availability } from '../../checks/availability.js';
import type { Guard } from '../../faults/guard.js';
import { toReadLogs } from '../../faults/permissions.js';
import { TO_PROBE_TOKENS } from '../../faults/token-probe.js';
import type { View } from '../../history/view.js';
import type { Ref, Scope } from '../../kube/resources.js';
import { type Deadlines, type Duration, resolveDuration } from '../../openshift/deadlines.js';
import { type ClusterIdentity, whyAbsent } from '../../openshift/identify.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import type { Operator } from '../../openshift/operators/operator.js';
import { Calls } from '../calls.js';
import type { Definition } from '../definition.js';
import {
  type Driver,
  type Invariant,
  type ScenarioState,
  titleOfExpectation,
  titleOfKeep,
  type Wait,
} from '../driver.js';
import { HiddenValues } from '../hidden-values.js';
import { Performer } from '../performer.js';
import { relayTo } from '../relay-to.js';
import type { Relay } from '../relay.js';
import type { Resolver } from '../resolver.js';
import { refuseUnknownChecks } from '../undeclared.js';
import type { RehearsalDeadline } from './deadline.js';
import { DryExecutor } from './dry-executor.js';
import type { Plan, ReachedCluster } from './plan.js';

/** What all rehearsals of a run have read of the cluster. */
interface Reads {
  view: View;
  resolver: Resolver;
  guard: Guard;
  list(scope: Scope): Promise<void>;
}

/** The driver of one rehearsal: reads are real, writes are only noted, and assertions pass at once. */
export class Rehearsal implements Driver {
  readonly cluster: ClusterIdentity;
  readonly operators: OperatorIndex;
  readonly runId: string;
  readonly deadlines: Deadlines;
  readonly state: ScenarioState;
  readonly calls = new Calls();
  readonly hidden: HiddenValues;
  readonly relay: Relay;
  readonly plan: Plan = { steps: [], operators: [], scopes: [], permissions: [] };
  private readonly performer: Performer;

  constructor(
    private readonly definition: Definition,
    private readonly reached: ReachedCluster,
    private readonly reads: Reads,
    private readonly deadline: RehearsalDeadline,
  ) {
    ({ cluster: this.cluster, operators: this.operators, runId: this.runId, deadlines: this.deadlines } = reached);
    this.hidden = new HiddenValues(reached.scrubber);
    this.performer = new Performer(
      definition,
      new DryExecutor(this, reads.guard, deadline),
      this.hidden,
      this.deadlines,
    );
    this.relay = relayTo(this.performer, definition, {
      client: reached.client,
      stopped: deadline.signal,
      isDryRun: true,
    });
    const { view } = reads;
    this.state = {
      now: view,
      before: view,
      beforeDisturbance: view,
      time: Date.now(),
      startedAt: Date.now(),
      logsSince: Date.now(),
      lastWriteTo: () => undefined,
      disturbed: () => [],
      repairOf: () => undefined,
      damageIn: () => undefined,
      saidSince: () => [],
      isUndecided: false,
      availability: new Availability(),
      nodeFaults: [],
      pulseOf: () => ({
        sinceWrite: 0,
        sinceNudge: Infinity,
        stillFor: Infinity,
        lastWritten: 'nothing',
        hasSynced: false,
      }),
      original: (ref) => view.get(ref),
      everSeen: (scope) => view.list(scope),
      announced: () => [],
      logged: () => ({ lines: [] }),
      expected: () => [],
    };
  }

  readonly act: Driver['act'] = (make, options) => this.performer.act(make, options);
  readonly deleteAll: Driver['deleteAll'] = (...args) => this.performer.deleteAll(...args);
  readonly undo: Driver['undo'] = (refs, options) => this.performer.undo(refs, options);
  readonly repeat: Driver['repeat'] = (round, options) => this.performer.repeat(round, options);
  readonly nudge: Driver['nudge'] = (...args) => this.performer.nudge(...args);
  readonly caughtUp = () => this.deadline.checkpoint();
  readonly resolve: Driver['resolve'] = (...names) => this.deadline.whileReading(this.reads.resolver.resolve(...names));
  readonly expectSymptoms = () => undefined;
  readonly note = () => undefined;
  /** Nothing has happened, so no value can be judged. */
  readonly assertValue = () => undefined;

  ms(duration: Duration): number {
    return resolveDuration(duration, this.reached.deadlines);
  }

  async look(scopes: Scope[]): Promise<void> {
    await this.deadline.checkpoint();
    this.plan.scopes.push(...scopes);
    for (const scope of scopes) await this.deadline.whileReading(this.reads.list(scope));
  }

  involve({ name }: Operator): void {
    this.plan.lacking ??= whyAbsent(this.cluster, name);
    if (this.plan.lacking) throw new Stop('not-applicable', this.plan.lacking);
    if (!this.plan.operators.includes(name)) this.plan.operators.push(name);
  }

  decline(verdict: 'not-applicable' | 'blocked', reason: string): void {
    this.plan.declined ??= `${verdict}: ${reason}`;
  }

  async accepts(ref: Ref): Promise<boolean> {
    await this.performer.admit({ verb: 'patch', ref, patch: {} });
    return true;
  }

  signingKeyId(): Promise<undefined> {
    this.plan.permissions.push(TO_PROBE_TOKENS);
    return Promise.resolve(undefined);
  }

  async wait(wait: Wait): Promise<void> {
    await this.deadline.checkpoint();
    this.noteSubject(wait);
    if (wait.operator && wait.nudges && !this.definition.readOnly) await this.performer.sendNudges(wait.operator);
    this.plan.steps.push({ title: titleOfExpectation(wait), limit: formatDuration(this.ms(wait.within)) });
  }

  async invariant(invariant: Invariant): Promise<void> {
    await this.deadline.checkpoint();
    this.noteSubject(invariant);
    await invariant.during?.();
    this.plan.steps.push({
      title: `${titleOfExpectation(invariant)}, for ${formatDuration(this.ms(invariant.lasting))}`,
    });
  }

  keep(checks: string[]): Promise<void> {
    refuseUnknownChecks(this.definition, checks);
    this.plan.steps.push({ title: titleOfKeep(checks) });
    return Promise.resolve();
  }

  private noteSubject({ scopes, operator, logs }: Wait | Invariant): void {
    if (logs) this.plan.permissions.push(...toReadLogs(logs.namespace));
    this.plan.scopes.push(...scopes);
    if (operator) this.involve(operator);
  }
}
