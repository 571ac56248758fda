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
  const all: Served[] = [];
  for (const { groupVersion } of about?.versions ?? [])
    all.push(...((await ifServed((retryFor) => resourcesOf(client, groupVersion, { signal, retryFor }))) ?? []));
  return watchableAmong(all);
}

/** If several versions serve one resource, the first is kept. */
function watchableAmong(all: Served[]): Served[] {
  const watchable = all.filter(({ verbs }) => verbs.includes('watch'));
  return watchable.filter((served) => watchable.find((other) => other.resource.id === served.resource.id) === served);
}

/** Kubernetes 1.30 and later describe every group in one answer. An older server names only the groups. */
const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList, application/json';

interface GroupDiscovery {
  metadata: { name: string };
  /** In the server's order of preference. */
  versions: {
    version: string;
    freshness?: string;
    resources?: {
      resource: string;
      responseKind?: { kind: string };
      scope: string;
      verbs?: string[] | null;
      subresources?: { subresource: string }[];
    }[];
  }[];
}

/** What `resourcesOfGroup` would find. A stale version is one that the server has failed to reach, so it is asked for anew. */
async function resourcesIn(
  client: Client,
  { metadata: { name: group }, versions }: GroupDiscovery,
  signal?: AbortSignal,
): Promise<Served[]> {
  if (versions.some(({ freshness }) => freshness === 'Stale')) return resourcesOfGroup(client, group, signal);
  return watchableAmong(
    versions.flatMap(({ version, resources = [] }) =>
      resources.map(({ resource: plural, responseKind, scope, verbs, subresources = [] }) => ({
        resource: resource(`${group}/${version}`, responseKind?.kind ?? '', plural, `${plural}.${group}`),
        namespaced: scope === 'Namespaced',
        verbs: verbs ?? [],
        hasStatus: subresources.some(({ subresource }) => subresource === 'status'),
      })),
    ),
  );
}

/** The resources of all groups that can be watched. */
export async function allResources(client: Client, signal?: AbortSignal): Promise<Served[]> {
  type Answer = { groups?: { name: string }[]; items?: GroupDiscovery[] };
  const { groups = [], items = [] } = await client.json<Answer>('GET', '/apis', undefined, {
    signal,
    accept: AGGREGATED,
  });
  const names = ['', ...groups.map(({ name }) => name)];
  const inTurn = pLimit(AT_ONCE);
  const asked = await inTurn.map(names, (group) => resourcesOfGroup(client, group, signal));
  const described = await inTurn.map(items, (group) => resourcesIn(client, group, signal));
  return [...asked, ...described].flat();
}
