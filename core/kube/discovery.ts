import pLimit from 'p-limit';
import type { Client, RequestOptions } from './client.js';
import { ignoring, hasStatus } from './errors.js';
import { apiRoot, groupOf, resource, type Resource } from './resources.js';

const AT_ONCE = 8;
/** An API that answers 503 for this many milliseconds is taken to be down. */
const DOWN_AFTER = 2000;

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

/** By URL. No CRD can be in a group without a dot, such as `apps`, so its resources change only with an upgrade. */
const builtInLists = new Map<string, ResourceList>();

/** Asks the server for the resources of one apiVersion. There are none if it lacks that. */
export async function resourcesOf(client: Client, apiVersion: string, options?: RequestOptions): Promise<Served[]> {
  const [group, path] = [groupOf(apiVersion), apiRoot(apiVersion)];
  const url = client.connection.server + path;
  const list =
    builtInLists.get(url) ?? (await client.json<ResourceList>('GET', path, undefined, options).catch(ignoring(404)));
  if (list && !group.includes('.')) builtInLists.set(url, list);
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

/** Undefined for what we may not read, and for an aggregated API that is down, which may be the very disturbance. */
export async function ifServed<T>(request: (retryFor: number | undefined) => Promise<T>): Promise<T | undefined> {
  const unserved = ignoring(403, 404, 405, 503);
  try {
    return await request(DOWN_AFTER);
  } catch (error) {
    return hasStatus(error, 403, 404, 405, 503) ? undefined : request(undefined).catch(unserved);
  }
}

/** The resources of a group that can be watched, each in the version that the server prefers. None while it is down. */
export async function resourcesOfGroup(client: Client, group: string, signal?: AbortSignal): Promise<Served[]> {
  const path = `/apis/${encodeURIComponent(group)}`;
  // The server lists a group's versions in its order of preference.
  const about = group
    ? await ifServed((retryFor) =>
        client.json<{ versions: { groupVersion: string }[] }>('GET', path, undefined, { signal, retryFor }),
      )
    : { versions: [{ groupVersion: 'v1' }] };
  const byName = new Map<string, Served>();
  for (const { groupVersion } of about?.versions ?? []) {
    for (const each of (await ifServed((retryFor) => resourcesOf(client, groupVersion, { signal, retryFor }))) ?? []) {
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
