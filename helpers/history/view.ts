import type { Ref, Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { ClusterState } from '../openshift/state.js';
import type { Entry, ObjectEntry } from './entries.js';

interface Sighting {
  object: KubeObject;
  /** When we first saw it, under this UID. */
  since: number;
}

export function scopeKey(resourceId: string, namespace: string | undefined): string {
  return `${resourceId} ${namespace ?? ''}`;
}

/** The latest state of each object in a history. */
export class View implements ClusterState {
  private readonly scopes = new Map<string, Map<string, Sighting>>();

  observe(entry: Entry): void {
    if ('resource' in entry) this.apply(entry);
  }

  get<T extends KubeObject>(ref: Ref<T>): T | undefined {
    return this.sighting(ref)?.object as T | undefined;
  }

  list<T extends KubeObject>({ resource, namespace }: Scope<T>): T[] {
    return Array.from(this.scopes.get(scopeKey(resource.id, namespace))?.values() ?? [], ({ object }) => object as T);
  }

  seenSince(ref: Ref): number | undefined {
    return this.sighting(ref)?.since;
  }

  /** Later entries do not reach the copy. */
  copy(): View {
    const copy = new View();
    for (const [key, objects] of this.scopes) copy.scopes.set(key, new Map(objects));
    return copy;
  }

  private sighting({ resource, namespace, name }: Ref): Sighting | undefined {
    return this.scopes.get(scopeKey(resource.id, namespace))?.get(name);
  }

  private apply({ t, resource, type, object }: ObjectEntry): void {
    const { namespace, name, uid } = object.metadata;
    const key = scopeKey(resource, namespace);
    let objects = this.scopes.get(key);
    if (!objects) this.scopes.set(key, (objects = new Map()));
    const before = objects.get(name);
    if (type === 'DELETED') objects.delete(name);
    else
      objects.set(name, {
        object,
        since: before && before.object.metadata.uid === uid ? before.since : t,
      });
  }
}
