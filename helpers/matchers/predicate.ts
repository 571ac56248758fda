import { count } from '../../core/base/text.js';
import { asAnswer } from '../../core/engine/answer.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { Observation } from '../../core/openshift/state.js';
import type { Driver, ScenarioState } from '../../core/engine/driver.js';
import { nearMiss } from '../../core/engine/near-miss.js';
import type { Watched } from '../subject.js';
import { describeValues, pathsRead } from './seen-values.js';

/** `before` is the state at the baseline. */
export type Test<Value> = (now: Value, before: Value | undefined) => boolean;

export interface Showing<Value> {
  /** A function that says what was seen, for the report. By default the report shows the fields that `test` read. */
  show?: (now: Value) => string;
}

const NAMES_SHOWN = 3;

/** Why nothing can be said of what has never been there, with a guess at the name that was meant. */
export function neverSeen(
  { subject, scope, only, includes }: Watched<unknown>,
  state: ScenarioState,
): string | undefined {
  const all = state.everSeen(scope);
  if (all.some(includes)) return undefined;
  if (!only) return `There have never been any of ${subject}. Check the namespace and the labels.`;
  const meant = nearMiss(
    only.name,
    all.map(({ metadata }) => metadata.name),
  );
  return `${subject} has never existed. ${meant ? `Did you mean "${meant}"?` : 'Check its name.'}`;
}

const isTerminating = ({ metadata }: KubeObject) => metadata.deletionTimestamp !== undefined;

function asIfStaying<T extends KubeObject>(object: T): T {
  return { ...object, metadata: { ...object.metadata, deletionTimestamp: undefined } };
}

/** A scenario's own test of an object or a collection, guarded against the ways in which one holds by accident. */
export class Predicate<Value> {
  /** The test may change what it is given, so it gets copies. */
  private readonly copies = new WeakMap<KubeObject, KubeObject>();
  private described: { of: KubeObject[]; text: string } | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly watched: Watched<Value>,
    private readonly test: Test<Value>,
    private readonly show: Showing<Value>['show'],
  ) {}

  /** With `awaited`, members of a collection that are being deleted must not be what makes it hold. */
  observe(state: ScenarioState, awaited: boolean): Observation {
    const [now, before] = [state.now, state.before].map((each) => this.copyOf(this.watched.valueIn(each)));
    if (now === undefined) return { holds: false, seen: 'it does not exist' };
    const holdsOf = (value: unknown) => asAnswer(this.test(value as Value, before));
    if (!holdsOf(now)) return { holds: false, seen: this.describe(now, before) };

    if (!Array.isArray(now)) {
      const object = now as KubeObject;
      // A test that fails without the mark of deletion is about that very mark.
      if (isTerminating(object) && holdsOf(asIfStaying(object)))
        return { holds: false, seen: describeDeletion(object) };
      return { holds: true, seen: this.describe(now, before) };
    }
    const members = now as KubeObject[];
    if (members.length === 0 && !this.isAboutAbsence(before))
      return { holds: false, seen: 'there are none, and a test of no objects proves nothing' };
    const leaving = members.find(isTerminating);
    if (awaited && leaving && holdsOf(members.map(asIfStaying))) {
      const staying = members.filter((member) => !isTerminating(member));
      if (staying.length === 0 || !holdsOf(staying))
        return { holds: false, seen: `${leaving.metadata.name}: ${describeDeletion(leaving)}` };
    }
    return { holds: true, seen: this.describe(now, before) };
  }

  /** Whether the test, which holds of an empty list, asks that objects be absent, and not that all be of some sort. */
  isAboutAbsence(before: Value | undefined): boolean {
    const used = new Set<string | symbol>();
    const spy = new Proxy([], {
      get(list, key): unknown {
        used.add(key);
        // What is made of it is empty too, and may be asked in turn.
        return ['filter', 'map', 'flatMap', 'slice'].includes(String(key)) ? () => spy : Reflect.get(list, key);
      },
    });
    this.test(spy as Value, before);
    if (used.has('every')) return false;
    if ([...used].every((key) => key === 'length')) return true;
    return before !== undefined && !asAnswer(this.test(before, before));
  }

  private copyOf(value: Value | undefined): Value | undefined {
    if (value === undefined) return undefined;
    if (Array.isArray(value)) return value.map((member: Value) => this.copyOf(member)) as Value;
    const object = value as KubeObject;
    if (!this.copies.has(object)) {
      this.driver.hidden.learn(object);
      this.copies.set(object, structuredClone(object));
    }
    return this.copies.get(object) as Value;
  }

  private describe(now: Value, before: Value | undefined): string {
    if (this.show) return this.driver.hidden.scrub(String(this.show(now)));
    const objects = [now].flat() as KubeObject[];
    const { described } = this;
    if (described?.of.length === objects.length && described.of.every((each, index) => each === objects[index]))
      return described.text;
    this.described = { of: objects, text: this.describeFields(now, before) };
    return this.described.text;
  }

  private describeFields(now: Value, before: Value | undefined): string {
    const { hidden } = this.driver;
    const paths = pathsRead(now, (spy) => this.test(spy, before));
    if (!Array.isArray(now))
      return (
        describeValues(now, before, paths, hidden) ||
        `it is at resourceVersion ${(now as KubeObject).metadata.resourceVersion}`
      );
    const members = now as KubeObject[];
    if (members.length === 0) return 'there are none';
    const names = members.slice(0, NAMES_SHOWN).map(({ metadata }) => metadata.name);
    const tally = `it has ${count(members.length, 'object')} (${names.join(', ')}${members.length > NAMES_SHOWN ? ', …' : ''})`;
    // A search ends at the member that decides it.
    const [index] = paths.at(-1) ?? [];
    const last = members[Number(index)];
    const own = paths.filter(([first]) => first === index).map((path) => path.slice(1));
    return last ? `${tally}; in ${last.metadata.name}, ${describeValues(last, undefined, own, hidden)}` : tally;
  }
}

export function describeDeletion({ metadata }: KubeObject): string {
  return `it is being deleted${metadata.finalizers?.length ? `, and held by ${metadata.finalizers.join(', ')}` : ''}`;
}
