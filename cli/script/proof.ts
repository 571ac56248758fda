// Works out what an assertion of a script has shown, from the objects that it read through the gateway.
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../core/base/errors.js';
import { pause } from '../../core/base/pause.js';
import { isTree, valueAt } from '../../core/base/tree.js';
import { HELD, nothing, REACTION, type Proof } from '../../core/engine/evidence.js';
import type { LiveDriver } from '../../core/engine/live-driver.js';
import { PastStates } from '../../core/engine/past-states.js';
import { parsePath } from '../../core/gateway/request.js';
import { resourcesOf } from '../../core/kube/discovery.js';
import { isPerson } from '../../core/kube/managed-fields.js';
import { describeRef, isAtLeast, type Ref, type Scope } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { resourceOf } from '../../core/openshift/known-resources.js';
import type { ClusterState } from '../../core/openshift/state.js';

/** The watch may be a moment behind what a client has read. */
const CATCH_UP = { tries: 20, every: 50 };
const MOST_READS = 200;
/** Fields that change with every write, whatever the assertion is about. */
const BOOKKEEPING = /^(managedFields|resourceVersion|generation|observedGeneration|namespace|last\w+Time)$/;

/** What a client has asked for, and what it got. */
export interface Read {
  /** The scope's resource has no kind. */
  scope: Scope;
  /** Absent for a list. */
  name: string | undefined;
  objects: Map<string, KubeObject>;
  /** The serial number of the turn in which the scope was last read. */
  serial: number;
}

/** The keys, the names of list items and the values that differ. A condition that turned True gives its type, and "True". */
function changedTerms(before: unknown, after: unknown, key: string): string[] {
  if (BOOKKEEPING.test(key) || isDeepStrictEqual(before, after)) return [];
  if ([before, after].some(Array.isArray)) {
    const named = (list: unknown) =>
      Object.fromEntries(
        (Array.isArray(list) ? list : []).map((item, index) => [
          valueAt(item, ['type']) ?? valueAt(item, ['name']) ?? index,
          item,
        ]),
      );
    const [old, fresh] = [named(before), named(after)];
    if (key !== 'conditions') return [key, ...changedTerms(old, fresh, '')];
    const statusOf = (conditions: unknown, type: string) => valueAt(conditions, [type, 'status']);
    return Object.keys({ ...old, ...fresh }).flatMap((type) => [
      ...changedTerms(statusOf(old, type), statusOf(fresh, type), type),
      ...['reason', 'message'].flatMap((field) =>
        changedTerms(valueAt(old, [type, field]), valueAt(fresh, [type, field]), field),
      ),
    ]);
  }
  if ([before, after].some(isTree)) {
    const keys = Object.keys({ ...(isTree(before) && before), ...(isTree(after) && after) });
    return keys.flatMap((inner) => changedTerms(valueAt(before, [inner]), valueAt(after, [inner]), inner));
  }
  const [old, fresh] = [before, after].map((value) => wordsIn(JSON.stringify(value ?? '').replaceAll('\\n', ' ')));
  const onlyIn = (words: string[] = [], other = new Set<string>()) => words.filter((word) => !other.has(word));
  return [key, ...onlyIn(fresh, new Set(old)), ...onlyIn(old, new Set(fresh))];
}

function wordsIn(text: string): string[] {
  return text.toLowerCase().match(/[a-z0-9][\w-]*/g) ?? [];
}

/** Whether the assertion speaks of what changed. A change to some other field leaves it true all along. */
function concerns(words: Set<string>, before: KubeObject | undefined, after: KubeObject | undefined): boolean {
  const terms = changedTerms(before, after, '').flatMap((term) => wordsIn(term).at(-1) ?? []);
  return terms.some((term) => words.has(term));
}

/** For an object that was not watched: whether its own timestamps say that a controller has written those words since. */
function wasWrittenSince(time: number, words: Set<string>, { metadata }: KubeObject): boolean {
  const isLater = (stamp: string | undefined) => Date.parse(stamp ?? '') >= Math.floor(time / 1000) * 1000;
  return (metadata.managedFields ?? []).some(
    (entry) =>
      isLater(entry.time) &&
      !isPerson(entry.manager ?? '') &&
      (isLater(metadata.creationTimestamp) ||
        [
          ...JSON.stringify(entry)
            .toLowerCase()
            .matchAll(/"f:([\w-]+)":\{\}/g),
        ].some(([, key = '']) => words.has(key))),
  );
}

export class Proofs {
  private readonly past: PastStates;
  private readonly reads = new Map<string, Read>();
  private firstWriteAt: number | undefined;
  private lastWriteSerial = 0;

  constructor(private readonly driver: LiveDriver) {
    this.past = new PastStates(driver.monitor.history);
  }

  noteRead(url: string, objects: KubeObject[], serial: number): void {
    const path = parsePath(url);
    if (!path) return;
    const name = path.name ?? /metadata\.name(?:=|%3D)([\w.-]+)/.exec(url)?.[1];
    const key = [path.apiVersion, path.plural, path.namespace, name].join();
    const known = this.reads.get(key);
    const scope = { resource: resourceOf(path.apiVersion, '', path.plural), namespace: path.namespace };
    const read = known?.serial === serial ? known : { scope, name, objects: new Map(), serial };
    for (const object of objects) read.objects.set(object.metadata.name, object);
    this.reads.delete(key);
    this.reads.set(key, read);
    const [oldest = ''] = this.reads.keys();
    if (this.reads.size > MOST_READS) this.reads.delete(oldest);
  }

  noteWrite(serial: number): void {
    this.firstWriteAt ??= this.driver.state.time;
    this.lastWriteSerial = serial;
  }

  /** What was read in this turn. With `orBefore`, as for `[ "$mode" = tcp ]`, it may have been read since the last write. */
  readsOf(serial: number, orBefore = false): Read[] {
    const since = (first: number) => [...this.reads.values()].filter((read) => read.serial >= first);
    return since(serial).length > 0 || !orBefore ? since(serial) : since(this.lastWriteSerial + 1);
  }

  /** The one object that a client has just asked for by name, even if it does not exist. */
  async objectNamedIn(serial: number): Promise<Ref> {
    // A client that finds no object asks whether its namespace exists.
    const [read] = this.readsOf(serial);
    if (!read?.name) throw new InputError('it needs one object, as in configmap/NAME -n NAMESPACE');
    const { apiVersion, plural } = read.scope.resource;
    const served = (await resourcesOf(this.driver.relay.client, apiVersion)).find(
      ({ resource }) => resource.plural === plural,
    );
    return {
      resource: resourceOf(apiVersion, served?.resource.kind ?? '', plural),
      namespace: read.scope.namespace,
      name: read.name,
    };
  }

  /** `text` is the assertion as typed. `wasFalse` says that the script saw it false, and then true. */
  async of(text: string, reads: Read[], wasFalse: boolean): Promise<Proof> {
    const asksCluster = reads.length > 0 || /\b(oc|kubectl|curl) /.test(text);
    if (!asksCluster) return nothing('it read nothing from the cluster');
    if (this.firstWriteAt === undefined) return HELD;
    if (/observedGeneration/.test(text)) return nothing('it only waited for observedGeneration');
    await this.catchUp(reads);
    if (/^\s*consistently /.test(text)) {
      const refs = reads.flatMap(({ scope, name }) => (name ? { ...scope, name } : []));
      const areOurs = refs.length > 0 && refs.length === reads.length && refs.every((ref) => this.isAsWeLeftIt(ref));
      return areOurs ? nothing('it held only of what the script left there itself') : HELD;
    }

    // The words that select an object say nothing of its fields, and a rollout's status has words of its own.
    const words = new Set(
      wordsIn(
        text
          .replace(/\s(-n|--namespace)[= ]\S+/g, '')
          .replace(/rollout status/, 'updatedReplicas availableReplicas numberAvailable'),
      ),
    );
    const makers = reads.flatMap((read) => this.whoChanged(read, words));
    if (makers.includes('cluster')) return REACTION;
    if (makers.includes('script')) return nothing("it is so by the script's own write");
    if (wasFalse || this.wasLogged(text)) return REACTION;
    return nothing("it was true all along, even as the script's write left things");
  }

  private isAsWeLeftIt(ref: Ref): boolean {
    const written = this.driver.state
      .disturbed()
      .find(
        ({ resource, namespace, name }) =>
          resource.id === ref.resource.id && namespace === ref.namespace && name === ref.name,
      );
    return written !== undefined && this.past.isAsWeLeftIt(describeRef(written));
  }

  private async catchUp(reads: Read[]): Promise<void> {
    const { now } = this.driver.state;
    const isBehind = ({ scope, objects }: Read) =>
      now.list(scope).length > 0 &&
      [...objects].some(
        ([name, { metadata }]) =>
          !isAtLeast(now.get({ ...scope, name })?.metadata.resourceVersion, metadata.resourceVersion),
      );
    for (let tries = CATCH_UP.tries; tries > 0 && reads.some(isBehind); tries--) await pause(CATCH_UP.every);
  }

  /** For each object, who last changed something that the assertion speaks of. */
  private whoChanged({ scope, name, objects }: Read, words: Set<string>): ('cluster' | 'script')[] {
    const inState = (state: ClusterState) =>
      new Map(
        state
          .list(scope)
          .flatMap((object) =>
            name && object.metadata.name !== name ? [] : [[object.metadata.name, object] as const],
          ),
      );
    const makers = new Map<string, 'cluster' | 'script'>();
    const watched = new Set<string>();
    let before = inState(this.driver.state.before);
    let isFirst = true;
    for (const { state, isOurs } of this.past.since([scope])) {
      const after = inState(state);
      for (const each of new Set([...before.keys(), ...after.keys()])) {
        const [old, fresh] = [before.get(each), after.get(each)];
        watched.add(each);
        const isSpokenOf = old !== fresh && ((name !== undefined && !(old && fresh)) || concerns(words, old, fresh));
        // What changed between the baseline and the first write is nobody's answer to it.
        if (isSpokenOf && (!isFirst || this.driver.state.lastWriteTo({ ...scope, name: each })))
          makers.set(each, isOurs ? 'script' : 'cluster');
      }
      [before, isFirst] = [after, false];
    }
    for (const [each, object] of objects) {
      const isUnknown = !watched.has(each) && !this.driver.state.lastWriteTo({ ...scope, name: each });
      if (
        isUnknown &&
        (name || concerns(words, undefined, object)) &&
        wasWrittenSince(this.firstWriteAt ?? Infinity, words, object)
      )
        makers.set(each, 'cluster');
    }
    return [...makers.values()];
  }

  /** For `oc logs … | grep TEXT`: whether an operator has logged that text since the script's write. */
  private wasLogged(text: string): boolean {
    const [, , quoted, bare] =
      /\blogs\b.*\|\s*[ef]?grep(?: +-(?:m *\d+|[a-uw-zA-Z]+))* +(?:(['"])(.+?)\1|(\w\S*))[^|]*$/s.exec(text) ?? [];
    const sought = (quoted ?? bare)?.toLowerCase();
    const { operators, state } = this.driver;
    return (
      sought !== undefined &&
      operators.all.some((operator) => state.logged(operator).lines.some((line) => line.toLowerCase().includes(sought)))
    );
  }
}
