import { InputError } from '../base/errors.js';
import { learnSecret } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import type { Client, RequestOptions } from '../kube/client.js';
import { hasStatus, ignoring } from '../kube/errors.js';
import { describeRef, pathOf, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Action } from './action.js';
import { copyOf, shellOf } from './copy.js';
import type { Dependents } from './dependents.js';
import type { Guard } from './guard.js';
import { CREATED_BY, type Undo } from './journal.js';
import { NoUndo } from './remedy.js';
import type { ScenarioJournal } from './scenario-journal.js';

/** What the writes of one scenario share. */
export interface WriteContext {
  client: Client;
  options: RequestOptions;
  scrubber: Scrubber;
  journal: ScenarioJournal;
  dependents: Dependents;
  guard: Guard;
  run: string;
  /** Notes in the history that we are about to send this. */
  announce: (verb: Action['verb'], ref: Ref) => void;
}

export async function read({ client, scrubber }: WriteContext, ref: Ref): Promise<KubeObject | undefined> {
  const current = await client.get(ref);
  if (current && ref.resource.id === secrets.id) learnSecret(current, scrubber);
  return current;
}

/** Removing what we created undoes whatever else we did to it. */
export function isOurs({ journal, run }: WriteContext, ref: Ref, { metadata }: KubeObject): boolean {
  const entry = journal.find(ref, 'remove');
  return entry !== undefined && (entry.uid === metadata.uid || metadata.annotations?.[CREATED_BY] === run);
}

/** A dry run finds the original in its way, but only after validation and admission have let the copy pass. */
async function refuseUnlessCreatable({ client, options }: WriteContext, ref: Ref, copy: KubeObject): Promise<void> {
  try {
    await client.create(ref.resource, copy, { ...options, query: { dryRun: 'All' } }).catch(ignoring(400, 409));
  } catch (error) {
    if (!hasStatus(error, 403, 405, 422)) throw error;
    // The original still takes up its address, or its share of a quota.
    if (/already allocated|exceeded quota/.test(error.message)) return;
    throw new NoUndo({ verb: 'delete', ref }, `the server would not take its copy (${error.message})`);
  }
}

async function backupOf(context: WriteContext, ref: Ref, current: KubeObject): Promise<Undo[]> {
  const uid = current.metadata.uid ?? '';
  // A held object has had its backup since before the hold.
  if (isOurs(context, ref, current) || context.journal.find(ref, 'hold', uid)) return [];
  const remedy = await context.guard.admit({ verb: 'delete', ref }, current);
  if (remedy === 'token') return [{ ref, remedy, uid, shell: shellOf(current) }];
  if (remedy !== 'recreate' || current.metadata.deletionTimestamp) return [];
  const copy = copyOf(current);
  await refuseUnlessCreatable(context, ref, copy);
  return [{ ref, remedy, uid, copy, managers: current.metadata.managedFields }];
}

/** A dependent that has outlived one owner has lost its reference to it, which only its first backup still has. */
function withEarlier({ journal }: WriteContext, backup: Undo): Undo {
  const earlier = journal.find(backup.ref, 'recreate', backup.uid);
  if (backup.remedy !== 'recreate' || !earlier?.dependsOn) return backup;
  const owners = [earlier, backup].flatMap(({ copy }) => copy.metadata.ownerReferences ?? []);
  const ownerReferences = [...new Map(owners.map((owner) => [owner.uid, owner])).values()];
  const dependsOn = [...earlier.dependsOn, ...(backup.dependsOn ?? [])];
  return { ...backup, dependsOn, copy: { ...backup.copy, metadata: { ...backup.copy.metadata, ownerReferences } } };
}

/** Journals an object that is about to be deleted, and all that would go with it. Refuses if any has no undo. */
export async function backUp(context: WriteContext, ref: Ref, current: KubeObject): Promise<void> {
  const backups = await backupOf(context, ref, current);
  for (const dependent of await context.dependents.of(ref, current.metadata.uid ?? '')) {
    const object = await read(context, dependent);
    try {
      for (const backup of object ? await backupOf(context, dependent, object) : [])
        backups.push({ ...backup, dependsOn: [pathOf(ref)] });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`Deleting ${describeRef(ref)} takes ${describeRef(dependent)} along. ${error.message}`, {
        cause: error,
      });
    }
  }
  for (const backup of backups) await context.journal.record(withEarlier(context, backup));
}
