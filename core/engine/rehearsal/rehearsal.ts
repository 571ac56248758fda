import { formatDuration } from '../../base/durations.js';
import { InputError } from '../../base/errors.js';
import { Stop } from '../../base/verdict.js';
import type { Action } from '../../faults/action.js';
import { Vanished } from '../../faults/disruptor.js';
import { kindOf } from '../../faults/fault.js';
import { nameRequest } from '../../faults/kinds/request.js';
import { remedyFor } from '../../faults/remedy.js';
import type { Guard } from '../../faults/guard.js';
import { commandFor, commandToDeleteAll, commandToRepeat } from '../../faults/oc.js';
import { toPerform, toReadLogs } from '../../faults/permissions.js';
import { TO_PROBE_TOKENS } from '../../faults/token-probe.js';
import { nudgesFor } from '../nudge.js';
import type { View } from '../../history/view.js';
import { describeScope, type Ref, type Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { type Deadlines, type Duration, resolveDuration } from '../../openshift/deadlines.js';
import { type ClusterIdentity, whyAbsent } from '../../openshift/identify.js';
import type { OperatorIndex } from '../../openshift/operators/operator-index.js';
import type { Operator } from '../../openshift/operators/operator.js';
import { Calls } from '../calls.js';
import type { Definition } from '../definition.js';
import {
  type ActionOptions,
  type Driver,
  type Invariant,
  type MakeAction,
  type RepeatOptions,
  type ScenarioState,
  type StepOptions,
  titleOfAction,
  titleOfExpectation,
  titleOfKeep,
  titleOfNudge,
  titleOfUndo,
  type Wait,
} from '../driver.js';
import { HiddenValues } from '../hidden-values.js';
import type { Relay } from '../relay.js';
import type { Resolver } from '../resolver.js';
import { mayBeIrreversible, refuseIfReadOnly, refuseUndeclared, refuseUnknownChecks } from '../undeclared.js';
import type { Plan, ReachedCluster } from './plan.js';

/** What all rehearsals of a run have read of the cluster. */
interface Reads {
  view: View;
  resolver: Resolver;
  guard: Guard;
  list(scope: Scope): Promise<void>;
}

/** The guard refuses a step because of what this cluster holds. */
export class RefusedHere extends InputError {}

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
  private repeats = 1;
  readonly plan: Plan = { steps: [], operators: [], scopes: [], permissions: [] };

  constructor(
    private readonly definition: Definition,
    private readonly reached: ReachedCluster,
    private readonly reads: Reads,
  ) {
    ({ cluster: this.cluster, operators: this.operators, runId: this.runId, deadlines: this.deadlines } = reached);
    this.hidden = new HiddenValues(reached.scrubber);
    this.relay = {
      client: reached.client,
      stopped: reached.signal,
      isDryRun: true,
      mayBeIrreversible: mayBeIrreversible(definition),
      prepare: () => Promise.resolve(),
      send: (action) => this.relayed(action),
      letPass: (fault) => {
        refuseUndeclared(definition, fault);
        if (!fault.irreversible) this.plan.needsExec = true;
        this.plan.steps.push({ title: nameRequest(fault), irreversible: true });
        return Promise.resolve();
      },
    };
    const { view } = reads;
    this.state = {
      now: view,
      before: view,
      beforeDisturbance: view,
      time: Date.now(),
      logsSince: Date.now(),
      lastWriteTo: () => undefined,
      disturbed: () => [],
      repairOf: () => undefined,
      damageIn: () => undefined,
      saidSince: () => [],
      isUndecided: false,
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

  readonly resolve: Driver['resolve'] = (...names) => this.reads.resolver.resolve(...names);
  readonly caughtUp = () => Promise.resolve();
  readonly expectSymptoms = () => undefined;
  readonly note = () => undefined;
  /** Nothing has happened, so no value can be judged. */
  readonly assertValue = () => undefined;

  ms(duration: Duration): number {
    return resolveDuration(duration, this.reached.deadlines);
  }

  async look(scopes: Scope[]): Promise<void> {
    this.plan.scopes.push(...scopes);
    for (const scope of scopes) await this.reads.list(scope);
  }

  involve({ name }: Operator): void {
    this.plan.lacking ??= whyAbsent(this.cluster, name);
    if (this.plan.lacking) throw new Stop('not-applicable', this.plan.lacking);
    if (!this.plan.operators.includes(name)) this.plan.operators.push(name);
  }

  decline(verdict: 'not-applicable' | 'blocked', reason: string): void {
    this.plan.declined ??= `${verdict}: ${reason}`;
  }

  async act(make: MakeAction, options: StepOptions): Promise<void> {
    const { scrubber } = this.reached;
    const action = await make((ref) => this.read(ref));
    await this.admit(action);
    this.plan.steps.push({
      title: titleOfAction(action, options),
      command: scrubber.scrubCommand(commandFor(this.hidden.scrubAction(action), scrubber)),
      irreversible: action.irreversible,
      departure: options.departure,
    });
  }

  async deleteAll(finding: Promise<Scope>, selector: string | undefined, options: ActionOptions): Promise<void> {
    const scope = await finding;
    const { title = `Delete all ${describeScope(scope)}`, departure, irreversible } = options;
    await this.admit({ verb: 'delete', ref: { ...scope, name: '*' }, irreversible });
    for (const { metadata } of selector ? [] : this.reads.view.list(scope))
      await this.admit({ verb: 'delete', ref: { ...scope, name: metadata.name }, irreversible });
    this.plan.steps.push({ title, command: commandToDeleteAll(scope, selector), irreversible, departure });
  }

  async undo(refs: Promise<Ref[]>, options: StepOptions): Promise<void> {
    this.plan.steps.push({ title: titleOfUndo(await refs, options), departure: options.departure });
  }

  async nudge(operator: Operator, times: number, options: StepOptions): Promise<void> {
    await this.admitNudge(operator);
    const commands = nudgesFor(this.state, operator, '1', this.cluster.lab).map((action) =>
      commandFor(action, this.reached.scrubber),
    );
    this.plan.steps.push({
      title: titleOfNudge(operator, times),
      command: commands.join('; '),
      departure: options.departure,
    });
  }

  askLab(operator: Operator, title: string): Promise<void> {
    refuseIfReadOnly(this.definition, `disturb the ${operator.name} operator`);
    this.involve(operator);
    this.plan.steps.push({ title });
    return Promise.resolve();
  }

  async accepts(ref: Ref): Promise<boolean> {
    await this.admit({ verb: 'patch', ref, patch: {} });
    return true;
  }

  signingKeyId(): Promise<undefined> {
    this.plan.permissions.push(TO_PROBE_TOKENS);
    return Promise.resolve(undefined);
  }

  async repeat(round: () => Promise<unknown>, options: RepeatOptions): Promise<void> {
    const { times, until, title, departure, every = 'repeatInterval', within = 'repeat' } = options;
    const { steps } = this.plan;
    const from = steps.length;
    await round();
    const inner = steps.splice(from);
    const commands = inner.flatMap(({ command }) => command ?? []);
    steps.push({
      title: title ?? `${inner[0]?.title ?? 'Repeat'}, ${until ? 'at least ' : ''}${times} times`,
      command: commandToRepeat(commands, times, this.ms(every)),
      limit: formatDuration(this.ms(within)),
      irreversible: inner.some((step) => step.irreversible),
      departure,
    });
  }

  async wait(wait: Wait): Promise<void> {
    this.noteSubject(wait);
    if (wait.operator && wait.nudges && !this.definition.readOnly) await this.admitNudge(wait.operator);
    this.plan.steps.push({ title: titleOfExpectation(wait), limit: formatDuration(this.ms(wait.within)) });
  }

  async invariant(invariant: Invariant): Promise<void> {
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

  /** A loop makes one step. */
  private async relayed(action: Action): Promise<undefined> {
    const { steps } = this.plan;
    await this.act(() => Promise.resolve(action), {});
    const [before, step] = [steps.at(-2), steps.at(-1)];
    if (!step || !before || before.command !== step.command) return void (this.repeats = 1);
    before.title = `${step.title}, ${++this.repeats} times`;
    steps.pop();
  }

  private async admitNudge(operator: Operator): Promise<void> {
    this.involve(operator);
    const [needed] = nudgesFor(this.state, operator, '1', this.cluster.lab);
    if (!needed) return;
    await this.admit(needed);
    await this.admit({ verb: 'patch', ref: needed.ref, patch: {} });
  }

  private noteSubject({ scopes, operator, logs }: Wait | Invariant): void {
    if (logs) this.plan.permissions.push(...toReadLogs(logs.namespace));
    this.plan.scopes.push(...scopes);
    if (operator) this.involve(operator);
  }

  private async read<T extends KubeObject>(ref: Ref<T>): Promise<T> {
    await this.look([ref]);
    const object = this.reads.view.get(ref);
    if (!object) throw new Vanished(ref);
    this.hidden.learn(object);
    return structuredClone(object);
  }

  private async admit(action: Action): Promise<void> {
    const { ref } = action;
    refuseUndeclared(this.definition, action);
    await this.look([ref]);
    const object = this.reads.view.get(ref);
    for (const operator of this.operators.disturbedBy(ref, object)) this.involve(operator);
    if (kindOf(action).needsExec?.(action, object)) this.plan.needsExec = true;
    const { guard } = this.reads;
    try {
      this.plan.permissions.push(...toPerform(action, await guard.admit(action, object)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // What is refused whatever the object holds is a mistake in the spec.
      remedyFor(action, undefined);
      throw new RefusedHere(error.message, { cause: error });
    }
  }
}
