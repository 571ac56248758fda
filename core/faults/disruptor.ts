import { isDeepStrictEqual } from 'node:util';
import type { Entry, Purpose } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import type { Client } from '../kube/client.js';
import { ConnectionError } from '../kube/errors.js';
import { describeRef, pathOf, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { isAction, type Action } from './action.js';
import { isOurs, read, type WriteContext } from './backups.js';
import { kindOf, type Fault } from './fault.js';
import { changedContent, changedFields, patched } from './fields.js';
import { Guard } from './guard.js';
import { refuseDigests } from './harm.js';
import { isHeld } from './hold.js';
import { Journal } from './journal.js';
import { Overtaken, type Outcome } from './kind.js';
import { KnownPatches } from './known-patches.js';
import { Vanished, type Receipt } from './receipt.js';
import { ScenarioJournal } from './scenario-journal.js';
import { completed } from './successor.js';
import { undoEntries, withoutOurPatches, type Undone, type UndoneObject } from './undo.js';

/** An operator that is repairing the object gets in between our reading and our writing, but not for ever. */
const ATTEMPTS = 30;

/** How one fault is sent. */
export interface Delivery extends Pick<WriteContext, 'clientWrite' | 'batch'> {
  purpose?: Purpose | undefined;
}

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
  private readonly lastingByNote = new Map<string, Undone>();
  /** The last piece of work on each object. Work on one object goes in order, and on different ones side by side. */
  private readonly queues = new Map<string, Promise<unknown>>();
  /** What we have written to, by the names that a history's entry has for it. */
  private readonly written = new Map<string, Ref>();
  /** The paths of the objects that a fault has reached. */
  private readonly disturbed = new Set<string>();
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
    const journal = new ScenarioJournal(new Journal(client, { before: mayWrite }));
    const guard = new Guard(client, isLab);
    this.context = {
      client,
      options,
      run,
      scrubber: history.scrubber,
      journal,
      guard,
      dependents: guard.dependents,
      patches: new KnownPatches(journal, history.view),
      hasDisturbed: (ref) => this.disturbed.has(pathOf(ref)),
      undo: (refs, limits) => this.undo(refs, limits),
    };
    history.listen((_, real) => this.observe(real));
  }

  /** What the faults so far have done that no undo takes back. */
  get lasting(): Undone[] {
    return [...this.lastingByNote.values()];
  }

  /** Has the fault's kind work it out, journals its undo, and only then applies it. */
  perform(fault: Fault, delivery: Delivery = {}): Promise<Outcome> {
    const { ref } = fault;
    if (ref) this.written.set(`${ref.resource.id} ${ref.namespace ?? ''} ${ref.name}`, ref);
    return this.inTurn(ref ? [ref] : [], async () => {
      if (isAction(fault)) refuseDigests(fault);
      for (let attempt = 1; ; attempt++) {
        try {
          return await this.attempt(fault, delivery);
        } catch (error) {
          if (!(error instanceof Overtaken)) throw error;
          if (attempt === ATTEMPTS) throw error.cause;
        }
      }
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
      for (const { ref } of entries) this.context.patches.forget(ref);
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

  /** Hands the journal over to undo, which must not overtake a write that is still on its way. */
  handOver(): Promise<void> {
    // Undo's writes would look like someone else's, and noting those would bring back an entry that it has removed.
    this.written.clear();
    return this.drain();
  }

  async drain(): Promise<void> {
    await Promise.allSettled(this.queues.values());
  }

  private async attempt(fault: Fault, { purpose = 'fault', clientWrite, batch }: Delivery): Promise<Outcome> {
    const { journal } = this.context;
    const kind = kindOf(fault);
    const prepared = await kind.prepare(fault, { ...this.context, clientWrite, batch });
    for (const entry of prepared.entries ?? []) await journal.record(entry);
    // A write asks for leave before each of its requests.
    if (isAction(fault)) this.announce(fault.verb, fault.ref, purpose, clientWrite?.manager);
    else await this.context.options.before?.();
    if (kind.historyEntry) this.history.note(kind.historyEntry(fault, this.history.now()));
    const noteLasting = () => {
      for (const note of prepared.lasting ?? [])
        this.lastingByNote.set(note, { outcome: 'left', note, ref: fault.ref });
    };
    const outcome = await prepared.apply().catch((error: unknown) => {
      // Without an answer, the fault may have landed all the same.
      if (error instanceof ConnectionError) noteLasting();
      throw error;
    });
    if (outcome.receipt?.changed !== false) noteLasting();
    for (const entry of outcome.entries ?? []) await journal.record(entry);
    if (outcome.receipt) this.noteOutcome(outcome.receipt);
    if (fault.ref && purpose === 'fault') this.disturbed.add(pathOf(fault.ref));
    return outcome;
  }

  private announce(verb: Action['verb'], ref: Ref, purpose: Purpose, manager?: string): void {
    const { resource, namespace, name } = ref;
    const t = this.history.now();
    this.sending.set(pathOf(ref), { purpose, sentAt: t });
    const write = { verb, purpose, resource: resource.id, kind: resource.kind, namespace, name };
    this.history.append({ t, write: manager === undefined ? write : { ...write, manager } });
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

  /** Keeps the journal up to date with what others write. If that fails, undo finds out for itself. */
  private observe(seen: Entry): void {
    if (!('resource' in seen) || seen.type === 'DELETED' || seen.initial) return;
    const { namespace = '', name } = seen.object.metadata;
    this.context.dependents.notice(seen.object);
    const ref = this.written.get(`${seen.resource} ${namespace} ${name}`);
    if (!ref) return;
    this.inTurn([ref], async () => {
      await this.context.patches.notice(ref, seen.object);
      await this.dropNeedlessBackup(ref, seen.object);
    }).catch(() => undefined);
  }

  /** A backup goes once its successor holds all that it held. */
  private async dropNeedlessBackup(ref: Ref, seen: KubeObject): Promise<void> {
    const { journal } = this.context;
    const { uid } = seen.metadata;
    const backup = journal.find(ref, 'recreate');
    if (!backup || backup.uid === uid || isOurs(this.context, ref, seen) || isHeld(seen)) return;
    // The history can be behind: what it shows may be an object that we have deleted since.
    const successor = await read(this.context, ref);
    const original = withoutOurPatches(backup, journal.of(ref));
    if (successor && successor.metadata.uid === uid && isDeepStrictEqual(completed(successor, original), successor))
      await journal.remove(backup);
  }
}
