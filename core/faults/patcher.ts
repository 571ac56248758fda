import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../base/errors.js';
import { valueAt } from '../base/tree.js';
import { learnSecret } from '../history/redact.js';
import type { View } from '../history/view.js';
import { hasStatus } from '../kube/errors.js';
import { describeRef, isAtLeast, pathOf, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, Secret } from '../kube/types.js';
import type { PatchAction } from './action.js';
import { backUp, isOurs, read, type WriteContext } from './backups.js';
import { shellOf } from './copy.js';
import {
  changedContent,
  type Field,
  type FieldChange,
  patched,
  withChanges,
  withManagersHeeded,
  withTheirs,
} from './fields.js';
import { refuseHarm } from './harm.js';
import { withHold } from './hold.js';
import { receiptFor, Vanished, type Receipt } from './receipt.js';
import { startsKeyRotation } from './remedy.js';

/** An operator that is repairing the object gets in between our reading and our writing, but not for ever. */
const CONFLICT_ATTEMPTS = 30;

/** What is known of an object that has been patched. */
interface Patched {
  uid: string;
  /** As our last patch left it. */
  resourceVersion: string | undefined;
  /** Patches that the journal already covers. Repeating one takes a single request. */
  covered: Set<string>;
}

/** The server refuses the patch unless the object's `field` has this value, however late the patch is delivered. */
function boundTo(field: 'uid' | 'resourceVersion', value: string | undefined, patch: object): object {
  if (!Array.isArray(patch))
    return { ...patch, metadata: { ...(patch as Partial<KubeObject>).metadata, [field]: value } };
  const path = `/metadata/${field}`;
  const operations = patch as object[];
  return field === 'uid' ? [{ op: 'test', path, value }, ...operations] : [...operations, { op: 'add', path, value }];
}

/** Whether the patch sets the same values whatever the object holds. One that counts places in a list does not. */
function isRepeatable(patch: object): boolean {
  if (!Array.isArray(patch)) return true;
  return (patch as { from?: string; path: string }[]).every(({ from, path }) => !from && !/\/(-|\d+)(\/|$)/.test(path));
}

/** Patches objects. What is journalled is what the server says it would change, not what the patch names. */
export class Patcher {
  private readonly objects = new Map<string, Patched>();

  constructor(
    private readonly context: WriteContext,
    private readonly view: View,
  ) {}

  async patch(action: PatchAction): Promise<Receipt> {
    const { ref, patch, subresource, irreversible, hold } = action;
    const key = JSON.stringify([patch, subresource, irreversible]);
    const known = this.objects.get(pathOf(ref));
    if (!hold && known?.covered.has(key) && this.isAsJournalled(action, known.uid)) return this.repeat(action, known);
    const receipt = await this.journalAndSend(action);
    const { uid, resourceVersion, changed } = receipt;
    const covered = known?.uid === uid ? known.covered : new Set<string>();
    const isToken = this.context.journal.find(ref, 'token', uid) !== undefined;
    if (!hold && (changed || isToken) && isRepeatable(patch)) covered.add(key);
    this.objects.set(pathOf(ref), { uid, resourceVersion, covered });
    return receipt;
  }

  /** Notes which of our fields someone else has written, as `seen` shows. */
  async notice(ref: Ref, seen: KubeObject): Promise<void> {
    const { journal } = this.context;
    const known = this.objects.get(pathOf(ref));
    if (!known || known.uid !== seen.metadata.uid || isAtLeast(known.resourceVersion, seen.metadata.resourceVersion))
      return;
    for (const entry of journal.of(ref)) {
      if (entry.remedy !== 'revert' || entry.uid !== known.uid) continue;
      const fields = withTheirs(entry.fields, seen);
      if (isDeepStrictEqual(fields, entry.fields)) continue;
      known.covered.clear();
      await journal.record({ ...entry, fields });
    }
  }

  /** The object has been deleted, or its entries have left the journal. */
  forget(ref: Ref): void {
    this.objects.delete(pathOf(ref));
  }

  private fieldsOf({ ref, subresource }: PatchAction, uid: string): Field[] {
    return this.context.journal
      .of(ref)
      .flatMap((entry) =>
        entry.remedy === 'revert' && entry.uid === uid && entry.subresource === subresource ? entry.fields : [],
      );
  }

  /** Whether the patch, by what the history shows, overwrites no value that undo does not know. */
  private isAsJournalled(action: PatchAction, uid: string): boolean {
    const seen = this.view.get(action.ref);
    const fields = this.fieldsOf(action, uid);
    const knows = (path: string[]) =>
      fields
        .filter((field) => isDeepStrictEqual(field.path, path))
        .flatMap(({ before = null, wrote }) => [before, ...wrote])
        .some((value) => isDeepStrictEqual(value, valueAt(seen, path) ?? null));
    if (seen?.metadata.uid !== uid) return false;
    return fields.length === 0 || changedContent(seen, patched(seen, action.patch)).every(({ path }) => knows(path));
  }

  private async repeat({ ref, patch, subresource }: PatchAction, known: Patched): Promise<Receipt> {
    const { client, options, announce } = this.context;
    const unchanged = [known.resourceVersion, this.view.get(ref)?.metadata.resourceVersion];
    announce('patch', ref);
    const reply = await client.patch(ref, boundTo('uid', known.uid, patch), { ...options, subresource });
    known.resourceVersion = reply.metadata.resourceVersion;
    return { ...receiptFor(ref, reply), changed: !unchanged.includes(known.resourceVersion), after: reply };
  }

  private async journalAndSend(action: PatchAction): Promise<Receipt> {
    for (let attempt = 1; ; attempt++) {
      const current = await read(this.context, action.ref);
      if (!current) throw new Vanished(action.ref);
      try {
        return { ...(await this.attempt(action, current)), before: current };
      } catch (error) {
        if (!hasStatus(error, 404, 409) || attempt === CONFLICT_ATTEMPTS) throw error;
      }
    }
  }

  /** Both the dry run and the write are bound to the version that was read, so the journal holds their very change. */
  private async attempt(action: PatchAction, current: Secret): Promise<Receipt> {
    const { client, options, scrubber, announce } = this.context;
    const { ref, subresource, hold } = action;
    // What may not be written at all is not sent as a dry run either.
    refuseHarm(action);
    if (hold && current.immutable) throw new InputError(`Cannot hold ${describeRef(ref)}: it is immutable already.`);
    const { resourceVersion, finalizers } = current.metadata;
    const patch = boundTo('resourceVersion', resourceVersion, hold ? withHold(action.patch, finalizers) : action.patch);
    const foreseen = await client.patch<Secret>(ref, patch, { ...options, subresource, query: { dryRun: 'All' } });
    if (ref.resource.id === secrets.id) learnSecret(foreseen, scrubber);
    if (hold && !foreseen.immutable)
      throw new InputError(`Cannot hold ${describeRef(ref)}: this cluster has no immutable ${ref.resource.kind}s.`);
    const changes = changedContent(current, foreseen);
    await this.record(action, current, foreseen, changes);
    announce('patch', ref);
    const reply = await client.patch(ref, patch, { ...options, subresource }).catch(async (error: unknown) => {
      // After a lost reply, the conflict may be with our own first attempt.
      const now = hasStatus(error, 409) && error.afterLostReply ? await client.get(ref) : undefined;
      if (!now || !changes.every(({ path, after }) => isDeepStrictEqual(valueAt(now, path), after))) throw error;
      return now;
    });
    // A dry run cannot foresee what the server allocates, such as a node port.
    const surprises = changedContent(foreseen, reply).filter(({ path }) =>
      changes.some((change) => isDeepStrictEqual(change.path, path)),
    );
    if (!hold && surprises.length > 0)
      await this.record(action, { ...current, metadata: reply.metadata }, foreseen, surprises);
    const changed = reply.metadata.resourceVersion !== resourceVersion && changes.length > 0;
    return { ...receiptFor(ref, reply), changed, after: reply };
  }

  private async record(action: PatchAction, current: Secret, after: Secret, changes: FieldChange[]): Promise<void> {
    const { journal, guard } = this.context;
    const { ref, subresource } = action;
    const uid = current.metadata.uid ?? '';
    const removal = isOurs(this.context, ref, current) ? journal.find(ref, 'remove') : undefined;
    if (removal) {
      await guard.admit({ ...action, irreversible: true }, current, after);
      const added = after.metadata.finalizers?.filter((each) => !current.metadata.finalizers?.includes(each)) ?? [];
      return journal.record({ ...removal, finalizers: [...new Set([...(removal.finalizers ?? []), ...added])] });
    }
    const remedy = await guard.admit(action, current, after);
    if (startsKeyRotation(ref) && changes.some(({ path }) => path[0] === 'data'))
      await journal.record({ ref, remedy: 'rotation', uid });
    if (remedy === 'token') await journal.record({ ref, remedy, uid, shell: shellOf(current) });
    if (remedy === 'revert' && changes.length > 0) {
      const managers = journal.find(ref, 'revert', uid)?.managers ?? current.metadata.managedFields;
      await journal.record({
        ref,
        remedy,
        uid,
        subresource,
        managers,
        fields: withChanges(withManagersHeeded({ fields: this.fieldsOf(action, uid), managers }, current), changes),
      });
    }
    if (remedy !== 'hold') return;
    if (!action.irreversible) await backUp(this.context, ref, current);
    await journal.record({ ref, remedy, uid });
  }
}
