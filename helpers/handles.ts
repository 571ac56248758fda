import { Stop } from '../core/base/verdict.js';
import { asAnswer } from '../core/engine/answer.js';
import { describeRef, describeScope, type Ref, type Resource, type Scope } from '../core/kube/resources.js';
import type { KubeObject } from '../core/kube/types.js';
import * as ofCollections from './matchers/of-collections.js';
import * as ofObjects from './matchers/of-objects.js';
import { bindAssertions } from './bind.js';
import type { Driver } from '../core/engine/driver.js';
import { EXPECTATIONS, type OnObject, type OnValue } from './subject.js';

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

/** A copy that the scenario may change as it likes. */
function handOver<T extends KubeObject>(driver: Driver, object: T): T {
  driver.hidden.learn(object);
  return structuredClone(object);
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

  /** Returns the object's latest state, or `undefined` if it does not exist. */
  read(): Promise<T | undefined> {
    return this.driver.calls.track('read', async () => {
      const object = await this.latest();
      return object && handOver(this.driver, object);
    });
  }

  /** Returns whether the object exists. */
  exists(): Promise<boolean> {
    return this.driver.calls.track('exists', async () => (await this.latest()) !== undefined);
  }

  [EXPECTATIONS](): typeof ofObjects & OnObject<T> {
    const watched: OnObject<T>['watched'] = async () => {
      const ref = await this.ref();
      return {
        subject: describeRef(ref),
        scope: ref,
        only: ref,
        valueIn: (state) => state.get(ref),
        includes: ({ metadata }) => metadata.name === ref.name && metadata.namespace === ref.namespace,
      };
    };
    return bindAssertions(ofObjects, { driver: this.driver, watched });
  }

  private async latest(): Promise<T | undefined> {
    await this.driver.caughtUp();
    const ref = await this.ref();
    await this.driver.look([ref]);
    return this.driver.state.now.get(ref);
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
    const terms = Object.entries(this.labels).map(([key, value]) => `${key}=${value}`);
    return terms.join() || undefined;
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

  /** Returns the latest state of each member. */
  read(): Promise<T[]> {
    const { driver } = this;
    return driver.calls.track('read', async () => {
      await driver.caughtUp();
      const scope = await this.scope();
      await driver.look([scope]);
      const members = driver.state.now.list(scope).filter((object) => this.includes(object));
      return members.map((object) => handOver(driver, object));
    });
  }

  /**
   * Returns the first member that passes `test` and is not being deleted, so that a step can choose its target midway.
   */
  pick(test: (member: T) => boolean = () => true): Promise<ObjectHandle<T>> {
    const { driver } = this;
    return driver.calls.track('pick', async () => {
      const members = await this.read();
      const picked = members.find((member) => !member.metadata.deletionTimestamp && asAnswer(test(member)));
      if (picked) return new ObjectHandle(driver, this.kind, this.namespace, picked.metadata.name);
      const scope = describeScope(await this.scope());
      throw new Stop(
        'inconclusive',
        `None of the ${members.length} ${scope}${this.selector ? ` with ${this.selector}` : ''} could be picked.`,
      );
    });
  }

  [EXPECTATIONS](): typeof ofCollections & OnValue<T[]> {
    const includes = (object: KubeObject) => this.includes(object);
    const watched: OnValue<T[]>['watched'] = async () => {
      const scope = await this.scope();
      return {
        subject: `the ${describeScope(scope)}${this.selector ? ` with ${this.selector}` : ''}`,
        scope,
        valueIn: (state) => state.list(scope).filter(includes),
        includes,
      };
    };
    return bindAssertions(ofCollections, { driver: this.driver, watched });
  }
}
