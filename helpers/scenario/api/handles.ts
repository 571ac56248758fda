import type { Ref, Resource, Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { CollectionExpectations, ObjectExpectations } from './object-expectations.js';
import type { Driver } from './driver.js';
import { EXPECTATIONS } from './subject.js';

/** A resource that we know, or the apiVersion and kind of one that the server must be asked about. */
export type Kind<T extends KubeObject> = Resource<T> | { apiVersion: string; kind: string };

async function scopeOf<T extends KubeObject>(
  driver: Driver,
  kind: Kind<T>,
  namespace: string | undefined,
): Promise<Scope<T>> {
  const resource = 'plural' in kind ? kind : await driver.resolve(kind.apiVersion, kind.kind, namespace);
  return { resource: resource as Resource<T>, namespace };
}

/** Names one object, which need not exist. */
export class ObjectHandle<T extends KubeObject = KubeObject> {
  constructor(
    private readonly driver: Driver,
    private readonly kind: Kind<T>,
    readonly namespace: string | undefined,
    readonly name: string,
  ) {}

  async ref(): Promise<Ref<T>> {
    return { ...(await scopeOf(this.driver, this.kind, this.namespace)), name: this.name };
  }

  /** Its latest state, redacted: a Secret's values are digests. */
  async read(): Promise<T | undefined> {
    const ref = await this.ref();
    await this.driver.look([ref]);
    return this.driver.state.now.get(ref);
  }

  async exists(): Promise<boolean> {
    return (await this.read()) !== undefined;
  }

  [EXPECTATIONS](): ObjectExpectations<T> {
    return new ObjectExpectations(this.driver, this);
  }
}

/** Names all objects of one kind in one namespace, or those of them that have some labels. */
export class Collection<T extends KubeObject = KubeObject> {
  constructor(
    private readonly driver: Driver,
    private readonly kind: Kind<T>,
    readonly namespace: string | undefined,
    private readonly labels: Record<string, string> = {},
  ) {}

  get selector(): string | undefined {
    return (
      Object.entries(this.labels)
        .map(([key, value]) => `${key}=${value}`)
        .join() || undefined
    );
  }

  scope(): Promise<Scope<T>> {
    return scopeOf(this.driver, this.kind, this.namespace);
  }

  includes({ metadata }: KubeObject): boolean {
    return (
      metadata.namespace === this.namespace &&
      Object.entries(this.labels).every(([key, value]) => metadata.labels?.[key] === value)
    );
  }

  async read(): Promise<T[]> {
    const scope = await this.scope();
    await this.driver.look([scope]);
    return this.driver.state.now.list(scope).filter((object) => this.includes(object));
  }

  [EXPECTATIONS](): CollectionExpectations<T> {
    return new CollectionExpectations(this.driver, this);
  }
}
