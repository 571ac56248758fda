// A controller takes over what was there before the object that it serves, and deletes that along with the object.
import { valueAt } from '../base/tree.js';
import type { Client } from '../kube/client.js';
import { ifServed } from '../kube/discovery.js';
import { pods, resource, type Ref, type Resource } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { isKeptByKubernetes } from './dependents.js';

const replicaSets = resource('apps/v1', 'ReplicaSet');
const volumes = resource('v1', 'PersistentVolume');
const endpoints = resource('v1', 'Endpoints', 'endpoints');

/** The kind of which each workload adopts those that match its selector and have no controller. */
const ADOPTS: Record<string, Resource> = {
  'deployments.apps': replicaSets,
  'replicasets.apps': pods,
  'daemonsets.apps': pods,
  'statefulsets.apps': pods,
  'jobs.batch': pods,
  replicationcontrollers: pods,
};

interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

/** A workload's selector, as the parameter `labelSelector` takes it. A ReplicationController's is a plain map. */
function selectorOf({ resource: { kind } }: Ref, workload: KubeObject): string {
  const selector = valueAt(workload, ['spec', 'selector']);
  const labels = (kind === 'ReplicationController' ? selector : valueAt(selector, ['matchLabels'])) ?? {};
  const requirements = (valueAt(selector, ['matchExpressions']) ?? []) as Requirement[];
  return [
    ...Object.entries(labels).map(([key, value]) => `${key}=${String(value)}`),
    ...requirements.map(({ key, operator, values }) =>
      values?.length
        ? `${key} ${operator.toLowerCase()} (${values.join()})`
        : `${operator === 'Exists' ? '' : '!'}${key}`,
    ),
  ].join();
}

/** A claim that names no volume may get any free one of its class. */
function mayBind(claim: KubeObject, volume: KubeObject): boolean {
  const wanted = valueAt(claim, ['spec', 'volumeName']);
  const classOf = (object: KubeObject) => valueAt(object, ['spec', 'storageClassName']) ?? '';
  const fits = wanted ? wanted === volume.metadata.name : classOf(claim) === classOf(volume);
  return fits && valueAt(volume, ['spec', 'claimRef', 'uid']) === undefined;
}

/** The existing objects that would be lost if `created` were created and then deleted. */
export async function adoptedBy(
  client: Client,
  ref: Ref,
  created: KubeObject,
): Promise<{ ref: Ref; object: KubeObject }[]> {
  async function find(kind: Resource, query: Record<string, string>, isTaken: (object: KubeObject) => boolean) {
    const scope = { resource: kind, namespace: kind === volumes ? undefined : ref.namespace };
    const list = await ifServed((retryFor) => client.list(scope, { query, retryFor }));
    return (list?.items ?? [])
      .filter((object) => !object.metadata.deletionTimestamp && isTaken(object))
      .map((object) => ({ ref: { ...scope, name: object.metadata.name }, object }));
  }

  const { id } = ref.resource;
  if (id === 'services')
    return find(
      endpoints,
      { fieldSelector: `metadata.name=${ref.name}` },
      ({ metadata }) => !isKeptByKubernetes(metadata),
    );
  if (id === 'persistentvolumeclaims') return find(volumes, {}, (volume) => mayBind(created, volume));
  const kind = ADOPTS[id];
  const labelSelector = kind && selectorOf(ref, created);
  if (!kind || !labelSelector) return [];
  return find(
    kind,
    { labelSelector },
    ({ metadata }) => !metadata.ownerReferences?.some(({ controller }) => controller),
  );
}
