import { InputError } from '../base/errors.js';
import { Stop } from '../base/verdict.js';
import type { Client } from '../kube/client.js';
import { resourcesOf, type Served } from '../kube/discovery.js';
import { groupOf, type Resource } from '../kube/resources.js';
import { resourceOf } from '../openshift/known-resources.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import { stemOf, type Operator } from '../openshift/operators/operator.js';
import { nearMiss } from './near-miss.js';

/** Turns an apiVersion and a kind into a resource, asking the server once. */
export class Resolver {
  private readonly served = new Map<string, Promise<Served[]>>();

  constructor(private readonly client: Client) {}

  async resolve(apiVersion: string, kind: string, namespace: string | undefined): Promise<Resource> {
    const asking = this.served.get(apiVersion) ?? resourcesOf(this.client, apiVersion);
    this.served.set(apiVersion, asking);
    const all = await asking;
    const found = all.find(({ resource }) => resource.kind === kind);
    if (!found) throw await this.lackOf(apiVersion, kind, all);
    if (found.namespaced !== Boolean(namespace))
      throw new InputError(`A ${kind} (${apiVersion}) ${found.namespaced ? 'needs a' : 'has no'} namespace.`);
    return resourceOf(apiVersion, kind, found.resource.plural);
  }

  /** Another cluster may have a kind that this one lacks. But none has a mistyped one, and that must not go unseen. */
  private async lackOf(apiVersion: string, kind: string, served: Served[]): Promise<Stop> {
    const lack = `This cluster has no ${kind} (${apiVersion}).`;
    const meantKind = nearMiss(
      kind,
      served.map(({ resource }) => resource.kind),
    );
    if (meantKind) return new Stop('inconclusive', `${lack} Did you mean ${meantKind}?`);
    if (!groupOf(apiVersion).includes('.')) return new Stop('inconclusive', `${lack} Check its kind and apiVersion.`);
    const { groups } = await this.client.json<{ groups: { name: string }[] }>('GET', '/apis');
    const meantGroup = nearMiss(
      groupOf(apiVersion),
      groups.map(({ name }) => name),
    );
    if (meantGroup && meantGroup !== groupOf(apiVersion))
      return new Stop('inconclusive', `${lack} Did you mean the group ${meantGroup}?`);
    return new Stop('not-applicable', lack);
  }
}

/** Clusters differ in their operators, so a missing one makes a scenario not applicable, unless it looks mistyped. */
export function resolveOperator(index: OperatorIndex, name: string): Operator {
  const operator = index.named(name);
  if (operator) return operator;
  const names = index.found.map((each) => each.name);
  const meant = names.find((each) => stemOf(each) === stemOf(name)) ?? nearMiss(name, names);
  const lack = `This cluster has no operator "${name}".`;
  if (meant) throw new Stop('inconclusive', `${lack} Did you mean "${meant}"?`);
  throw new Stop('not-applicable', `${lack} It has: ${names.join(', ') || 'none'}.`);
}
