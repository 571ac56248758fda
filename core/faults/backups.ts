import { InputError } from '../base/errors.js';
import { learnSecret } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import type { Client, RequestOptions } from '../kube/client.js';
import { hasStatus, ignoring } from '../kube/errors.js';
import { describeRef, pathOf, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { ClientWrite } from './client-write.js';
import { copyOf, shellOf } from './copy.js';
import { isRolloutHistory, type Dependents } from './dependents.js';
import { patched } from './fields.js';
import type { Guard } from './guard.js';
import { isCreationOf, type Undo } from './journal.js';
import type { KnownPatches } from './known-patches.js';
import type { Undone } from './remedies/context.js';
import { hasFinished, NoUndo } from './remedy.js';
import type { ScenarioJournal } from './scenario-journal.js';

/** What the writes of one scenario share. */
export interface WriteContext {
  client: Client;
  options: RequestOptions;
  scrubber: Scrubber;
  journal: ScenarioJournal;
  dependents: Dependents;
  guard: Guard;
  patches: KnownPatches;
  run: string;
  /** The client's own request, if the fault came through the gateway. */
  clientWrite?: ClientWrite | undefined;
  /** The same for all deletions of one step, which may share one search for dependents. */
  batch?: object | undefined;
  /** Whether a fault of this scenario has reached the object. */
  hasDisturbed(ref: Ref): boolean;
  /** Undoes at once all that the scenario has done to these objects. */
  undo(refs: Ref[], options: { deadline: number }): Promise<Undone[]>;
}

export async function read({ client, scrubber }: WriteContext, ref: Ref): Promise<KubeObject | undefined> {
  const current = await client.get(ref);
  if (current && ref.resource.id === secrets.id) learnSecret(current, scrubber);
  return current;
}

/** Removing what we created undoes whatever else we did to it. */
export function isOurs({ journal }: WriteContext, ref: Ref, object: KubeObject): boolean {
  const entry = journal.find(ref, 'remove');
  return entry !== undefined && isCreationOf(entry, object);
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

/** The owner's controller decides which of its ReplicaSets run, so none comes back with pods of its own. */
function asHistory(backup: Undo): Undo {
  const hasPods = backup.remedy === 'recreate' && backup.ref.resource.kind === 'ReplicaSet';
  return hasPods ? { ...backup, copy: patched(backup.copy, { spec: { replicas: 0 } }) } : backup;
}

/**
 * The journal entries for an object that is about to be deleted, and for all that would go with it. It refuses if any of
 * them has no undo. `losses` names the finished Jobs of a CronJob, which nothing needs and whose copies would run again.
 */
export async function backupsOf(
  context: WriteContext,
  ref: Ref,
  current: KubeObject,
): Promise<{ backups: Undo[]; losses: string[] }> {
  const backups = await backupOf(context, ref, current);
  const losses: string[] = [];
  for (const dependent of await context.dependents.of(ref, current.metadata.uid ?? '', context.batch)) {
    const isJob = dependent.ref.resource.kind === 'Job';
    const isHistory = dependent.isDerived && isRolloutHistory(dependent.ref);
    if (dependent.isDerived && !isHistory && !isJob) continue;
    const object = await read(context, dependent.ref);
    if (!object) continue;
    const name = describeRef(dependent.ref);
    if (dependent.isDerived && isJob) {
      if (hasFinished(object)) losses.push(`The finished ${name} went with ${describeRef(ref)}, and was not run again`);
      continue;
    }
    try {
      for (const backup of await backupOf(context, dependent.ref, object))
        backups.push({ ...(isHistory ? asHistory(backup) : backup), dependsOn: [pathOf(ref)] });
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`Deleting ${describeRef(ref)} takes ${name} along. ${error.message}`, { cause: error });
    }
  }
  return { backups: backups.map((backup) => withEarlier(context, backup)), losses };
}
