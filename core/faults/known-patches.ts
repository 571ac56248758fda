import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../base/tree.js';
import type { View } from '../history/view.js';
import { isAtLeast, pathOf, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { PatchAction } from './action.js';
import { changedContent, patched, withTheirs } from './fields.js';
import type { Receipt } from './receipt.js';
import type { ScenarioJournal } from './scenario-journal.js';

/** What is known of an object that has been patched. */
interface PatchedObject {
  uid: string;
  /** As our last patch left it. */
  resourceVersion: string | undefined;
  /** The keys of the patches that the journal covers. */
  covered: Set<string>;
}

/** Whether the patch sets the same values whatever the object holds. One that counts places in a list does not. */
function isRepeatable(patch: object): boolean {
  if (!Array.isArray(patch)) return true;
  return (patch as { from?: string; path: string }[]).every(({ from, path }) => !from && !/\/(-|\d+)(\/|$)/.test(path));
}

function keyOf({ patch, subresource, irreversible }: PatchAction, manager: string | undefined): string {
  return JSON.stringify([patch, subresource, irreversible, manager]);
}

/** Remembers which patches the journal covers, so that a loop that races an operator takes one request a round. */
export class KnownPatches {
  private readonly objects = new Map<string, PatchedObject>();

  constructor(
    private readonly journal: ScenarioJournal,
    private readonly view: View,
  ) {}

  /** The object, if the patch overwrites no value that undo does not know, by what the history shows. */
  covering(action: PatchAction, manager: string | undefined): PatchedObject | undefined {
    const known = this.objects.get(pathOf(action.ref));
    const seen = this.view.get(action.ref);
    if (action.hold || !known?.covered.has(keyOf(action, manager)) || seen?.metadata.uid !== known.uid)
      return undefined;
    const fields = this.journal.revertOf(action, known.uid)?.fields ?? [];
    const knows = (path: string[]) =>
      fields
        .filter((field) => isDeepStrictEqual(field.path, path))
        .flatMap(({ before = null, wrote }) => [before, ...wrote])
        .some((value) => isDeepStrictEqual(value, valueAt(seen, path) ?? null));
    const isCovered =
      fields.length === 0 || changedContent(seen, patched(seen, action.patch)).every(({ path }) => knows(path));
    return isCovered ? known : undefined;
  }

  /** The versions of the object that a reply may have if the patch has changed nothing. */
  latestVersions(ref: Ref): (string | undefined)[] {
    return [this.objects.get(pathOf(ref))?.resourceVersion, this.view.get(ref)?.metadata.resourceVersion];
  }

  remember(action: PatchAction, manager: string | undefined, { uid, resourceVersion, changed }: Receipt): void {
    const { ref, hold, patch } = action;
    const known = this.objects.get(pathOf(ref));
    const covered = known?.uid === uid ? known.covered : new Set<string>();
    const isToken = this.journal.find(ref, 'token', uid) !== undefined;
    if (!hold && (changed || isToken) && isRepeatable(patch)) covered.add(keyOf(action, manager));
    this.objects.set(pathOf(ref), { uid, resourceVersion, covered });
  }

  /** Notes in the journal which of our fields someone else has written, as `seen` shows. */
  async notice(ref: Ref, seen: KubeObject): Promise<void> {
    const known = this.objects.get(pathOf(ref));
    if (!known || known.uid !== seen.metadata.uid || isAtLeast(known.resourceVersion, seen.metadata.resourceVersion))
      return;
    for (const entry of this.journal.of(ref)) {
      if (entry.remedy !== 'revert' || entry.uid !== known.uid) continue;
      const fields = withTheirs(entry.fields, seen);
      if (isDeepStrictEqual(fields, entry.fields)) continue;
      known.covered.clear();
      await this.journal.record({ ...entry, fields });
    }
  }

  /** To be called when the object is deleted, or its entries leave the journal. */
  forget(ref: Ref): void {
    this.objects.delete(pathOf(ref));
  }
}
