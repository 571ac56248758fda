import pLimit from 'p-limit';
import type { Client, RequestOptions } from './client.js';
import { ignoring } from './errors.js';
import { apiRoot, groupOf, resource, type Resource } from './resources.js';

const AT_ONCE = 8;

interface ResourceList {
  resources: { name: string; kind: string; namespaced: boolean; verbs?: string[] }[];
}

/** A resource that the server has. */
export interface Served {
  resource: Resource;
  namespaced: boolean;
  verbs: string[];
  hasStatus: boolean;
}

/** Asks the server for the resources of one apiVersion. There are none if it lacks that. */
export async function resourcesOf(client: Client, apiVersion: string, options?: RequestOptions): Promise<Served[]> {
  const list = await client.json<ResourceList>('GET', apiRoot(apiVersion), undefined, options).catch(ignoring(404));
  const group = groupOf(apiVersion);
  return (list?.resources ?? [])
    .filter(({ name }) => !name.includes('/'))
    .map(({ name, kind, namespaced, verbs = [] }) => ({
      resource: resource(apiVersion, kind, name, group ? `${name}.${group}` : name),
      namespaced,
      verbs,
      hasStatus: list?.resources.some((each) => each.name === `${name}/status`) ?? false,
    }));
}

/** Asks the server what it calls a kind. Undefined if it has none such. */
export async function discover(client: Client, apiVersion: string, kind: string): Promise<Served | undefined> {
  return (await resourcesOf(client, apiVersion)).find((each) => each.resource.kind === kind);
}

/** The resources of a group that can be watched, each in the version that the server prefers. None while it is down. */
export async function resourcesOfGroup(client: Client, group: string, signal?: AbortSignal): Promise<Served[]> {
  const options = { signal, retryFor: 2000 };
  const unavailable = ignoring(403, 404, 503);
  const path = `/apis/${encodeURIComponent(group)}`;
  // The server lists a group's versions in its order of preference.
  const about = group
    ? await client.json<{ versions: { groupVersion: string }[] }>('GET', path, undefined, options).catch(unavailable)
    : { versions: [{ groupVersion: 'v1' }] };
  const byName = new Map<string, Served>();
  for (const { groupVersion } of about?.versions ?? []) {
    for (const each of (await resourcesOf(client, groupVersion, options).catch(unavailable)) ?? []) {
      if (each.verbs.includes('watch') && !byName.has(each.resource.id)) byName.set(each.resource.id, each);
    }
  }
  return [...byName.values()];
}

/** The resources of all groups that can be watched. */
export async function allResources(client: Client, signal?: AbortSignal): Promise<Served[]> {
  const { groups } = await client.json<{ groups: { name: string }[] }>('GET', '/apis', undefined, { signal });
  const names = ['', ...groups.map(({ name }) => name)];
  return (await pLimit(AT_ONCE).map(names, (group) => resourcesOfGroup(client, group, signal))).flat();
}
