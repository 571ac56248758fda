import type { Client } from '../../kube/client.js';
import { resourcesOfGroup } from '../../kube/discovery.js';
import { ignoring } from '../../kube/errors.js';
import { configMaps, deployments, groupOf, leases, type Resource, type Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { resourceOf } from '../known-resources.js';
import { LAB_MARKER } from '../names.js';
import { clusterOperators, clusterVersions } from '../resources.js';
import { discoverOperators } from './discover.js';
import type { Operator, OperatorDescription } from './operator.js';
import { clusterVersionOperator } from './overrides.js';
import { configCandidates, namespacesToSearch, relatedTo } from './related.js';

const unique = <T>(items: T[]) => [...new Set(items)];

/** A lab describes those of its operators that have no ClusterOperator. */
async function describedByLab(client: Client, signal: AbortSignal): Promise<OperatorDescription[]> {
  const lab = await client.get(LAB_MARKER, { signal }).catch(ignoring(403));
  return JSON.parse(lab?.data?.operators ?? '[]') as OperatorDescription[];
}

/** Finds the operators of a live cluster. It reads only their own namespaces, and passes over what we may not read. */
export async function discoverLiveOperators(
  client: Client,
  configured: OperatorDescription[],
  signal: AbortSignal,
): Promise<Operator[]> {
  const descriptions = [...(await describedByLab(client, signal)), ...configured];
  const list = async (scopes: Scope[]): Promise<KubeObject[]> => {
    const lists = await Promise.all(scopes.map((scope) => client.list(scope, { signal }).catch(ignoring(403, 404))));
    return lists.flatMap((each) => each?.items ?? []);
  };
  const reported = await list([{ resource: clusterOperators }]);

  const candidates = reported.flatMap(configCandidates);
  const groups = unique([
    ...candidates.map(({ group }) => group),
    ...reported.flatMap(relatedTo).flatMap(({ group = '', namespace }) => (namespace ? group : [])),
    ...descriptions.flatMap(({ config }) => (config ? groupOf(config.apiVersion) : [])),
  ]);
  const ofGroups = await Promise.all(groups.map((group) => resourcesOfGroup(client, group, signal)));
  const served = ofGroups
    .flat()
    .map(({ resource: { apiVersion, kind, plural } }): Resource => resourceOf(apiVersion, kind, plural));

  const configScopes = [
    ...candidates.flatMap(({ group, resource: plural, namespace }) =>
      served
        .filter((each) => each.plural === plural && groupOf(each.apiVersion) === group)
        .map((resource) => ({ resource, namespace: namespace || undefined })),
    ),
    ...descriptions.flatMap(({ config }) =>
      served
        .filter(({ apiVersion, kind }) => apiVersion === config?.apiVersion && kind === config.kind)
        .map((resource) => ({ resource, namespace: config?.namespace })),
    ),
  ];
  const places = unique([
    // No ClusterOperator leads to this one.
    clusterVersionOperator.home,
    ...reported.flatMap(namespacesToSearch),
    ...descriptions.flatMap(({ deployment }) => deployment?.namespace ?? []),
  ]);
  const objects = [
    ...reported,
    ...(await list([
      { resource: clusterVersions },
      ...configScopes,
      ...places.map((namespace) => ({ resource: deployments, namespace })),
    ])),
  ];

  // Leases first, since ConfigMaps are large and only releases before 4.10 lead by one alone.
  let operators = discoverOperators(objects, descriptions, served);
  for (const resource of [leases, configMaps]) {
    const homes = unique(operators.flatMap(({ home, lock }) => (home && !lock ? home : [])));
    objects.push(...(await list(homes.map((namespace) => ({ resource, namespace })))));
    operators = discoverOperators(objects, descriptions, served);
  }
  return operators;
}
