import { InputError, messageOf } from '../../base/errors.js';
import { withoutPrograms } from '../../base/programs.js';
import { firstLine } from '../../base/text.js';
import { Stop } from '../../base/verdict.js';
import { Guard } from '../../faults/guard.js';
import { TO_KEEP_A_JOURNAL, toReadLogs, toWatch } from '../../faults/permissions.js';
import { redact } from '../../history/redact.js';
import { scopeKey, View } from '../../history/view.js';
import { ConnectionError, ignoring } from '../../kube/errors.js';
import type { Scope } from '../../kube/resources.js';
import { scopesOf } from '../../openshift/operators/scopes.js';
import { READINESS_SCOPES } from '../../openshift/readiness.js';
import { clusterOperators } from '../../openshift/resources.js';
import type { Definition } from '../definition.js';
import { resolveOperator, Resolver } from '../resolver.js';
import { RehearsalDeadline } from './deadline.js';
import { RefusedHere } from './dry-executor.js';
import type { Plan, ReachedCluster } from './plan.js';
import { Rehearsal } from './rehearsal.js';

/** A spec's own code gets this many milliseconds. It needs a few, unless it sleeps or loops. */
const LONGEST_REHEARSAL = 10_000;

/** Runs bodies against the cluster as it is, so that steps and permissions are known before the first write. */
export class Rehearser {
  private readonly view = new View();
  private readonly listed = new Map<string, Promise<void>>();
  private readonly resolver: Resolver;
  private readonly guard: Guard;

  constructor(private readonly reached: ReachedCluster) {
    this.resolver = new Resolver(reached.client);
    this.guard = new Guard(reached.client, reached.cluster.lab);
  }

  async rehearse(definition: Definition): Promise<Plan> {
    const { reached, view, resolver, guard } = this;
    // A script runs only under --execute, which has a limit of its own.
    const deadline = new RehearsalDeadline(definition.script ? Infinity : LONGEST_REHEARSAL, reached.signal);
    const reads = { view, resolver, guard, list: (scope: Scope) => this.list(scope) };
    const rehearsal = new Rehearsal(definition, reached, reads, deadline);
    const { plan, hidden, calls } = rehearsal;
    const refuseProgram = () => {
      const error = new Error('the spec starts a program, and a rehearsal starts none');
      const line = calls.lineOf(error);
      // The plan lacks that program's steps even if the spec catches the error.
      plan.incomplete ??= line ? `${error.message} (${line})` : error.message;
      return error;
    };
    try {
      for (const name of definition.disturbs ?? []) rehearsal.involve(resolveOperator(reached.operators, name));
      if (definition.script) await definition.perform(rehearsal);
      else await withoutPrograms(refuseProgram, () => definition.perform(rehearsal));
    } catch (error) {
      reached.signal.throwIfAborted();
      const line = calls.lineOf(error);
      const where = line ? ` (${line})` : '';
      if (error instanceof InputError && !(error instanceof RefusedHere))
        throw new InputError(`Scenario "${definition.id}"${where}: ${error.message}`);
      if (error instanceof ConnectionError) throw error;
      const message = hidden.scrub(messageOf(error));
      if (error instanceof RefusedHere) plan.refused = `A step${where} was refused. ${message}`;
      else if (error instanceof Stop && error.verdict === 'not-applicable') {
        rehearsal.decline(error.verdict, message);
        // Its own steps may bring what it lacks.
        const { foreign } = reached.cluster;
        if (foreign && plan.steps.length === 0) plan.lacking ??= `This is ${foreign}. ${message}`;
      } else if (error instanceof TypeError && / is not a function$|^There is no /.test(message))
        plan.mistake = message + where;
      else plan.incomplete ??= firstLine(message) + where;
    } finally {
      deadline.close();
    }

    const operators = reached.operators.all.filter(({ name }) => plan.operators.includes(name));
    for (const { name, source, config } of operators) {
      if (source !== 'assumed' || !config) continue;
      await this.list(config);
      if (!view.get(config)) rehearsal.decline('not-applicable', `This cluster has no ${name} operator.`);
    }
    const always = definition.readOnly ? [{ resource: clusterOperators }] : READINESS_SCOPES;
    const scopes = [...always, ...operators.flatMap(scopesOf), ...plan.scopes].map(
      ({ resource, namespace }: Scope) => ({ resource, namespace }),
    );
    plan.scopes = [...new Map(scopes.map((scope) => [scopeKey(scope.resource.id, scope.namespace), scope])).values()];
    plan.permissions.push(...plan.scopes.flatMap(toWatch));
    if (!definition.readOnly)
      plan.permissions.push(...operators.flatMap(({ home }) => (home ? toReadLogs(home) : [])), ...TO_KEEP_A_JOURNAL);
    return plan;
  }

  private list(scope: Scope): Promise<void> {
    const key = scopeKey(scope.resource.id, scope.namespace);
    const listing = this.listed.get(key) ?? this.listNow(scope);
    this.listed.set(key, listing);
    return listing;
  }

  private async listNow(scope: Scope): Promise<void> {
    const { client, signal, scrubber } = this.reached;
    // What we may not list is reported with the other missing permissions.
    const list = await client.list(scope, { signal }).catch(ignoring(403, 404));
    const objects = list?.items ?? [];
    // This teaches the scrubber what the objects must not give away.
    for (const object of objects) redact(object, scrubber);
    this.view.add(scope, objects);
  }
}
