import type { Client } from './client.js';
import { ignoring } from './errors.js';
import { apiRoot, groupOf, resource, type Resource } from './resources.js';

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean }[];
}

/** Asks the server what it calls a kind. Undefined if it has none such. */
export async function discover(
  client: Client,
  apiVersion: string,
  kind: string,
): Promise<{ resource: Resource; namespaced: boolean } | undefined> {
  const list = await client.json<ResourceList>('GET', apiRoot(apiVersion)).catch(ignoring(404));
  const found = list?.resources.find((each) => each.kind === kind && !each.name.includes('/'));
  const group = groupOf(apiVersion);
  return (
    found && {
      resource: resource(apiVersion, kind, found.name, group ? `${found.name}.${group}` : found.name),
      namespaced: found.namespaced,
    }
  );
}
