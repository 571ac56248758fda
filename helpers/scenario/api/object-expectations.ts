import type { Entry } from '../../history/entries.js';
import { count } from '../../base/text.js';
import { describeRef, describeScope, type Ref, type Scope } from '../../kube/resources.js';
import type { KubeObject, Secret } from '../../kube/types.js';
import type { Duration } from '../../openshift/deadlines.js';
import { formatDuration } from '../../base/durations.js';
import type { ClusterState, Observation } from '../../openshift/state.js';
import type { Collection, ObjectHandle } from './handles.js';
import type { ScenarioState, Driver } from './driver.js';

export interface Within {
  /** The default is the `recreate` deadline. */
  within?: Duration;
}

export interface Throughout {
  /** How long to keep watching, once `during` has finished. The default is the `quiet` period. */
  for?: Duration;
  /** Steps to take while watching. */
  during?: () => Promise<void>;
}

export interface Showing<Value> {
  /** Says what was seen, for the report. */
  show?: (now: Value) => string;
}

/** `before` is the state at the baseline. */
export type Test<Value> = (now: Value, before: Value | undefined) => boolean;

interface Observed<Value> {
  subject: string;
  scope: Scope;
  only?: Ref;
  valueIn(state: ClusterState): Value | undefined;
  includes(object: KubeObject): boolean;
}

/** What can be expected, over time, of an object and of a collection alike. */
abstract class OverTime<Value> {
  constructor(protected readonly driver: Driver) {}

  /** `expected` completes "Expect it …", as in "to have one replica". */
  async eventually(
    expected: string,
    test: Test<Value>,
    { within = 'recreate', show }: Within & Showing<Value> = {},
  ): Promise<void> {
    const target = await this.target();
    await this.driver.wait({
      subject: target.subject,
      expected,
      scopes: [target.scope],
      within,
      test: (state) => observe(target, state, test, show),
    });
  }

  /** Every state in the window is tested, however briefly it lasted. */
  async always(expected: string, test: Test<Value>, options: Throughout & Showing<Value> = {}): Promise<void> {
    const target = await this.target();
    await this.invariant(target, expected, options, (state) => observe(target, state, test, options.show));
  }

  /** Counts creations, changes and deletions, our own included. */
  async toChangeAtMost(times: number, options: Throughout = {}): Promise<void> {
    const target = await this.target();
    let changes = 0;
    const test = (_: ScenarioState, entry?: Entry) => {
      if (
        entry &&
        'resource' in entry &&
        !entry.initial &&
        entry.resource === target.scope.resource.id &&
        target.includes(entry.object)
      )
        changes++;
      return { holds: changes <= times, seen: `there had been ${count(changes, 'change')}` };
    };
    await this.invariant(target, `to change at most ${count(times, 'time')}`, options, test, count(times, 'change'));
  }

  protected abstract target(): Promise<Observed<Value>>;

  private invariant(
    { subject, scope, only }: Observed<Value>,
    expected: string,
    options: Throughout,
    test: (state: ScenarioState, entry?: Entry) => Observation,
    limit?: string,
  ) {
    return this.driver.invariant({
      subject,
      expected,
      scopes: [scope],
      only,
      test,
      lasting: options.for ?? 'quiet',
      during: options.during,
      limit,
    });
  }
}

function observe<Value>(
  target: Observed<Value>,
  { now, before }: ScenarioState,
  test: Test<Value>,
  show: Showing<Value>['show'],
): Observation {
  const value = target.valueIn(now);
  if (value === undefined) return { holds: false, seen: 'it does not exist' };
  const holds = test(value, target.valueIn(before));
  return { holds, seen: show?.(value) ?? (holds ? 'that was so' : 'that was not so') };
}

export class ObjectExpectations<T extends KubeObject> extends OverTime<T> {
  constructor(
    driver: Driver,
    private readonly handle: ObjectHandle<T>,
  ) {
    super(driver);
  }

  /** It exists again, under a new UID. The time runs from its deletion. */
  async toBeRecreated({ within = 'recreate' }: Within = {}): Promise<void> {
    const ref = await this.handle.ref();
    const test = (state: ScenarioState) => {
      const [old, uid] = [
        state.deletedUid(ref) ?? state.before.get(ref)?.metadata.uid,
        state.now.get(ref)?.metadata.uid,
      ];
      if (uid === undefined) return { holds: false, seen: 'it is still missing' };
      return {
        holds: uid !== old,
        seen: uid === old ? 'it has not been replaced' : `it is back with UID ${uid}, after ${old ?? 'none'}`,
      };
    };
    await this.driver.wait({
      subject: describeRef(ref),
      expected: 'to be recreated',
      scopes: [ref],
      within,
      test,
      recoveryOf: ref,
    });
  }

  /** A Secret or ConfigMap has something under `key`. */
  toHaveValue(key: string, options: Within = {}): Promise<void> {
    const isFilled = (object: Secret) => Boolean(object.data?.[key]);
    return this.eventually(`to have a ${key}`, isFilled, {
      ...options,
      show: (object) => `its ${key} is ${isFilled(object) ? 'filled' : 'empty'}`,
    });
  }

  /** A precondition: waits for it to come of age, going by its certificate if it has one. */
  async toBeOlderThan(age: Duration): Promise<void> {
    const ref = await this.handle.ref();
    const wanted = this.driver.ms(age);
    const test = ({ now, time }: ScenarioState) => {
      const metadata = now.get(ref)?.metadata;
      const actual =
        time -
        Date.parse(
          metadata?.annotations?.['auth.openshift.io/certificate-not-before'] ?? metadata?.creationTimestamp ?? '',
        );
      return { holds: actual >= wanted, seen: metadata ? `it is ${formatDuration(actual)} old` : 'it does not exist' };
    };
    await this.driver.wait({
      subject: describeRef(ref),
      expected: `to be ${formatDuration(wanted)} old`,
      scopes: [ref],
      within: `${wanted * 2}ms`,
      test,
      otherwise: 'inconclusive',
    });
  }

  protected async target(): Promise<Observed<T>> {
    const ref = await this.handle.ref();
    const includes = ({ metadata }: KubeObject) => metadata.name === ref.name && metadata.namespace === ref.namespace;
    return { subject: describeRef(ref), scope: ref, only: ref, valueIn: (state) => state.get(ref), includes };
  }
}

export class CollectionExpectations<T extends KubeObject> extends OverTime<T[]> {
  constructor(
    driver: Driver,
    private readonly collection: Collection<T>,
  ) {
    super(driver);
  }

  protected async target(): Promise<Observed<T[]>> {
    const { selector } = this.collection;
    const scope = await this.collection.scope();
    const includes = (object: KubeObject) => this.collection.includes(object);
    return {
      subject: `the ${describeScope(scope)}${selector ? ` with ${selector}` : ''}`,
      scope,
      valueIn: (state) => state.list(scope).filter(includes),
      includes,
    };
  }
}
