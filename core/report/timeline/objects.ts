import { createHash } from 'node:crypto';
import type { ObjectEntry, Write } from '../../history/entries.js';
import type { KubeObject, Pod, Secret } from '../../kube/types.js';
import { OperatorIndex } from '../../openshift/operators/operator-index.js';
import { foldRows, Track, type Row, type State } from './track.js';

const MOST_KNOWN = 20_000;
const MOST_TRACKED = 300;
const MOST_SHOWN = 16;
const MOST_SHOWN_UNTOUCHED = 8;
const COPY = /-\d+$/;
const NOISY_POD = /^(installer|revision-pruner)-\d+-|-guard-/;
/** Every change to it must be copied into a revision, so the wait for that copy is drawn. */
const ALWAYS_COPIED = 'encryption-config';
const ENCRYPTION_KEY = 'encryption-key-';
const KINDS: Record<string, string> = { secrets: 'Secret', configmaps: 'ConfigMap', pods: 'Pod' };

interface Look {
  state: State;
  text: string;
  /** Differs when something changed that is worth a mark. */
  content: string;
  restarts: number;
}

interface Tracked {
  track: Track;
  /** For numbered copies: the key of what they are copies of. */
  source?: string;
  /** Shown ahead of the rest: a pod that cannot start, or a copy that is awaited. */
  urgent?: boolean;
  rewrites: number;
  /** An operator's own pod. */
  isOperator?: boolean;
}

function lookOf(resource: string, object: KubeObject): Look {
  if (resource === 'pods') {
    const { status } = object as Pod;
    const containers = status?.containerStatuses ?? [];
    const restarts = containers.reduce((sum, { restartCount }) => sum + (restartCount || 0), 0);
    const ready = status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True');
    const stuck = containers.map(({ state }) => state?.waiting?.reason ?? '').find((why) => /BackOff|Err/.test(why));
    if (stuck) return { state: 'bad', text: stuck, content: '', restarts };
    return { state: ready ? 'steady' : 'busy', text: ready ? '' : 'not Ready', content: '', restarts };
  }
  const { data, immutable, metadata, contentDigest } = object as Secret & { contentDigest?: string };
  const content =
    metadata.generation?.toString() ??
    createHash('sha1')
      .update(JSON.stringify([data, immutable, contentDigest, metadata.annotations]))
      .digest('base64');
  const empty = resource === 'secrets' && data?.token === '';
  return { state: empty ? 'bad' : 'steady', text: empty ? 'token empty' : '', content, restarts: 0 };
}

function isLock(resource: string, { annotations }: KubeObject['metadata']): boolean {
  return resource === 'leases' || !!annotations?.['control-plane.alpha.kubernetes.io/leader'];
}

/** The lifetimes of the objects that changed, or that we wrote to. */
export class ObjectRows {
  index = new OperatorIndex();
  readonly #known = new Map<string, Look>();
  readonly #tracked = new Map<string, Tracked>();
  readonly #overflow = new Track('', '');

  write(t: number, { resource, kind, namespace, name }: Write): void {
    const key = `${resource}/${namespace ?? ''}/${name}`;
    this.#track(key, kind, namespace, name, this.#known.get(key), 2 * MOST_TRACKED)?.track.mark('write', t);
  }

  observe({ t, resource, type, object }: ObjectEntry, initial: boolean): void {
    const { name, namespace } = object.metadata;
    if (resource === 'clusteroperators' || name.startsWith('revision-status-')) return;
    if (resource === 'pods' && NOISY_POD.test(name)) return;
    if (type === 'MODIFIED' && isLock(resource, object.metadata)) return;

    const prefix = `${resource}/${namespace ?? ''}/`;
    const before = this.#known.get(prefix + name);
    const now = lookOf(resource, object);
    if (type === 'DELETED') this.#known.delete(prefix + name);
    else if (before || this.#known.size < MOST_KNOWN) this.#known.set(prefix + name, now);
    const stuck = resource === 'pods' && now.state === 'bad';
    if (initial && !stuck) return;

    const holdsData = resource === 'secrets' || resource === 'configmaps';
    const changed = type !== 'MODIFIED' || now.content !== before?.content;
    const restarts = now.restarts - (before ?? now).restarts;
    if (!holdsData && !changed && restarts <= 0 && now.state === before?.state) return;

    const kind = object.kind ?? KINDS[resource] ?? resource;
    const copies = (source: string): Tracked | undefined => {
      const found = this.#track(`${prefix}${source}-N`, kind, namespace, `${source}-N`);
      return found && Object.assign(found, { source: prefix + source });
    };
    const isCopy = holdsData && COPY.test(name) && !name.startsWith(ENCRYPTION_KEY);
    const found = type === 'ADDED' ? undefined : (before ?? { ...now, state: 'steady' as const, text: '' });
    const tracked = isCopy ? copies(name.replace(COPY, '')) : this.#track(prefix + name, kind, namespace, name, found);
    if (!tracked) return this.#overflow.mark('changed', t);

    const { track } = tracked;
    if (stuck) tracked.urgent = true;
    if (resource === 'pods') tracked.isOperator = this.#runsOperator(namespace, name);
    if (initial) return track.enter(0, now.state, now.text);
    if (type !== 'MODIFIED') track.mark(type === 'ADDED' ? 'created' : 'deleted', t);
    else if (changed || holdsData) track.mark('changed', t);
    if (!changed && holdsData) tracked.rewrites++;
    if (restarts > 0) track.mark('fault', t, restarts);

    if (isCopy) {
      if (type === 'ADDED') track.enter(t);
      if (type !== 'DELETED' && now.state === 'bad') track.mark('fault', t);
    } else if (type === 'DELETED') track.enter(t, 'absent', 'gone');
    else track.enter(t, now.state, now.text);

    const waiting = name === ALWAYS_COPIED && changed && type !== 'DELETED' ? copies(name) : undefined;
    if (waiting) waiting.urgent = true;
    waiting?.track.enter(t, 'busy', 'not copied into a revision');
  }

  rows(end: number): Row[] {
    const ranked = [...this.#tracked.values()]
      .map((tracked) => ({ row: tracked.track.row(end), rank: this.#rank(tracked) }))
      .sort((a, b) => b.rank - a.rank);
    const shown = ranked.filter(
      ({ rank }, index) => rank > 0 && index < (rank >= 4 ? MOST_SHOWN : MOST_SHOWN_UNTOUCHED),
    );
    const rest = [...ranked.filter((item) => !shown.includes(item)).map(({ row }) => row), this.#overflow.row(end)];
    const others = foldRows('Other objects', 'created, changed or deleted', rest, () => 'changed');
    const rows = shown.map(({ row }) => row);
    rows.sort((a, b) => a.section.localeCompare(b.section, 'en') || a.label.localeCompare(b.label, 'en'));
    return others.marks.changed ? [...rows, others] : rows;
  }

  #runsOperator(namespace: string | undefined, pod: string): boolean {
    return this.index
      .allIn(namespace)
      .some(({ home, deployment }) => home === namespace && pod.startsWith(`${deployment}-`));
  }

  /** 0 is not worth a row, as with the copies that every revision brings, or a storage migration's one rewrite. */
  #rank({ track, source, urgent, rewrites, isOperator }: Tracked): number {
    if (track.total('fault') > 0 || urgent) return 6;
    if (track.total('write') > 0) return 5;
    if (source !== undefined) {
      const original = this.#tracked.get(source);
      const rank = original && original.source === undefined ? this.#rank(original) : 0;
      return rank >= 4 ? 4 : Math.min(rank, 1);
    }
    if (track.subject === ALWAYS_COPIED || track.subject?.startsWith(ENCRYPTION_KEY) || track.total('changed') >= 10)
      return 4;
    // Operand pods come and go with each rollout, which the rows of revisions already show.
    if (track.label.startsWith('Pod ')) return isOperator ? 3 : 1;
    if (track.total('created', 'deleted') > 0) return 3;
    return track.total('changed') > rewrites || rewrites > 2 ? 2 : 0;
  }

  #track(key: string, kind: string, namespace: string | undefined, name: string, found?: Look, most = MOST_TRACKED) {
    let tracked = this.#tracked.get(key);
    if (!tracked && this.#tracked.size < most) {
      const section = namespace ? `Objects in ${namespace}` : 'Cluster-wide objects';
      tracked = { track: new Track(section, `${kind} ${name}`, name), rewrites: 0 };
      if (found) tracked.track.enter(0, found.state, found.text);
      this.#tracked.set(key, tracked);
    }
    return tracked;
  }
}
