import type { Ref, Scope } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { ClusterState } from '../openshift/state.js';
import type { Entry, ObjectEntry } from './entries.js';

export function scopeKey(resourceId: string, namespace: string | undefined): string {
  return `${resourceId} ${namespace ?? ''}`;
}

/** The latest state of each object in a history. */
export class View implements ClusterState {
  private readonly scopes = new Map<string, Map<string, KubeObject>>();

  observe(entry: Entry): void {
    if ('resource' in entry) this.apply(entry);
  }

  /** Takes in the objects of a list. */
  add({ resource }: Scope, objects: KubeObject[]): void {
    for (const object of objects) this.apply({ t: 0, resource: resource.id, type: 'ADDED', object });
  }

  get<T extends KubeObject>({ resource, namespace, name }: Ref<T>): T | undefined {
    return this.scopes.get(scopeKey(resource.id, namespace))?.get(name) as T | undefined;
  }

  list<T extends KubeObject>({ resource, namespace }: Scope<T>): T[] {
    return [...(this.scopes.get(scopeKey(resource.id, namespace))?.values() ?? [])] as T[];
  }

  /** Later entries do not reach the copy. */
  copy(): View {
    const copy = new View();
    for (const [key, objects] of this.scopes) copy.scopes.set(key, new Map(objects));
    return copy;
  }

  private apply({ resource, type, object }: ObjectEntry): void {
    const { namespace, name } = object.metadata;
    const key = scopeKey(resource, namespace);
    let objects = this.scopes.get(key);
    if (!objects) {
      objects = new Map();
      this.scopes.set(key, objects);
    }

    if (type === 'DELETED') objects.delete(name);
    else objects.set(name, object);
  }
}
