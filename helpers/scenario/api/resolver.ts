import { Stop } from '../../base/verdict.js';
import type { Client } from '../../kube/client.js';
import { discover } from '../../kube/discovery.js';
import { InputError } from '../../base/errors.js';
import type { Resource } from '../../kube/resources.js';
import { knownResource } from '../../openshift/operators/known.js';

/** Turns an apiVersion and a kind into a resource, asking the server once. */
export class Resolver {
  private readonly found = new Map<string, ReturnType<typeof discover>>();

  constructor(private readonly client: Client) {}

  async resolve(apiVersion: string, kind: string, namespace: string | undefined): Promise<Resource> {
    const key = `${kind} (${apiVersion})`;
    const asking = this.found.get(key) ?? discover(this.client, apiVersion, kind);
    this.found.set(key, asking);
    const found = await asking;
    if (!found) throw new Stop('not-applicable', `This cluster has no ${key}.`);
    if (found.namespaced !== Boolean(namespace))
      throw new InputError(`A ${key} ${found.namespaced ? 'needs a' : 'has no'} namespace.`);
    return knownResource(apiVersion, kind) ?? found.resource;
  }
}
