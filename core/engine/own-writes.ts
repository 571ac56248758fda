import { nameOf } from '../checks/content-changes.js';
import type { Action } from '../faults/action.js';
import type { Receipt } from '../faults/receipt.js';
import type { Entry, ObjectEntry } from '../history/entries.js';
import type { History } from '../history/live/history.js';
import { describeObject, describeRef, isAtLeast, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { driftedFields, type Patching } from './drift.js';

const VERSIONS_KEPT = 50;
const PATCHES_KEPT = 4;

/** Our latest fault in one object, or its undo. */
export interface OwnWrite {
  sentAt: number;
  uid: string;
  resourceVersion: string | undefined;
  deletedUid: string | undefined;
  /** The object before our first write. */
  original: KubeObject | undefined;
  patches: Patching[];
  /** The latest fault. */
  action: Action | undefined;
}

/** Whether someone else made this version, after that write of ours. */
function isAfter({ object: { metadata }, t }: ObjectEntry, { sentAt, resourceVersion, deletedUid }: OwnWrite): boolean {
  if (t < sentAt) return false;
  return resourceVersion ? !isAtLeast(resourceVersion, metadata.resourceVersion) : metadata.uid !== deletedUid;
}

/** The objects that we have disturbed. It notes in the history how each of their versions differs from the original. */
export class OwnWrites {
  private readonly writes = new Map<string, OwnWrite>();
  /** For each object: when we last sent it a write, and its versions since. The watch may be quicker than the reply. */
  private readonly sent = new Map<string, { sentAt: number; versions: ObjectEntry[] }>();

  constructor(private readonly history: History) {
    history.listen((_, real) => this.observe(real));
  }

  note({ ref, uid, resourceVersion, before, after, changed }: Receipt, action?: Action): void {
    const object = describeRef(ref);
    const earlier = this.writes.get(object);
    if (!changed && earlier) return;
    const patches = [...(earlier?.patches ?? []), ...(action && before && after ? [{ before, after }] : [])].slice(
      -PATCHES_KEPT,
    );
    const write = {
      sentAt: this.sent.get(object)?.sentAt ?? this.history.now(),
      uid,
      resourceVersion,
      deletedUid: resourceVersion === undefined ? uid : earlier?.deletedUid,
      original: earlier ? earlier.original : before,
      patches,
      action: action ?? earlier?.action,
    };
    this.writes.set(object, write);
    if (!action || action.verb === 'create') return;
    this.noteDrift(object, after);
    for (const entry of this.sent.get(object)?.versions ?? []) if (isAfter(entry, write)) this.noteVersion(entry);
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

  private observe(entry: Entry): void {
    if ('write' in entry && entry.write.purpose !== 'nudge')
      this.sent.set(describeObject(entry.write), { sentAt: entry.t, versions: [] });
    const sent = 'resource' in entry && this.sent.get(nameOf(entry));
    if (!sent) return;
    if (sent.versions.push(entry) > VERSIONS_KEPT) sent.versions.shift();
    const write = this.writes.get(nameOf(entry));
    // The drift belongs behind its version, which the other listeners have yet to get.
    if (write?.sentAt === sent.sentAt && isAfter(entry, write)) queueMicrotask(() => this.noteVersion(entry));
  }

  private noteVersion(entry: ObjectEntry): void {
    const isGone = entry.type === 'DELETED' || entry.object.metadata.deletionTimestamp !== undefined;
    this.noteDrift(nameOf(entry), isGone ? undefined : entry.object);
  }

  private noteDrift(object: string, now: KubeObject | undefined): void {
    const { history } = this;
    const { original, patches = [] } = this.writes.get(object) ?? {};
    if (!original) return;
    const time = history.startedAt + history.now();
    const fields = now ? driftedFields(original, patches, now, time, (text) => history.scrubber.digest(text)) : [];
    history.note({ drift: { object, isMissing: !now, fields } });
  }
}
