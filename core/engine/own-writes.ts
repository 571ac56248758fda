import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../base/tree.js';
import { nameOf } from '../checks/content-changes.js';
import type { Ledger } from '../checks/ledger/ledger.js';
import type { Action } from '../faults/action.js';
import { changedContent, patched } from '../faults/fields.js';
import type { Receipt } from '../faults/receipt.js';
import type { Drift, Entry, ObjectEntry } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import { isPerson, OUR_MANAGER } from '../kube/managed-fields.js';
import { describeObject, describeRef, isAtLeast, leases, pods, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { ClusterState } from '../openshift/state.js';
import { driftedFields, type Patching } from './drift.js';
import { kindOfFault } from './fault-kind.js';
import { DeletedPod } from './pod-successor.js';

const VERSIONS_KEPT = 50;
const PATCHES_KEPT = 4;

/** Our latest fault in one object, or its undo. */
export interface OwnWrite {
  sentAt: number;
  uid: string;
  resourceVersion: string | undefined;
  /** The version that our first write made. */
  firstVersion: string | undefined;
  deletedUid: string | undefined;
  /** The object before our first write. */
  original: KubeObject | undefined;
  /** What the object has to be like again. It is `original`, unless our earlier writes only added labels or annotations. */
  reference: KubeObject | undefined;
  /** None of our writes so far has changed anything that an operator would have to take back. */
  isHarmless?: boolean;
  patches: Patching[];
  /** The latest fault. */
  action: Action | undefined;
}

/** Whether someone else made this version, after that write of ours. */
function isAfter({ object: { metadata }, t }: ObjectEntry, { sentAt, resourceVersion, deletedUid }: OwnWrite): boolean {
  if (t < sentAt) return false;
  return resourceVersion ? !isAtLeast(resourceVersion, metadata.resourceVersion) : metadata.uid !== deletedUid;
}

const pathsOf = ({ before, after }: Patching) => changedContent(before, after).map(({ path }) => path.join('.'));

/** The latest few patches, and each earlier one that is the last to have changed some field. A loop sends thousands. */
function worthKeeping(patches: Patching[]): Patching[] {
  const covered = new Set<string>();
  const kept = patches.toReversed().filter((patch, age) => {
    const known = covered.size;
    for (const path of pathsOf(patch)) covered.add(path);
    return age < PATCHES_KEPT || covered.size > known;
  });
  return kept.reverse();
}

/** Whether `now` lacks anything that our latest write to the object did. */
function isReverted({ resourceVersion, patches }: OwnWrite, now: KubeObject | undefined): boolean {
  const latest = patches.at(-1);
  if (resourceVersion === undefined || !now) return (resourceVersion === undefined) === (now !== undefined);
  const changes = latest ? changedContent(latest.before, latest.after) : [];
  return changes.some(({ path, after }) => !isDeepStrictEqual(valueAt(now, path), after));
}

/**
 * The objects that we have disturbed. The history holds only digests of their values, so this class, which sees the real
 * ones, notes there what kind of fault each write is, and how each later version differs from the original.
 */
export class OwnWrites {
  /** The place in the spec or script that is running. */
  currentLine: () => string | undefined = () => undefined;
  private readonly writes = new Map<string, OwnWrite>();
  /** For each object: when we last sent it a write, and its versions since. The watch may be quicker than the reply. */
  private readonly sent = new Map<string, { sentAt: number; versions: ObjectEntry[]; before?: ClusterState }>();
  private readonly deletedPods = new Map<string, { pod: DeletedPod; hasSuccessor: boolean }>();

  constructor(
    private readonly history: History,
    private readonly ledger: Ledger,
    /** The cluster before the scenario's first fault. */
    private readonly atStart: () => ClusterState,
  ) {
    history.listen((_, real) => this.observe(real));
  }

  /** To be called with the server's answer to each fault, and without `action` to each undo. */
  note(receipt: Receipt, action?: Action): void {
    const { ref, uid, resourceVersion, before, changed } = receipt;
    const object = describeRef(ref);
    const earlier = this.writes.get(object);
    if (!changed && earlier) {
      this.resume(object, earlier);
      return;
    }
    const original = earlier ? earlier.original : before;
    // The operator may have had good reason to change the object since a harmless write.
    const isFresh = !earlier || (earlier.isHarmless === true && before !== undefined);
    const reference = isFresh ? before : earlier.reference;
    const after = action?.verb === 'create' ? (receipt.reply as KubeObject | undefined) : receipt.after;
    // To delete an object and create it with other values, as `oc replace --force` does, is to patch it.
    const from = action?.verb === 'create' ? reference && patched(reference, { status: null }) : before;
    const to = action?.verb === 'create' ? after && patched(after, { status: null }) : after;
    const write = {
      sentAt: this.sent.get(object)?.sentAt ?? this.history.now(),
      uid,
      resourceVersion,
      firstVersion: earlier?.firstVersion ?? resourceVersion,
      deletedUid: resourceVersion === undefined ? uid : earlier?.deletedUid,
      original,
      reference,
      patches: worthKeeping([
        ...(isFresh ? [] : earlier.patches),
        ...(action && from && to ? [{ before: from, after: to }] : []),
      ]),
      action: action ?? earlier?.action,
    };
    this.writes.set(object, write);
    this.deletedPods.delete(object);
    if (action && changed) this.openAccount(action, write, action.verb === 'delete' ? undefined : after);
  }

  /** Opens an account for a step whose effect we cannot see, such as `oc exec`. */
  noteOpaque(title: string, sentAt = this.history.now()): void {
    const object = this.history.scrubber.scrub(title);
    this.history.note({ landed: { kind: 'opaque', object, sentAt, line: this.currentLine() } });
  }

  refs(): Ref[] {
    return [...this.writes.values()].flatMap(({ action }) => action?.ref ?? []);
  }

  to(ref: Ref): OwnWrite | undefined {
    return this.writes.get(describeRef(ref));
  }

  /** The versions that others have made of an object since our last write to it, oldest first. */
  versionsAfter(ref: Ref): ObjectEntry[] {
    const write = this.to(ref);
    const versions = this.sent.get(describeRef(ref))?.versions ?? [];
    return versions.filter((entry) => write && entry.type !== 'DELETED' && isAfter(entry, write));
  }

  /** A write that changed nothing leaves the one before it in force, and what others have done meanwhile still counts. */
  private resume(object: string, write: OwnWrite): void {
    const sent = this.sent.get(object);
    if (!sent) return;
    sent.sentAt = write.sentAt;
    for (const entry of sent.versions) if (isAfter(entry, write)) this.noteVersion(entry);
  }

  private openAccount(action: Action, write: OwnWrite, after: KubeObject | undefined): void {
    const { history, ledger } = this;
    const { ref } = action;
    const { reference: original, sentAt } = write;
    const object = describeRef(ref);
    const drift = this.driftOf(object, after);
    const isFirstChange = write.reference !== undefined && write.patches.length === 1;
    write.isHarmless = isFirstChange && !drift.isMissing && drift.fields.length === 0;
    const isCordoned = (name: string) => this.writes.has(`Node ${name}`);
    const kind = kindOfFault(
      { action, original, after, drifted: drift.fields, driftedManaged: this.driftOf(object, after, []).fields },
      {
        operators: ledger.operators,
        deadlines: ledger.deadlines,
        now: history.view,
        wasAnnounced: ledger.repairs.wasCreated(object),
        isCordoned,
      },
    );
    if (original) history.note({ drift: { ...drift, isOurs: true } });
    history.note({
      landed: {
        ...kind,
        object,
        verb: action.verb,
        sentAt,
        line: this.currentLine(),
        generation: after?.metadata.generation,
      },
    });

    const { versions = [], before = history.view } = this.sent.get(object) ?? {};
    if (original && !after && ref.resource.id === pods.id) {
      this.deletedPods.set(object, { pod: new DeletedPod(original, before), hasSuccessor: false });
      this.noteSuccessors();
    }
    for (const entry of versions) if (isAfter(entry, write)) this.noteVersion(entry);
  }

  private observe(entry: Entry): void {
    if ('write' in entry && entry.write.purpose !== 'nudge') {
      const isPodDeletion = entry.write.verb === 'delete' && entry.write.resource === pods.id;
      const before = isPodDeletion ? this.history.view.copy() : undefined;
      this.sent.set(describeObject(entry.write), { sentAt: entry.t, versions: [], before });
    }
    if (!('resource' in entry)) return;
    // A drift belongs behind its version, which the other listeners have yet to get.
    if (entry.resource === pods.id && this.deletedPods.size > 0) queueMicrotask(() => this.noteSuccessors());
    const sent = this.sent.get(nameOf(entry));
    if (!sent) return;
    if (sent.versions.push(entry) > VERSIONS_KEPT) sent.versions.shift();
    const write = this.writes.get(nameOf(entry));
    if (write?.sentAt === sent.sentAt && isAfter(entry, write)) queueMicrotask(() => this.noteVersion(entry));
  }

  private noteSuccessors(): void {
    for (const [object, deleted] of this.deletedPods) {
      const hasSuccessor = deleted.pod.hasSuccessor(this.history.view);
      if (hasSuccessor === deleted.hasSuccessor) continue;
      deleted.hasSuccessor = hasSuccessor;
      this.history.note({ drift: { object, isMissing: !hasSuccessor, fields: [], isReverted: hasSuccessor } });
    }
  }

  private noteVersion(entry: ObjectEntry): void {
    const object = nameOf(entry);
    const write = this.writes.get(object);
    if (!write || this.deletedPods.has(object)) return;
    const isGone = entry.type === 'DELETED' || entry.object.metadata.deletionTimestamp !== undefined;
    const now = isGone ? undefined : entry.object;
    const drift = { ...this.driftOf(object, now), isReverted: isReverted(write, now), storedAt: this.storedAt(entry) };
    this.history.note({ drift });
  }

  private driftOf(
    object: string,
    now: KubeObject | undefined,
    patches = this.writes.get(object)?.patches ?? [],
  ): Drift {
    const { history } = this;
    const { reference: original, action } = this.writes.get(object) ?? {};
    // A leader's record is never the same twice.
    if (!original || !now || action?.ref.resource.id === leases.id) return { object, isMissing: !now, fields: [] };
    const time = history.startedAt + history.now();
    const against = (old: KubeObject) =>
      driftedFields(old, patches, now, time, (text) => history.scrubber.digest(text));
    // Earlier damage may have left a passing value in the object, so the value that it had at the start is right too.
    const hasNewSettings = this.ledger.accounts.some(({ fault }) => fault.kind === 'stimulus');
    const first = action && !hasNewSettings ? this.atStart().get(action.ref) : undefined;
    const isStale = first !== undefined && first.metadata.resourceVersion !== original.metadata.resourceVersion;
    const wrongSinceStart = isStale ? against(first).map(({ path }) => path) : undefined;
    const fields = against(original).filter(({ path, isOurs }) => isOurs || (wrongSinceStart?.includes(path) ?? true));
    return { object, isMissing: false, fields };
  }

  /** The server cuts its stamps to whole seconds, so the true time is no earlier. */
  private storedAt({ object: { metadata } }: ObjectEntry): number {
    const others = metadata.managedFields?.filter(({ manager }) => manager !== OUR_MANAGER && !isPerson(manager)) ?? [];
    const stamps = [metadata.creationTimestamp, ...others.map(({ time }) => time)];
    return Math.max(...stamps.map((stamp) => Date.parse(stamp ?? '') || 0)) - this.history.startedAt;
  }
}
