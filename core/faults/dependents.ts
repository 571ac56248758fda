import pLimit from 'p-limit';
import type { Client } from '../kube/client.js';
import { allResources, type Served, ifServed } from '../kube/discovery.js';
import { isKubernetes } from '../kube/managed-fields.js';
import { resource as resourceFor, type Ref } from '../kube/resources.js';
import type { KubeObject, Metadata } from '../kube/types.js';
import { TOKEN_ACCOUNT_UID } from './copy.js';

export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json';
/** The deletions of one step share a search for this many milliseconds, or a hundred would list a namespace a hundred times. */
const SHARED_FOR = 2000;
const AT_ONCE = 8;
const DEFINITIONS = resourceFor('apiextensions.k8s.io/v1', 'CustomResourceDefinition');
/** Kubernetes' own controllers make these anew, under new names, from whatever controls them. */
export const DERIVED = new Set([
  'pods',
  'replicasets.apps',
  'controllerrevisions.apps',
  'jobs.batch',
  'endpointslices.discovery.k8s.io',
]);

/** A Deployment, DaemonSet or StatefulSet keeps its earlier templates in these, for `oc rollout undo`. */
export function isRolloutHistory({ resource }: Ref): boolean {
  return resource.id === 'replicasets.apps' || resource.id === 'controllerrevisions.apps';
}

export interface Dependent {
  ref: Ref;
  uid: string;
  /** The owner's controller makes another such object. */
  isDerived: boolean;
}

/** The objects that depend on each UID. */
type DependentsByOwner = Map<string, Dependent[]>;

/** The token controller deletes a token with its service account, though no owner reference says so. */
export function ownersOf({ ownerReferences = [], annotations }: Metadata): string[] {
  const account = annotations?.[TOKEN_ACCOUNT_UID];
  return [...ownerReferences.map(({ uid }) => uid), ...(account ? [account] : [])];
}

export function isKeptByKubernetes({ managedFields = [] }: Metadata): boolean {
  return managedFields.every(({ manager }) => isKubernetes(manager));
}

/** Finds what the cluster's controllers would delete along with an object. The API has no query for that. */
export class Dependents {
  private known: { kinds: Served[]; definitions: string } | undefined;
  private shared: { batch: object; namespace: string; found: DependentsByOwner; until: number } | undefined;

  constructor(private readonly client: Client) {}

  /** Owners come before their dependents. Each call searches afresh, unless it is of the same `batch` as the last. */
  async of({ namespace = '' }: Ref, uid: string, batch?: object): Promise<Dependent[]> {
    const byOwner = await this.search(namespace, batch);
    const doomed = new Set([uid]);
    const found: Dependent[] = [];
    for (const owner of doomed) {
      for (const dependent of byOwner.get(owner) ?? []) {
        if (!doomed.has(dependent.uid)) found.push(dependent);
        doomed.add(dependent.uid);
      }
    }
    return found;
  }

  /** An object that has just appeared or changed may be a dependent that the shared search missed. */
  notice({ kind, metadata }: KubeObject): void {
    if (kind !== 'Pod' && ownersOf(metadata).length > 0) this.shared = undefined;
  }

  private async search(namespace: string, batch: object | undefined): Promise<DependentsByOwner> {
    const { shared } = this;
    if (shared && shared.batch === batch && shared.namespace === namespace && Date.now() < shared.until)
      return shared.found;
    const found = await this.list(namespace);
    if (batch) this.shared = { batch, namespace, found, until: Date.now() + SHARED_FOR };
    return found;
  }

  /** The dependents of a cluster-scoped object can be anywhere. */
  private async list(namespace: string): Promise<DependentsByOwner> {
    const kinds = await this.currentKinds();
    const byOwner: DependentsByOwner = new Map();
    const add = (owner: string, dependent: Dependent) => byOwner.set(owner, [...(byOwner.get(owner) ?? []), dependent]);
    const services = new Map<string, string>();
    const endpoints: Dependent[] = [];
    const inScope = kinds.filter(({ namespaced }) => namespaced || !namespace);
    await pLimit(AT_ONCE).map(inScope, async ({ resource: kind }) => {
      const list = await ifServed((retryFor) =>
        this.client.list({ resource: kind, namespace }, { accept: METADATA_ONLY, retryFor }),
      );
      for (const { metadata } of list?.items ?? []) {
        const ref = { resource: kind, namespace: metadata.namespace, name: metadata.name };
        const isControlled = metadata.ownerReferences?.some(({ controller }) => controller) ?? false;
        const dependent = { ref, uid: metadata.uid ?? '', isDerived: isControlled && DERIVED.has(kind.id) };
        for (const owner of ownersOf(metadata)) add(owner, dependent);
        if (kind.id === 'services') services.set(`${ref.namespace}/${ref.name}`, dependent.uid);
        if (kind.id === 'endpoints') endpoints.push({ ...dependent, isDerived: isKeptByKubernetes(metadata) });
      }
    });
    // The endpoints controller deletes the Endpoints of a Service's name, whoever made them.
    for (const each of endpoints) {
      const service = services.get(`${each.ref.namespace}/${each.ref.name}`);
      if (service) add(service, each);
    }
    return byOwner;
  }

  /** The kinds that the garbage collector deletes. Discovery takes many requests, so it is repeated only for a new definition. */
  private async currentKinds(): Promise<Served[]> {
    const list = await ifServed((retryFor) =>
      this.client.list({ resource: DEFINITIONS }, { accept: METADATA_ONLY, retryFor }),
    );
    const definitions = list?.items.map(({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`).join() ?? '';
    if (this.known?.definitions === definitions) return this.known.kinds;
    const kinds = (await allResources(this.client)).filter(
      (each) => each.resource.kind !== 'Event' && each.verbs.includes('list') && each.verbs.includes('delete'),
    );
    this.known = { kinds, definitions };
    return kinds;
  }
}
