import { announcementIn, type Announcement } from '../../history/announcements.js';
import type { LogEntry, ObjectEntry } from '../../history/entries.js';
import { isPanicLine } from '../../history/panics.js';
import type { KubeEvent } from '../../kube/types.js';
import { foldRows, Track, type Row } from './track.js';

const SECTION = 'Events, from the API and from operator logs';
/** The subject of the row of panics. */
export const PANICS = 'logged panics';
const MOST_COUNTS = 20_000;
const MOST_TRACKED = 300;
const MOST_SHOWN = 6;
const UPDATED = /^Updated [\w.]+\/(\S+)/;
/** Every rollout brings these, and other rows already show it. */
const ROUTINE =
  /^(OperatorStatusChanged|(Pod|ConfigMap)Created|Node\w+RevisionChanged|Pull(ed|ing)|Created|Started|Scheduled|Killing|AddedInterface)$/;

/** What was announced. The log is counted apart, since the spam filter keeps a hot loop's Events from the API. */
export class EventRows {
  readonly #counts = new Map<string, number>();
  readonly #tracks = new Map<string, Track>();
  readonly #warnings = new Set<Track>();
  readonly #panics = new Track(SECTION, 'a panic in the log', PANICS);
  readonly #rest = new Track('', '');

  observe({ t, type, object }: ObjectEntry<KubeEvent>, initial: boolean): void {
    const key = `${object.metadata.namespace}/${object.metadata.name}`;
    if (type === 'DELETED') {
      this.#counts.delete(key);
      return;
    }
    const count = object.count || 1;
    const before = this.#counts.get(key) ?? (type === 'ADDED' ? 0 : count - 1);
    if (this.#counts.size >= MOST_COUNTS) this.#counts.clear();
    this.#counts.set(key, count);
    if (initial || count <= before) return;
    const track = this.#track({ reason: object.reason ?? 'no reason', message: object.message ?? '' });
    track.mark('event', t, count - before);
    if (object.type === 'Warning') this.#warnings.add(track);
  }

  log({ t, at = t, log }: LogEntry): void {
    if (at >= 0 && isPanicLine(log)) this.#panics.mark('fault', Math.min(at, t));
    const announcement = at >= 0 ? announcementIn(log) : undefined;
    if (announcement) this.#track(announcement).mark('logged', Math.min(at, t));
  }

  rows(end: number): Row[] {
    const times = (track: Track) => Math.max(track.total('event'), track.total('logged'));
    const rank = (track: Track) =>
      track.subject && times(track) >= 3
        ? 2
        : Number(this.#warnings.has(track) || track.label.startsWith('Encryption'));
    const rows = [...this.#tracks.values()]
      .sort((a, b) => rank(b) - rank(a) || times(b) - times(a))
      .map((track) => track.row(end));
    const others = foldRows(SECTION, 'all others', [...rows.splice(MOST_SHOWN), this.#rest.row(end)], (kind) => kind);
    return [this.#panics.row(end), ...rows, others].filter(({ marks }) => Object.keys(marks).length > 0);
  }

  #track({ reason, message }: Announcement): Track {
    if (ROUTINE.test(reason)) return this.#rest;
    const subject = UPDATED.exec(message)?.[1]?.replace(/-\d+$/, '-N');
    if (subject === 'revision-status-N') return this.#rest;
    const label = subject ? `${reason} ${subject}` : reason;
    if (!this.#tracks.has(label) && this.#tracks.size < MOST_TRACKED) {
      this.#tracks.set(label, new Track(SECTION, label, subject));
    }
    return this.#tracks.get(label) ?? this.#rest;
  }
}
