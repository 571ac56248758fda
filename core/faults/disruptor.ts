import { isDeepStrictEqual } from 'node:util';
import type { Entry, Purpose } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import type { Client } from '../kube/client.js';
import { hasStatus } from '../kube/errors.js';
import { describeRef, pathOf, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Action } from './action.js';
import { backUp, isOurs, read, type WriteContext } from './backups.js';
import { Dependents } from './dependents.js';
import { changedContent, changedFields, patched } from './fields.js';
import { Guard } from './guard.js';
import { refuseDigests } from './harm.js';
import { isHeld } from './hold.js';
import { CREATED_BY, Journal } from './journal.js';
import { Patcher } from './patcher.js';
import { receiptFor, Vanished, type Receipt } from './receipt.js';
import { startsKeyRotation } from './remedy.js';
import { ScenarioJournal } from './scenario-journal.js';
import { completed } from './successor.js';
import { undoEntries, withoutOurPatches, type UndoneObject } from './undo.js';

export { Vanished, type Receipt };

export interface WriteRights {
  run: string;
  isLab: boolean;
  /** Resolves while we have consent and hold the Lease. */
  mayWrite: () => Promise<void>;
  /** Ends the disturbances. The journal is still kept up to date after that. */
  stopped?: AbortSignal;
}

/** Makes a scenario's writes. Each is journalled first, and each attempt at one needs leave from `mayWrite`. */
export class Disruptor {
  private readonly context: WriteContext;
  private readonly patcher: Patcher;
  /** The last piece of work on each object. Work on one object goes in order, and on different ones side by side. */
  private readonly queues = new Map<string, Promise<unknown>>();
  /** What we have written to, by the names that a history's entry has for it. */
  private readonly written = new Map<string, Ref>();

  /** The purpose of the work on each object, and when its latest request was sent. */
  private readonly sending = new Map<string, { purpose: Purpose; sentAt: number }>();

  constructor(
    client: Client,
    private readonly history: History,
    { run, isLab, mayWrite, stopped }: WriteRights,
  ) {
    const before = async () => {
      stopped?.throwIfAborted();
      await mayWrite();
      stopped?.throwIfAborted();
    };
    const options = { before };
    this.context = {
      client,
      options,
      run,
      scrubber: history.scrubber,
      journal: new ScenarioJournal(new Journal(client, { before: mayWrite })),
      guard: new Guard(client, isLab),
      dependents: new Dependents(client),
      announce: (verb, ref) => this.announce(verb, ref, this.sending.get(pathOf(ref))?.purpose ?? 'fault'),
    };
    this.patcher = new Patcher(this.context, history.view);
    history.listen((_, real) => this.observe(real));
  }

  perform(action: Action, purpose: Purpose = 'fault'): Promise<Receipt> {
    const { ref } = action;
    this.written.set(`${ref.resource.id} ${ref.namespace ?? ''} ${ref.name}`, ref);
    return this.inTurn([ref], async () => {
      refuseDigests(action);
      this.sending.set(pathOf(ref), { purpose, sentAt: this.history.now() });
      return this.noteOutcome(await this.send(action));
    });
  }

  /**
   * Undoes now all that this scenario did to these objects. What needed no undo is not in the result; what failed is, and
   * stays in the journal. `deadline` is how long the cluster may take to finish a deletion or to refill a token.
   */
  undo(
    refs: Ref[],
    { deadline = 60_000, signal }: { deadline?: number; signal?: AbortSignal } = {},
  ): Promise<UndoneObject[]> {
    const { client, options, scrubber, journal } = this.context;
    const announce = (verb: Action['verb'], ref: Ref) => this.announce(verb, ref, 'undo');
    return this.inTurn(refs, async () => {
      const entries = journal.about(refs);
      for (const { ref } of entries) this.patcher.forget(ref);
      const undone = await undoEntries(
        { client, scrubber, options: { ...options, signal }, deadline, announce },
        entries,
        journal,
      );
      for (const { receipt } of undone) if (receipt) this.noteOutcome(receipt);
      return undone;
    });
  }

  /** Whether a server-side dry run of the patch comes back with every field that it sets. */
  async accepts(ref: Ref, patch: object): Promise<boolean> {
    const { client, options } = this.context;
    const reply = await client.patch(ref, patch, { ...options, query: { dryRun: 'All' } });
    return changedFields(reply, patched(reply, patch)).length === 0;
  }

  /** Resolves while we have consent and hold the Lease. */
  async mayWrite(): Promise<void> {
    await this.context.options.before?.();
  }

  /** Hands the journal over to undo, which must not overtake a write that is still on its way. */
  handOver(): Promise<void> {
    // Undo's writes would look like someone else's, and noting those would bring back an entry that it has removed.
    this.written.clear();
    return this.drain();
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.queues.values());
  }

  private send(action: Action): Promise<Receipt> {
    if (action.verb === 'delete') return this.delete(action);
    return action.verb === 'patch' ? this.patcher.patch(action) : this.create(action);
  }

  private announce(verb: Action['verb'], ref: Ref, purpose: Purpose): void {
    const { resource, namespace, name } = ref;
    const t = this.history.now();
    this.sending.set(pathOf(ref), { purpose, sentAt: t });
    this.history.append({ t, write: { verb, purpose, resource: resource.id, kind: resource.kind, namespace, name } });
  }

  private noteOutcome(receipt: Receipt): Receipt {
    const { ref, uid, resourceVersion, changed, before, after } = receipt;
    const sent = this.sending.get(pathOf(ref));
    const paths = before && after && changedContent(before, after).map(({ path }) => path.join('.'));
    if (changed && sent)
      this.history.note({ wrote: { object: describeRef(ref), ...sent, uid, resourceVersion, paths } });
    return receipt;
  }

  private inTurn<T>(refs: Ref[], work: () => Promise<T>): Promise<T> {
    const paths = refs.map((ref) => pathOf(ref));
    const turn = Promise.allSettled(paths.flatMap((path) => this.queues.get(path) ?? [])).then(work);
    const leave = () => {
      for (const path of paths) if (this.queues.get(path) === turn) this.queues.delete(path);
    };
    for (const path of paths) this.queues.set(path, turn);
    turn.then(leave, leave);
    return turn;
  }

  private async delete(action: Action & { verb: 'delete' }): Promise<Receipt> {
    const { context } = this;
    const { ref } = action;
    const current = await read(context, ref);
    if (!current) throw new Vanished(ref);
    const { uid = '', deletionTimestamp } = current.metadata;
    const isOwn = isOurs(context, ref, current);
    const remedy = isOwn ? 'none' : await context.guard.admit(action, current);
    if (startsKeyRotation(ref)) await context.journal.record({ ref, remedy: 'rotation', uid });
    if (remedy !== 'none') await backUp(context, ref, current);
    this.patcher.forget(ref);

    context.announce('delete', ref);
    const { client, options } = context;
    const deleteOptions = { ...action.options, preconditions: { uid } };
    const eviction = { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name: ref.name }, deleteOptions };
    // A disruption budget answers 429, which is for the caller to wait out.
    const sending = action.evicts
      ? client.json<object>('POST', `${pathOf(ref)}/eviction`, eviction, { ...options, retryFor: 0 })
      : client.json<object>('DELETE', pathOf(ref), deleteOptions, options);
    const reply = await sending.catch((error: unknown) => {
      if (!hasStatus(error, 404, 409)) throw error;
      // After a lost reply, these mean that our first attempt landed.
      if (!error.afterLostReply) throw new Vanished(ref);
      return undefined;
    });
    return { ref, uid, changed: deletionTimestamp === undefined, before: current, reply };
  }

  private async create(action: Action & { verb: 'create' }): Promise<Receipt> {
    const { client, options, journal, run, announce } = this.context;
    const { ref, object } = action;
    const isUndone = (await this.context.guard.admit(action, undefined)) === 'remove';
    const known = journal.find(ref, 'remove');
    const finalizers = [...new Set([...(known?.finalizers ?? []), ...(object.metadata.finalizers ?? [])])];
    const removal = { ref, remedy: 'remove', run, uid: known?.uid, finalizers } as const;
    if (isUndone) await journal.record(removal);
    announce('create', ref);
    const marked = patched(object, { metadata: { annotations: { [CREATED_BY]: run } } });
    const created = await client.create(ref.resource, marked, options).catch(async (error: unknown) => {
      const existing = hasStatus(error, 409) && error.afterLostReply ? await client.get(ref) : undefined;
      if (existing?.metadata.annotations?.[CREATED_BY] !== run) throw error;
      return existing;
    });
    // Whoever replaces the annotations takes our mark away.
    if (isUndone) await journal.record({ ...removal, uid: created.metadata.uid });
    return { ...receiptFor(ref, created), reply: created };
  }

  /** Keeps the journal up to date with what others write. If that fails, undo finds out for itself. */
  private observe(seen: Entry): void {
    if (!('resource' in seen) || seen.type === 'DELETED' || seen.initial) return;
    const { namespace = '', name } = seen.object.metadata;
    this.context.dependents.notice(seen.object);
    const ref = this.written.get(`${seen.resource} ${namespace} ${name}`);
    if (!ref) return;
    this.inTurn([ref], async () => {
      await this.patcher.notice(ref, seen.object);
      await this.dropNeedlessBackup(ref, seen.object);
    }).catch(() => undefined);
  }

  /** A backup goes once its successor holds all that it held. */
  private async dropNeedlessBackup(ref: Ref, seen: KubeObject): Promise<void> {
    const { journal, run } = this.context;
    const { uid, annotations } = seen.metadata;
    const backup = journal.find(ref, 'recreate');
    if (!backup || backup.uid === uid || annotations?.[CREATED_BY] === run || isHeld(seen)) return;
    // The history can be behind: what it shows may be an object that we have deleted since.
    const successor = await read(this.context, ref);
    const original = withoutOurPatches(backup, journal.of(ref));
    if (successor && successor.metadata.uid === uid && isDeepStrictEqual(completed(successor, original), successor))
      await journal.remove(backup);
  }
}
