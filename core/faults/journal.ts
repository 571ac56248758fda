import { createHash } from 'node:crypto';
import { JSONParse, JSONStringify } from 'json-with-bigint';
import { InputError, messageOf } from '../base/errors.js';
import type { Client, RequestOptions } from '../kube/client.js';
import { hasStatus, ignoring } from '../kube/errors.js';
import { configMaps, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, ManagedFields, Secret } from '../kube/types.js';
import type { Field } from './fields.js';

export const JOURNAL_NAMESPACE = 'ocp-recovery-journal';
export const OURS = { 'app.kubernetes.io/managed-by': 'ocp-recovery' };
/** Marks an object that a run created, so that undo cannot remove someone else's of the same name. */
export const CREATED_BY = 'ocp-recovery/created-by';

/**
 * Format 3 has no `writers` or `sent`. Format 2 has no managers or rotations either. Format 1 also lacks parts, holds and
 * dependents, and uses ConfigMaps too.
 */
const FORMAT = 4;
/** No request is retried for longer than this many milliseconds. */
const LONGEST_DELIVERY = 15 * 60_000;
const KEY = 'entry.json';
/** A Secret holds 1 MiB at most. */
const PART_BYTES = 768 * 1024;

/** What an entry holds, by the name of its remedy. A new kind of fault adds its own with `declare module`. */
export interface Remedies {
  recreate: { uid: string; copy: KubeObject };
  revert: { uid: string; fields: Field[]; subresource?: 'status' | undefined };
  remove: {
    run: string;
    /** Known once the object exists. */
    uid?: string | undefined;
    /** The finalizers that we gave the object. */
    finalizers?: string[] | undefined;
    /** While a client's creation is on its way: its field manager, and the server's time at its dry run. */
    sent?: { manager: string; at: string } | undefined;
  };
  /** `shell` is the Secret without its data. */
  token: { uid: string; shell: Secret };
  /** Only lifts the hold. An older entry puts the original back. */
  hold: { uid: string };
  /** A rotation of the token signing key, which is finished and not undone. */
  rotation: { uid: string };
}

/** How to undo what was done to one object. It is stored before the change, which may therefore never have happened. */
export type Undo = {
  ref: Ref;
  /** Tells the object from a successor of the same name. */
  uid?: string | undefined;
  /** The API paths of the objects whose deletion takes this one along. */
  dependsOn?: string[] | undefined;
  /** Who managed its fields before we wrote to it. */
  managers?: ManagedFields[] | undefined;
  /** The field managers under which a client, such as `oc`, wrote for us. */
  writers?: string[] | undefined;
} & { [Name in keyof Remedies]: { remedy: Name } & Remedies[Name] }[keyof Remedies];

export type JournalEntry = Undo & { name: string };
export type EntryOf<Remedy> = JournalEntry & { remedy: Remedy };

/** Whether this is the object that we created, and not someone else's of the same name. */
export function isCreationOf({ run, uid, sent }: Remedies['remove'], { metadata }: KubeObject): boolean {
  if (metadata.uid === uid || metadata.annotations?.[CREATED_BY] === run) return true;
  if (!sent) return false;
  const delay = Date.parse(metadata.creationTimestamp ?? '') - Date.parse(sent.at);
  // An object with no content has no managers.
  const isByClient = metadata.managedFields?.some(({ manager }) => manager === sent.manager) ?? true;
  return isByClient && delay >= 0 && delay <= LONGEST_DELIVERY;
}

function storedBytes({ kind, data }: Secret): Buffer {
  return Buffer.from(data?.[KEY] ?? '', kind === 'Secret' ? 'base64' : 'utf8');
}

function placeOf(name: string, resource = secrets): Ref<Secret> {
  return { resource, namespace: JOURNAL_NAMESPACE, name };
}

/** The undo journal. It lives in the cluster, one Secret per entry, so that it outlives us and no key touches a disk. */
export class Journal {
  /** The objects that hold each entry that we have read or written, its own first. */
  private readonly places = new Map<string, Ref[]>();

  constructor(
    private readonly client: Client,
    private readonly options: RequestOptions = {},
  ) {}

  /** Oldest first. An entry that cannot be read is an error, unless `onUnreadable` takes it. */
  async read(onUnreadable?: (reason: string) => void): Promise<JournalEntry[]> {
    const { signal } = this.options;
    const lists = await Promise.all(
      [configMaps, secrets].map((resource) => this.client.list({ resource, namespace: JOURNAL_NAMESPACE }, { signal })),
    );
    const stored = lists.flatMap(({ items }) => items);
    const entries: JournalEntry[] = [];
    for (const object of stored.filter(({ metadata }) => metadata.name.startsWith('undo-'))) {
      try {
        entries.push(this.parse(object, stored));
      } catch (error) {
        if (!onUnreadable) throw error;
        onUnreadable(messageOf(error));
      }
    }
    return entries.sort((a, b) => a.name.localeCompare(b.name));
  }

  /** Creates the entry, or replaces the one of the same name. A large one's parts go first, so it is never half there. */
  async write({ name, ...undo }: JournalEntry): Promise<void> {
    const whole = Buffer.from(JSONStringify({ format: FORMAT, ...undo }));
    const parts: string[] = [];
    for (let at = 0; whole.length > PART_BYTES && at < whole.length; at += PART_BYTES) {
      const content = whole.subarray(at, at + PART_BYTES);
      const part = `part-${name}-${createHash('sha256').update(content).digest('hex').slice(0, 16)}`;
      await this.store(part, content);
      parts.push(part);
    }
    const head = { format: FORMAT, ref: undo.ref, remedy: undo.remedy, parts };
    await this.store(name, parts.length > 0 ? Buffer.from(JSON.stringify(head)) : whole);
    const stale = this.places.get(name)?.filter((place) => place.name !== name && !parts.includes(place.name));
    this.places.set(
      name,
      [name, ...parts].map((each) => placeOf(each)),
    );
    await this.delete(stale ?? []);
  }

  async remove({ name }: JournalEntry): Promise<void> {
    await this.delete(this.places.get(name) ?? [placeOf(name)]);
    this.places.delete(name);
  }

  private parse(object: Secret, all: Secret[]): JournalEntry {
    const { name } = object.metadata;
    const where = `The journal entry ${object.kind} ${JOURNAL_NAMESPACE}/${name}`;
    let stored: (Undo & { format: number; parts?: string[] }) | null;
    let parts: string[];
    try {
      stored = JSONParse(storedBytes(object).toString()) as typeof stored;
      parts = stored?.parts ?? [];
      const contents = parts.flatMap((part) => all.filter(({ metadata }) => metadata.name === part).map(storedBytes));
      if (parts.length > 0) stored = JSONParse(Buffer.concat(contents).toString()) as typeof stored;
    } catch {
      throw new InputError(`${where} is not JSON. Mend it, or delete it if its change is undone.`);
    }
    if (stored && stored.format > FORMAT)
      throw new InputError(`${where} has format ${stored.format}, which needs a newer ocp-recovery.`);
    if (!stored?.format || !stored.ref?.resource || typeof stored.remedy !== 'string')
      throw new InputError(`${where} names no change. Mend it, or delete it if its change is undone.`);
    const own = placeOf(name, object.kind === 'Secret' ? secrets : configMaps);
    this.places.set(name, [own, ...parts.map((part) => placeOf(part))]);
    return { ...stored, name };
  }

  private async store(name: string, content: Buffer): Promise<void> {
    const object = {
      metadata: { name, namespace: JOURNAL_NAMESPACE, labels: OURS },
      data: { [KEY]: content.toString('base64') },
    };
    try {
      await this.client.create(secrets, object, this.options);
    } catch (error) {
      if (!hasStatus(error, 409)) throw error;
      await this.client.replace(secrets, object, this.options);
    }
  }

  private async delete(places: Ref[]): Promise<void> {
    for (const place of places) await this.client.delete(place, this.options).catch(ignoring(404));
  }
}
