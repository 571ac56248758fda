import { announcementIn } from '../../history/announcements.js';
import { isObject, type Entry } from '../../history/entries.js';
import type { History } from '../../history/live/history.js';
import type { View } from '../../history/view.js';
import { events, pathOf, type Ref } from '../../kube/resources.js';
import type { ScenarioState } from '../api/driver.js';

const ANNOUNCEMENTS_KEPT = 500;

/** What a scenario has seen and done so far. */
export class LiveState implements ScenarioState {
  readonly now: View;
  before: View;
  private readonly writes = new Map<string, { sentAt: number; landedAt: number; deletedUid?: string | undefined }>();
  private readonly announcements: { t: number; namespace: string | undefined; message: string }[] = [];

  constructor(private readonly history: History) {
    this.now = this.before = history.view;
    history.listen((entry) => this.observe(entry));
  }

  get time(): number {
    return this.history.startedAt + this.history.now();
  }

  takeBaseline(): void {
    this.before = this.now.copy();
  }

  noteWrite(ref: Ref, sentAt: number, landedAt: number, deletedUid: string | undefined): void {
    this.writes.set(pathOf(ref), { sentAt, landedAt, deletedUid: deletedUid ?? this.deletedUid(ref) });
  }

  landedAt(ref: Ref): number | undefined {
    return this.writes.get(pathOf(ref))?.landedAt;
  }

  deletedUid(ref: Ref): string | undefined {
    return this.writes.get(pathOf(ref))?.deletedUid;
  }

  announced(namespace: string, after: Ref): string[] {
    const since = this.writes.get(pathOf(after))?.sentAt ?? 0;
    return this.announcements
      .filter((each) => each.t >= since && each.namespace === namespace)
      .map(({ message }) => message);
  }

  private observe(entry: Entry): void {
    // A scope that is first watched after the baseline brings its own.
    if ('resource' in entry && entry.initial) return this.before.observe(entry);
    if ('log' in entry) this.announce(entry.t, entry.namespace, announcementIn(entry.log)?.message);
    else if (isObject(entry, events) && entry.type !== 'DELETED')
      this.announce(entry.t, entry.object.metadata.namespace, entry.object.message);
  }

  private announce(t: number, namespace: string | undefined, message: string | undefined): void {
    if (message && this.announcements.push({ t, namespace, message }) > ANNOUNCEMENTS_KEPT) this.announcements.shift();
  }
}
