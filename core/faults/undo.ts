import pLimit from 'p-limit';
import pRetry from 'p-retry';
import { messageOf } from '../base/errors.js';
import { quote } from '../base/text.js';
import { Stop } from '../base/verdict.js';
import { ConnectionError, hasStatus } from '../kube/errors.js';
import { OUR_MANAGER } from '../kube/managed-fields.js';
import { describeRef, pathOf, type Ref } from '../kube/resources.js';
import { copyOf, TOKEN_ACCOUNT } from './copy.js';
import { REMEDIES } from './fault.js';
import { reverted } from './fields.js';
import { Journal, type JournalEntry } from './journal.js';
import type { UndoContext, Undone } from './remedies/context.js';
import { awaitRemoval } from './remedies/deletion.js';

export type { Undone };
export type UndoneObject = Undone & { ref: Ref };

const CONFLICT_ATTEMPTS = 10;
const AT_ONCE = 24;

/** All entries of one name, in the order in which they are undone. */
interface Changes {
  ref: Ref;
  entries: JournalEntry[];
}

/** A backup holds what we had patched into the object by then. */
export function withoutOurPatches<Stored extends JournalEntry>(entry: Stored, all: JournalEntry[]): Stored {
  const fields = all.flatMap((each) => (each.remedy === 'revert' && each.uid === entry.uid ? each.fields : []));
  const first = all.find((each) => each.remedy === 'revert' && each.uid === entry.uid);
  const ours = [OUR_MANAGER, ...(first?.writers ?? [])];
  const later = entry.managers?.filter(({ manager = '' }) => !ours.includes(manager)) ?? [];
  const managers = first?.managers && first !== entry ? [...first.managers, ...later] : entry.managers;
  if (entry.remedy === 'recreate') return { ...entry, managers, copy: copyOf(reverted(entry.copy, fields).object) };
  return entry.remedy === 'token' ? { ...entry, shell: reverted(entry.shell, fields).object } : entry;
}

/** What we created or hold makes room first. The rest goes newest first. */
function byObject(entries: JournalEntry[]): Changes[] {
  const groups = new Map<string, Changes>();
  for (const entry of entries) {
    const group = groups.get(pathOf(entry.ref)) ?? { ref: entry.ref, entries: [] };
    group.entries.push(entry);
    groups.set(pathOf(entry.ref), group);
  }
  const rank = ({ remedy }: JournalEntry) => (remedy === 'remove' || remedy === 'hold' ? 0 : 1);
  return Array.from(groups.values(), ({ ref, entries: own }) => ({
    ref,
    entries: own
      .map((entry) => withoutOurPatches(entry, own))
      .sort((a, b) => rank(a) - rank(b) || b.name.localeCompare(a.name)),
  })).reverse();
}

/** "Kind name" of each object that must be back before this one. */
function ownersIn(entry: JournalEntry): string[] {
  if (entry.remedy !== 'revert' && entry.remedy !== 'token' && entry.remedy !== 'recreate') return [];
  const object = entry.remedy === 'revert' ? undefined : entry.remedy === 'token' ? entry.shell : entry.copy;
  const fields = entry.remedy === 'revert' ? entry.fields.filter(({ path }) => path[1] === 'ownerReferences') : [];
  const patchedAway = fields.flatMap(({ before }) => (before ?? []) as { kind: string; name: string }[]);
  const account = object?.metadata.annotations?.[TOKEN_ACCOUNT];
  return [...(object?.metadata.ownerReferences ?? []), ...patchedAway]
    .map(({ kind, name }) => `${kind} ${name}`)
    .concat(account ? [`ServiceAccount ${account}`] : []);
}

/** The changes in `pending` whose owners are not among `unfinished`. */
function ready(pending: Changes[], unfinished: Changes[]): Changes[] {
  const awaited = new Set(unfinished.map(({ ref }) => `${ref.namespace ?? ''} ${ref.resource.kind} ${ref.name}`));
  return pending.filter(({ ref, entries }) =>
    entries
      .flatMap(ownersIn)
      .every((owner) => !awaited.has(`${ref.namespace ?? ''} ${owner}`) && !awaited.has(` ${owner}`)),
  );
}

async function undoEntry(context: UndoContext, entry: JournalEntry): Promise<Undone | undefined> {
  if (!Object.hasOwn(REMEDIES, entry.remedy))
    throw new Error(`this version of ocp-recovery does not know the remedy ${quote(entry.remedy)}`);
  const remedy = REMEDIES[entry.remedy] as typeof undoEntry;
  return remedy(context, entry);
}

async function undoObject(context: UndoContext, { ref, entries }: Changes, done: UndoneObject[]): Promise<void> {
  const held = entries.flatMap((entry) => (entry.remedy === 'hold' ? [entry.uid] : []));
  for (const entry of entries) {
    const undone = await pRetry(() => undoEntry(context, entry), {
      retries: CONFLICT_ATTEMPTS,
      minTimeout: 20,
      factor: 1.5,
      shouldRetry: ({ error }) => hasStatus(error, 409),
    });
    // It is we who deleted a held object, so the cluster owed us no new one.
    const isOwed = undone?.outcome === 'repaired' && held.includes(entry.uid ?? '');
    if (undone) done.push({ ...undone, ref, outcome: isOwed ? 'reset' : undone.outcome });
  }
}

/** Undoes many objects side by side, owners first. One that fails stays in the journal, and does not stop the others. */
export async function undoEntries(
  context: UndoContext,
  entries: JournalEntry[],
  journal: Pick<Journal, 'remove'>,
): Promise<UndoneObject[]> {
  const done: UndoneObject[] = [];
  const failures = new Map<Changes, unknown>();
  let outage: unknown;
  const attempt = async (changes: Changes, work: () => Promise<void>) => {
    try {
      // Without a connection, each further object would wait out the same outage.
      if (outage instanceof ConnectionError) throw outage;
      await work();
      failures.delete(changes);
    } catch (error) {
      failures.set(changes, error);
      if (error instanceof ConnectionError) outage = error;
    }
  };

  const all = byObject(entries);
  let pending = all;
  let hasRetried = false;
  while (pending.length > 0 || (failures.size > 0 && !hasRetried)) {
    let next = ready(pending, [...pending, ...failures.keys()]);
    if (next.length === 0 && failures.size > 0) {
      if (hasRetried) break;
      // The server may have refused one for a quota or a webhook that has been undone since.
      next = [...failures].flatMap(([changes, error]) => (hasStatus(error, 400, 403, 404, 422, 500) ? [changes] : []));
      hasRetried = true;
    } else if (next.length === 0) {
      // They own each other.
      next = pending;
    }
    await pLimit(AT_ONCE).map(next, (changes) => attempt(changes, () => undoObject(context, changes, done)));
    pending = pending.filter((changes) => !next.includes(changes));
  }
  for (const changes of pending) failures.set(changes, new Error('its owner has to be back first'));
  // The journal is emptied last: when time is short, the objects matter and a stale entry does not.
  const finished = all.filter((changes) => !failures.has(changes));
  await pLimit(AT_ONCE).map(finished, (changes) =>
    attempt(changes, async () => {
      for (const entry of changes.entries) await journal.remove(entry);
    }),
  );
  await pLimit(AT_ONCE).map([...done], async ({ ref, removedUid }) => {
    const lingering = removedUid === undefined || outage ? undefined : await awaitRemoval(context, ref, removedUid);
    if (lingering) done.push({ ...lingering, ref });
  });
  for (const [changes, error] of failures) {
    const { ref } = changes;
    const what = finished.includes(changes) ? 'remove the journal entry of' : 'undo the change to';
    const note = `Could not ${what} ${describeRef(ref)}: ${context.scrubber.scrub(messageOf(error))}`;
    done.push({ outcome: 'failed', note, ref, isUntried: error instanceof ConnectionError || error instanceof Stop });
  }
  return done;
}

export async function undoJournal(context: UndoContext): Promise<Undone[]> {
  const journal = new Journal(context.client, context.options);
  const unreadable: Undone[] = [];
  const entries = await journal.read((note) => unreadable.push({ outcome: 'failed', note }));
  return [...(await undoEntries(context, entries, journal)), ...unreadable];
}
