import pLimit from 'p-limit';
import type { Client } from '../kube/client.js';
import { allResources, type Served, ifServed } from '../kube/discovery.js';
import type { Ref } from '../kube/resources.js';
import type { KubeObject, Metadata } from '../kube/types.js';
import { TOKEN_ACCOUNT_UID } from './copy.js';

const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1, application/json';
/** One look serves this long, so that a hundred deletions do not list a namespace a hundred times. */
const FRESH_FOR = 10_000;
const AT_ONCE = 8;
/** Kubernetes' own controllers make these anew, under new names, from whatever controls them. */
export const DERIVED = new Set([
  'pods',
  'replicasets.apps',
  'controllerrevisions.apps',
  'jobs.batch',
  'endpointslices.discovery.k8s.io',
]);

/** The objects that depend on each UID. */
type DependentsByOwner = Map<string, { ref: Ref; uid: string; isDerived: boolean }[]>;

/** The token controller deletes a token with its service account, though no owner reference says so. */
export function ownersOf({ ownerReferences = [], annotations }: Metadata): string[] {
  const account = annotations?.[TOKEN_ACCOUNT_UID];
  return [...ownerReferences.map(({ uid }) => uid), ...(account ? [account] : [])];
}

/** Finds what the garbage collector would delete along with an object. The API has no query for that. */
export class Dependents {
  private kinds: Promise<Served[]> | undefined;
  private readonly looks = new Map<string, { found: Promise<DependentsByOwner>; until: number }>();

  constructor(private readonly client: Client) {}

  /** Owners come before their dependents. What a controller derives from its owner is left out. */
  async of({ namespace }: Ref, uid: string): Promise<Ref[]> {
    const byOwner = await this.look(namespace);
    const doomed = new Set([uid]);
    const refs: Ref[] = [];
    for (const owner of doomed) {
      for (const dependent of byOwner.get(owner) ?? []) {
        if (!doomed.has(dependent.uid) && !dependent.isDerived) refs.push(dependent.ref);
        doomed.add(dependent.uid);
      }
    }
    return refs;
  }

  /** An object that has just appeared or changed may be a dependent that the last look missed. */
  notice({ kind, metadata }: KubeObject): void {
    if (kind === 'CustomResourceDefinition') this.kinds = undefined;
    if (kind === 'Pod' || ownersOf(metadata).length === 0) return;
    this.looks.delete(metadata.namespace ?? '');
    this.looks.delete('');
  }

  private look(namespace = ''): Promise<DependentsByOwner> {
    const last = this.looks.get(namespace);
    if (last && Date.now() < last.until) return last.found;
    const look = { found: this.list(namespace), until: Infinity };
    look.found.then(
      () => (look.until = Date.now() + FRESH_FOR),
      () => (look.until = 0),
    );
    this.looks.set(namespace, look);
    return look.found;
  }

  /** The dependents of a cluster-scoped object can be anywhere. */
  private async list(namespace: string): Promise<DependentsByOwner> {
    const kinds = await (this.kinds ?? this.discover());
    this.kinds = Promise.resolve(kinds);
    const byOwner: DependentsByOwner = new Map();
    const inScope = kinds.filter(({ namespaced }) => namespaced || !namespace);
    await pLimit(AT_ONCE).map(inScope, async ({ resource: kind }) => {
      const list = await ifServed((retryFor) =>
        this.client.list({ resource: kind, namespace }, { accept: METADATA_ONLY, retryFor }),
      );
      for (const { metadata } of list?.items ?? []) {
        const ref = { resource: kind, namespace: metadata.namespace, name: metadata.name };
        const isControlled = metadata.ownerReferences?.some(({ controller }) => controller) ?? false;
        const dependent = { ref, uid: metadata.uid ?? '', isDerived: isControlled && DERIVED.has(kind.id) };
        for (const owner of ownersOf(metadata)) byOwner.set(owner, [...(byOwner.get(owner) ?? []), dependent]);
      }
    });
    return byOwner;
  }

  /** The garbage collector goes by the same verbs. */
  private async discover(): Promise<Served[]> {
    const all = await allResources(this.client);
    return all.filter(
      ({ resource, verbs }) => resource.kind !== 'Event' && verbs.includes('list') && verbs.includes('delete'),
    );
  }
}
