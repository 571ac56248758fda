import { isDeepStrictEqual } from 'node:util';
import { pathOf, type Ref } from '../kube/resources.js';
import type { PatchAction } from './action.js';
import type { EntryOf, Journal, JournalEntry, Undo } from './journal.js';

/** An object has one entry of each remedy, and each successor of its name has its own. */
function isSameSubject(known: Undo, undo: Undo): boolean {
  if (known.remedy !== undo.remedy) return false;
  if (known.remedy === 'revert' && undo.remedy === 'revert' && known.subresource !== undo.subresource) return false;
  return known.remedy === 'remove' || known.uid === undo.uid;
}

/** The entries that one scenario has in the journal, so that it need not read them back. */
export class ScenarioJournal {
  private readonly byObject = new Map<string, JournalEntry[]>();
  /** The entries that the server may not have, as their write is on its way or has failed. */
  private readonly unconfirmed = new Set<JournalEntry>();
  private written = 0;

  constructor(private readonly journal: Journal) {}

  /** The entries of one object, oldest first. */
  of(ref: Ref): JournalEntry[] {
    return this.byObject.get(pathOf(ref)) ?? [];
  }

  find<Remedy extends Undo['remedy']>(ref: Ref, remedy: Remedy, uid?: string): EntryOf<Remedy> | undefined {
    return this.of(ref).findLast(
      (entry): entry is EntryOf<Remedy> => entry.remedy === remedy && (uid === undefined || entry.uid === uid),
    );
  }

  /** The entry that takes back our patches of one object, or of its status. */
  revertOf({ ref, subresource }: PatchAction, uid: string): EntryOf<'revert'> | undefined {
    return this.of(ref).find(
      (entry): entry is EntryOf<'revert'> =>
        entry.remedy === 'revert' && entry.uid === uid && entry.subresource === subresource,
    );
  }

  /** The entries of these objects, and of what their deletion took along. */
  about(refs: Ref[]): JournalEntry[] {
    const paths = new Set(refs.map((ref) => pathOf(ref)));
    const isAsked = ({ ref, dependsOn = [] }: JournalEntry) =>
      paths.has(pathOf(ref)) || dependsOn.some((path) => paths.has(path));
    const all = [...this.byObject.values()].filter((entries) => entries.some(isAsked)).flat();
    // The scenario may yet finish a rotation itself.
    return all.filter(({ remedy }) => remedy !== 'rotation');
  }

  async record(undo: Undo): Promise<void> {
    const entries = this.of(undo.ref);
    const known = entries.find((entry) => isSameSubject(entry, undo));
    const entry = { ...undo, name: known?.name ?? `undo-${String(++this.written).padStart(5, '0')}` };
    if (known && !this.unconfirmed.delete(known) && isDeepStrictEqual(known, entry)) return;
    this.byObject.set(pathOf(undo.ref), known ? entries.with(entries.indexOf(known), entry) : [...entries, entry]);
    this.unconfirmed.add(entry);
    await this.journal.write(entry);
    this.unconfirmed.delete(entry);
  }

  async remove(entry: JournalEntry): Promise<void> {
    const rest = this.of(entry.ref).filter(({ name }) => name !== entry.name);
    if (rest.length > 0) this.byObject.set(pathOf(entry.ref), rest);
    else this.byObject.delete(pathOf(entry.ref));
    await this.journal.remove(entry);
  }
}
