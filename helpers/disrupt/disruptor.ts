import { isDeepStrictEqual } from 'node:util';
import type { Entry } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import { learnSecret } from '../history/redact.js';
import { Stop } from '../base/verdict.js';
import type { Client, RequestOptions } from '../kube/client.js';
import { hasStatus } from '../kube/errors.js';
import { describeRef, pathOf, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, Secret } from '../kube/types.js';
import { remedyFor, type Action } from './action.js';
import { changedFields, patched, valueAt, type FieldChange } from './fields.js';
import { CREATED_BY, Journal, type JournalEntry, type Undo } from './journal.js';

/** The server's word that a write landed. */
export interface Receipt {
  ref: Ref;
  uid: string;
  /** Absent for a deletion. */
  resourceVersion?: string | undefined;
}

/** The object as it could be created anew. */
function copyOf(object: KubeObject): KubeObject {
  const { status: _status, ...content } = object as KubeObject & { status?: unknown };
  const { name, namespace, labels, annotations, ownerReferences, finalizers } = object.metadata;
  return { ...content, metadata: { name, namespace, labels, annotations, ownerReferences, finalizers } };
}

function shellOf({ type, metadata: { name, namespace, labels, annotations } }: Secret): Secret {
  const account = 'kubernetes.io/service-account.name';
  return { type, metadata: { name, namespace, labels, annotations: { [account]: annotations?.[account] ?? '' } } };
}

/** A patch that cannot hit a later object of the same name, even if it is delivered late. */
function boundTo(uid: string, patch: object): object {
  if (Array.isArray(patch)) return [{ op: 'test', path: '/metadata/uid', value: uid }, ...(patch as object[])];
  return { ...patch, metadata: { ...(patch as Partial<KubeObject>).metadata, uid } };
}

/** Makes a scenario's writes. Each is journalled first, and each attempt at one needs leave from `mayWrite`. */
export class Disruptor {
  private readonly options: RequestOptions;
  private readonly journal: Journal;
  private readonly entries = new Map<string, JournalEntry>();
  /** Patches that the journal already covers, and the UID they were made to. Repeating one takes a single request. */
  private readonly covered = new Map<string, string>();
  private readonly inFlight = new Set<Promise<unknown>>();
  private written = 0;

  constructor(
    private readonly client: Client,
    private readonly history: History,
    private readonly run: string,
    mayWrite: () => Promise<void>,
  ) {
    this.options = { before: mayWrite };
    this.journal = new Journal(client, this.options);
    history.listen((entry) => this.dropNeedlessBackup(entry));
  }

  perform(action: Action): Promise<Receipt> {
    if (action.verb === 'delete') return this.track(this.delete(action));
    return this.track(action.verb === 'patch' ? this.patch(action) : this.create(action));
  }

  /** Whether a server-side dry run of the patch comes back with every field that it sets. */
  async accepts(ref: Ref, patch: object): Promise<boolean> {
    const reply = await this.client.patch(ref, patch, { ...this.options, query: { dryRun: 'All' } });
    return changedFields(reply, patched(reply, patch)).length === 0;
  }

  /** Undo must not overtake a write that is still on its way. */
  async drain(): Promise<void> {
    await Promise.allSettled(this.inFlight);
  }

  private track<T>(work: Promise<T>): Promise<T> {
    const forget = () => this.inFlight.delete(work);
    this.inFlight.add(work);
    work.then(forget, forget);
    return work;
  }

  private async delete(action: Action): Promise<Receipt> {
    const { ref } = action;
    const { current, uid } = await this.fetch(ref);
    const remedy = this.isOurs(ref) ? 'none' : remedyFor(action, current);
    if (remedy === 'recreate') await this.record({ ref, remedy, uid, copy: copyOf(current) });
    if (remedy === 'token') await this.record({ ref, remedy, uid, shell: shellOf(current) });
    this.announce(action);
    await this.client.delete(ref, { ...this.options, uid }).catch((error: unknown) => {
      if (!hasStatus(error, 404, 409)) throw error;
      // After a lost reply, these mean that our first attempt landed.
      if (!error.afterLostReply) throw new Vanished(ref);
    });
    return { ref, uid };
  }

  private async patch(action: Action & { verb: 'patch' }): Promise<Receipt> {
    const { ref, patch } = action;
    const key = pathOf(ref) + JSON.stringify(patch);
    let uid = this.covered.get(key);
    let changes: FieldChange[] = [];
    if (uid === undefined) {
      const { current } = ({ uid } = await this.fetch(ref));
      if (ref.resource.id === secrets.id) learnSecret(patched(current, patch), this.history.scrubber);
      const remedy = this.isOurs(ref) ? 'none' : remedyFor(action, current);
      if (remedy === 'token') await this.record({ ref, remedy, uid, shell: shellOf(current) });
      if (remedy === 'revert')
        await this.recordFields(ref, uid, (changes = changedFields(current, patched(current, patch))));
      if (remedy !== 'revert' || changes.length > 0) this.covered.set(key, uid);
    }
    this.announce(action);
    const reply = await this.client.patch(ref, boundTo(uid, patch), this.options);
    // The server may have stored something else than we sent, such as a default.
    await this.recordFields(
      ref,
      uid,
      changes.map((change) => ({ ...change, after: valueAt(reply, change.path) })),
    );
    return { ref, uid, resourceVersion: reply.metadata.resourceVersion };
  }

  private async create(action: Action & { verb: 'create' }): Promise<Receipt> {
    const { ref, object } = action;
    if (remedyFor(action, undefined) === 'remove') await this.record({ ref, remedy: 'remove', run: this.run });
    this.announce(action);
    const marked = patched(object, { metadata: { annotations: { [CREATED_BY]: this.run } } });
    const { metadata } = await this.client.create(ref.resource, marked, this.options).catch(async (error: unknown) => {
      const existing = hasStatus(error, 409) && error.afterLostReply ? await this.client.get(ref) : undefined;
      if (existing?.metadata.annotations?.[CREATED_BY] !== this.run) throw error;
      return existing;
    });
    return { ref, uid: metadata.uid ?? '', resourceVersion: metadata.resourceVersion };
  }

  private async fetch(ref: Ref): Promise<{ current: KubeObject; uid: string }> {
    const current = await this.client.get(ref);
    if (!current) throw new Vanished(ref);
    if (ref.resource.id === secrets.id) learnSecret(current, this.history.scrubber);
    return { current, uid: current.metadata.uid ?? '' };
  }

  /** Removing what we created undoes whatever else we did to it. */
  private isOurs(ref: Ref): boolean {
    return (
      this.entries.has(`remove ${pathOf(ref)}`) &&
      this.history.view.get(ref)?.metadata.annotations?.[CREATED_BY] === this.run
    );
  }

  private async record(undo: Undo): Promise<void> {
    const key = `${undo.remedy} ${pathOf(undo.ref)}`;
    const known = this.entries.get(key);
    const isSameObject = known && (!('uid' in known && 'uid' in undo) || known.uid === undo.uid);
    const entry = { ...undo, name: isSameObject ? known.name : `undo-${String(++this.written).padStart(5, '0')}` };
    if (isDeepStrictEqual(known, entry)) return;
    this.entries.set(key, entry);
    await this.journal.write(entry);
  }

  private async recordFields(ref: Ref, uid: string, changes: FieldChange[]): Promise<void> {
    if (changes.length === 0) return;
    const known = this.entries.get(`revert ${pathOf(ref)}`);
    const fields = structuredClone(known?.remedy === 'revert' && known.uid === uid ? known.fields : []);
    for (const { after = null, ...change } of changes) {
      const field = fields.find(({ path }) => isDeepStrictEqual(path, change.path));
      if (!field) fields.push({ ...change, wrote: [after] });
      else if (!field.wrote.some((value) => isDeepStrictEqual(value, after))) field.wrote.push(after);
    }
    await this.record({ ref, remedy: 'revert', uid, fields });
  }

  private announce({ verb, ref: { resource, namespace, name } }: Action): void {
    this.history.note({ write: { verb, resource: resource.id, kind: resource.kind, namespace, name } });
  }

  /** A backup goes as soon as the original is back. If this fails, cleanup removes it. */
  private dropNeedlessBackup(seen: Entry): void {
    if (!('resource' in seen) || seen.type !== 'ADDED') return;
    for (const [key, entry] of this.entries) {
      if (entry.remedy !== 'recreate' || entry.ref.resource.id !== seen.resource) continue;
      const successor = this.history.view.get(entry.ref)?.metadata;
      if (
        successor !== seen.object.metadata ||
        successor.uid === entry.uid ||
        successor.annotations?.[CREATED_BY] === this.run
      )
        continue;
      this.entries.delete(key);
      this.track(this.journal.remove(entry)).catch(() => undefined);
    }
  }
}

/** The object to be disturbed is not there. */
export class Vanished extends Stop {
  constructor(ref: Ref) {
    super('inconclusive', `${describeRef(ref)} does not exist, so the disturbance could not land.`);
  }
}
