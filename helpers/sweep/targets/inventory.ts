import pLimit from 'p-limit';
import type { Client } from '../../kube/client.js';
import { resourcesOfGroup, type Served } from '../../kube/discovery.js';
import { ignoring } from '../../kube/errors.js';
import { describeRef, namespaces, type Scope } from '../../kube/resources.js';
import { resourceOf } from '../../openshift/known-resources.js';
import type { Operator } from '../../openshift/operators/operator.js';
import type { Found } from './target.js';

const AT_ONCE = 8;

/** Records, what Kubernetes derives from other objects, and what a cluster has thousands of. */
const PASSED_OVER = new Set([
  'APIRequestCount',
  'CertificateSigningRequest',
  'ControllerRevision',
  'EndpointSlice',
  'Endpoints',
  'Event',
  'IPAddress',
  'Image',
  'Job',
  'Lease',
  'Node',
  'OAuthAccessToken',
  'OAuthAuthorizeToken',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'Project',
  'ReplicaSet',
  'StorageVersionMigration',
  'UserOAuthAccessToken',
]);
/** These are listed namespace by namespace, so that those of the cluster's users are never read. */
const PRIVATE = new Set(['Secret', 'ConfigMap', 'Pod']);

async function servedBy(client: Client, signal: AbortSignal): Promise<Served[]> {
  const { groups } = await client.json<{ groups: { name: string }[] }>('GET', '/apis', undefined, { signal });
  const names = ['', ...groups.map(({ name }) => name)];
  const served = await pLimit(AT_ONCE).map(names, (group) => resourcesOfGroup(client, group, signal));
  return served.flat().filter(({ resource, verbs }) => verbs.includes('patch') && !PASSED_OVER.has(resource.kind));
}

/** The objects of the platform's namespaces and the operator's, and those of no namespace, as far as we may read them. */
export async function takeInventory(client: Client, operator: Operator, signal: AbortSignal): Promise<Found[]> {
  const isInReach = (namespace: string) =>
    /^(openshift|kube)(-|$)/.test(namespace) || operator.namespaces.includes(namespace);
  const list = (scope: Scope) => client.list(scope, { signal, retryFor: 2000 }).catch(ignoring(403, 404, 405, 503));
  const listed = (await list({ resource: namespaces }))?.items.map(({ metadata }) => metadata.name);
  const inReach = (listed ?? operator.namespaces).filter(isInReach);

  const scopes = (await servedBy(client, signal)).flatMap(({ resource: { apiVersion, kind, plural } }): Scope[] => {
    const resource = resourceOf(apiVersion, kind, plural);
    const isPrivate = apiVersion === 'v1' && PRIVATE.has(kind);
    return isPrivate ? inReach.map((namespace) => ({ resource, namespace })) : [{ resource }];
  });
  const lists = await pLimit(AT_ONCE).map(scopes, async (scope) =>
    ((await list(scope))?.items ?? []).map((object): Found => {
      const { namespace, name } = object.metadata;
      const ref = { resource: scope.resource, namespace, name };
      return { ref, name: describeRef(ref), object };
    }),
  );
  return lists
    .flat()
    .filter(({ ref }) => ref.namespace === undefined || isInReach(ref.namespace))
    .sort((a, b) => a.name.localeCompare(b.name, 'en'));
}
