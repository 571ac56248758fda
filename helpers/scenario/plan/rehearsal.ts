import { remedyFor, type Action } from '../../disrupt/action.js';
import { commandFor, commandToDeleteAll, commandToRepeat } from '../../disrupt/oc.js';
import { TO_KEEP_A_JOURNAL, toPerform, toReadLogs, toWatch, type Permission } from '../../disrupt/permissions.js';
import { redact } from '../../history/redact.js';
import type { Scrubber } from '../../history/scrubber.js';
import { Stop } from '../../base/verdict.js';
import { scopeKey, View } from '../../history/view.js';
import type { Client } from '../../kube/client.js';
import { InputError, messageOf } from '../../base/errors.js';
import { ConnectionError, ignoring } from '../../kube/errors.js';
import { describeScope, type Ref, type Scope } from '../../kube/resources.js';
import { resolveDuration, type Deadlines, type Duration } from '../../openshift/deadlines.js';
import { formatDuration } from '../../base/durations.js';
import type { ClusterIdentity } from '../../openshift/identify.js';
import { operatorConfiguredBy, operatorIn, OPERATORS, scopesOf } from '../../openshift/operators/known.js';
import { READINESS_SCOPES } from '../../openshift/readiness.js';
import { clusterOperators } from '../../openshift/resources.js';
import { Cluster } from '../api/cluster.js';
import { loading, type Definition } from '../api/definition.js';
import { Disrupt } from '../api/disrupt.js';
import { Resolver } from '../api/resolver.js';
import { titleOfAction, titleOfExpectation, titleOfKeep } from '../api/driver.js';
import type { RepeatOptions, ScenarioState, Driver, StepOptions, Invariant, Wait } from '../api/driver.js';
import { refuseUndeclared, refuseUnknownChecks } from '../api/undeclared.js';

/** What a scenario would do, as far as running it without writes or waits can tell. */
export interface Plan {
  steps: {
    title: string;
    command?: string;
    limit?: string;
    irreversible?: boolean | undefined;
    departure?: string | undefined;
  }[];
  operators: string[];
  scopes: Scope[];
  permissions: Permission[];
  /** Why it would not run as things stand. An earlier scenario may change that. */
  declined?: string;
  /** Why the rehearsal ended early. */
  incomplete?: string;
}

export interface ReachedCluster {
  client: Client;
  cluster: ClusterIdentity;
  deadlines: Deadlines;
  scrubber: Scrubber;
  runId: string;
  signal: AbortSignal;
}

/** Runs bodies against the cluster as it is, so that steps and permissions are known before the first write. */
export class Rehearsal implements Driver {
  readonly cluster: ClusterIdentity;
  readonly runId: string;
  readonly scrubber: Scrubber;
  readonly state: ScenarioState;
  private readonly view = new View();
  private readonly listed = new Set<string>();
  private readonly resolver: Resolver;
  private plan: Plan = { steps: [], operators: [], scopes: [], permissions: [] };
  private definition: Definition | undefined;

  constructor(private readonly reached: ReachedCluster) {
    ({ cluster: this.cluster, runId: this.runId, scrubber: this.scrubber } = reached);
    this.resolver = new Resolver(reached.client);
    this.state = {
      now: this.view,
      before: this.view,
      time: Date.now(),
      deletedUid: () => undefined,
      announced: () => [],
    };
  }

  async rehearse(definition: Definition): Promise<Plan> {
    this.definition = definition;
    const plan: Plan = (this.plan = {
      steps: [],
      operators: [...(definition.disturbs ?? [])],
      scopes: [],
      permissions: [],
    });
    loading.rehearsing = true;
    try {
      await definition.body({ cluster: new Cluster(this), disrupt: new Disrupt(this) });
    } catch (error) {
      this.reached.signal.throwIfAborted();
      if (error instanceof InputError) throw new InputError(`Scenario "${definition.id}": ${error.message}`);
      if (error instanceof ConnectionError) throw error;
      plan[error instanceof Stop ? 'declined' : 'incomplete'] ??= this.scrubber.scrub(messageOf(error));
    } finally {
      loading.rehearsing = false;
    }
    const operators = OPERATORS.filter(({ name }) => plan.operators.includes(name));
    const always = definition.readOnly ? [{ resource: clusterOperators }] : READINESS_SCOPES;
    const scopes = [...always, ...operators.flatMap(scopesOf), ...plan.scopes].map(
      ({ resource, namespace }: Scope) => ({ resource, namespace }),
    );
    plan.scopes = [...new Map(scopes.map((scope) => [scopeKey(scope.resource.id, scope.namespace), scope])).values()];
    plan.permissions.push(...plan.scopes.flatMap(toWatch));
    if (!definition.readOnly)
      plan.permissions.push(...operators.flatMap(({ home }) => toReadLogs(home)), ...TO_KEEP_A_JOURNAL);
    return plan;
  }

  ms(duration: Duration): number {
    return resolveDuration(duration, this.reached.deadlines);
  }

  resolve(apiVersion: string, kind: string, namespace: string | undefined): ReturnType<Driver['resolve']> {
    return this.resolver.resolve(apiVersion, kind, namespace);
  }

  async look(scopes: Scope[]): Promise<void> {
    this.plan.scopes.push(...scopes);
    for (const scope of scopes) {
      const key = scopeKey(scope.resource.id, scope.namespace);
      if (this.listed.has(key)) continue;
      this.listed.add(key);
      // What we may not list is reported with the other missing permissions.
      const list = await this.reached.client.list(scope, { signal: this.reached.signal }).catch(ignoring(403, 404));
      for (const item of list?.items ?? [])
        this.view.observe({ t: 0, resource: scope.resource.id, type: 'ADDED', object: redact(item, this.scrubber) });
    }
  }

  involve(operator: string): void {
    if (!this.plan.operators.includes(operator)) this.plan.operators.push(operator);
  }

  decline(verdict: 'not-applicable' | 'blocked', reason: string): void {
    this.plan.declined ??= `${verdict}: ${reason}`;
  }

  async act(action: Action, options: StepOptions): Promise<void> {
    await this.note(action);
    this.plan.steps.push({
      title: titleOfAction(action, options),
      command: this.scrubber.scrubCommand(commandFor(action, this.scrubber)),
      irreversible: action.irreversible,
      departure: options.departure,
    });
  }

  async deleteAll(
    scope: Scope,
    selector: string | undefined,
    { title, departure, irreversible }: Parameters<Driver['deleteAll']>[2],
  ): Promise<void> {
    await this.note({ verb: 'delete', ref: { ...scope, name: '*' }, irreversible });
    for (const { metadata } of this.view.list(scope)) {
      if (!selector) await this.note({ verb: 'delete', ref: { ...scope, name: metadata.name }, irreversible });
    }
    this.plan.steps.push({
      title: title ?? `Delete all ${describeScope(scope)}`,
      command: commandToDeleteAll(scope, selector),
      irreversible,
      departure,
    });
  }

  async accepts(ref: Ref): Promise<boolean> {
    await this.note({ verb: 'patch', ref, patch: {} });
    return true;
  }

  async repeat(
    round: () => Promise<void>,
    { times, until, title, departure, every = 'repeatInterval', within = 'repeat' }: RepeatOptions,
  ): Promise<void> {
    const { steps } = this.plan;
    const from = steps.length;
    await round();
    const inner = steps.splice(from);
    steps.push({
      title: title ?? `${inner[0]?.title ?? 'Repeat'}, ${until ? 'at least ' : ''}${times} times`,
      command: commandToRepeat(
        inner.flatMap(({ command }) => command ?? []),
        times,
        this.ms(every),
      ),
      limit: formatDuration(this.ms(within)),
      irreversible: inner.some((step) => step.irreversible),
      departure,
    });
  }

  wait(wait: Wait): Promise<void> {
    this.plan.scopes.push(...wait.scopes);
    this.plan.steps.push({ title: titleOfExpectation(wait), limit: formatDuration(this.ms(wait.within)) });
    return Promise.resolve();
  }

  async invariant(invariant: Invariant): Promise<void> {
    this.plan.scopes.push(...invariant.scopes);
    await invariant.during?.();
    this.plan.steps.push({
      title: `${titleOfExpectation(invariant)}, for ${formatDuration(this.ms(invariant.lasting))}`,
    });
  }

  keep(checks: string[]): Promise<void> {
    if (this.definition) refuseUnknownChecks(this.definition, checks);
    this.plan.steps.push({ title: titleOfKeep(checks) });
    return Promise.resolve();
  }

  private async note(action: Action): Promise<void> {
    const { ref } = action;
    if (this.definition) refuseUndeclared(this.definition, action);
    await this.look([ref]);
    const operator = operatorIn(ref.namespace) ?? operatorConfiguredBy(ref.resource.id);
    if (operator) this.involve(operator.name);
    this.plan.permissions.push(...toPerform(action, remedyFor(action, this.view.get(ref))));
  }
}
