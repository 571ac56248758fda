import pRetry from 'p-retry';
import { createPatch } from 'rfc6902';
import { learnSecret } from '../history/redact.js';
import type { Scrubber } from '../history/scrubber.js';
import type { Client, RequestOptions } from '../kube/client.js';
import { messageOf } from '../base/errors.js';
import { ConnectionError, hasStatus, ignoring } from '../kube/errors.js';
import { describeRef, secrets } from '../kube/resources.js';
import type { Secret } from '../kube/types.js';
import { waitForObject } from '../kube/watch.js';
import { reverted } from './fields.js';
import { CREATED_BY, Journal, type JournalEntry } from './journal.js';
import { commandFor, commandForChange } from './oc.js';

/** What undoing one entry came to. `reset` takes back a setting of ours; `repaired` does what the cluster should have. */
export interface Undone {
  outcome: 'reset' | 'repaired' | 'left' | 'failed';
  note: string;
  command?: string | undefined;
}

export interface UndoContext {
  client: Client;
  scrubber: Scrubber;
  options: RequestOptions;
  /** How long the cluster may take over its part: to refill a token, or to finish a deletion. */
  patience: number;
}

type Of<Remedy> = JournalEntry & { remedy: Remedy };

const CONFLICT_ATTEMPTS = 10;

/** Only ever creates, so old material cannot land on what an operator has regenerated. */
async function recreate(
  { client, options, patience }: UndoContext,
  { ref, uid, copy }: Of<'recreate'>,
  current: Secret | undefined,
): Promise<Undone | undefined> {
  if (current && (current.metadata.uid !== uid || !current.metadata.deletionTimestamp)) return undefined;
  if (current && !(await waitForObject(client, ref, (now) => now?.metadata.uid !== uid, patience, options.signal)))
    throw new Error('it is still being deleted');
  const created = await client.create(ref.resource, copy, options).catch(ignoring(409));
  return created && { outcome: 'repaired', note: `Put ${describeRef(ref)} back from its backup` };
}

async function revert(
  { client, options, scrubber }: UndoContext,
  { ref, uid, fields }: Of<'revert'>,
  current: Secret | undefined,
): Promise<Undone | undefined> {
  if (current?.metadata.uid !== uid) return undefined;
  const { object, kept } = reverted(current, fields);
  const operations = createPatch(current, object);
  const left =
    kept.length > 0 ? `left ${kept.join(', ')} of ${describeRef(ref)} alone, since someone else has changed it` : '';
  if (operations.length === 0) return left ? { outcome: 'left', note: left.replace('l', 'L') } : undefined;
  await client.patch(
    ref,
    [...operations, { op: 'replace', path: '/metadata/resourceVersion', value: current.metadata.resourceVersion }],
    options,
  );
  return {
    outcome: 'reset',
    note: `Set ${describeRef(ref)} back as it was${left && `, but ${left}`}`,
    command: commandForChange(ref, current, object, scrubber),
  };
}

async function remove(
  { client, options, scrubber }: UndoContext,
  { ref, run }: Of<'remove'>,
  current: Secret | undefined,
): Promise<Undone | undefined> {
  if (current?.metadata.annotations?.[CREATED_BY] !== run) return undefined;
  await client.delete(ref, { ...options, uid: current.metadata.uid }).catch(ignoring(404, 409));
  return {
    outcome: 'reset',
    note: `Removed ${describeRef(ref)}`,
    command: commandFor({ verb: 'delete', ref }, scrubber),
  };
}

async function refill(
  { client, options, patience }: UndoContext,
  { ref, uid, shell }: Of<'token'>,
  current: Secret | undefined,
): Promise<Undone | undefined> {
  const isFilled = (token: Secret | undefined) => Boolean(token?.data?.token);
  const isHeld = current?.metadata.uid === uid && current.immutable === true;
  if (isFilled(current) && !isHeld) return undefined;
  if (isHeld) await client.delete(ref, { ...options, uid }).catch(ignoring(404, 409));
  if (isHeld || !current) await client.create(secrets, shell, options).catch(ignoring(409));
  if (!(await waitForObject(client, ref, isFilled, patience, options.signal)))
    throw new Error('the token controller has not refilled it');
  return isHeld || !current
    ? { outcome: 'repaired', note: `Replaced ${describeRef(ref)}, and the token controller filled it` }
    : undefined;
}

async function undo(context: UndoContext, entry: JournalEntry): Promise<Undone | undefined> {
  const current = await context.client.get<Secret>(entry.ref, { signal: context.options.signal });
  if (entry.ref.resource.id === secrets.id) {
    for (const secret of [current, entry.remedy === 'recreate' && entry.copy])
      if (secret) learnSecret(secret, context.scrubber);
  }
  if (entry.remedy === 'recreate') return recreate(context, entry, current);
  if (entry.remedy === 'revert') return revert(context, entry, current);
  return entry.remedy === 'remove' ? remove(context, entry, current) : refill(context, entry, current);
}

/** Undoes the journal, newest entry first. An entry that fails stays in it, and does not stop the others. */
export async function undoJournal(context: UndoContext): Promise<Undone[]> {
  const journal = new Journal(context.client, context.options);
  const done: Undone[] = [];
  for (const entry of (await journal.read()).reverse()) {
    try {
      const undone = await pRetry(() => undo(context, entry), {
        retries: CONFLICT_ATTEMPTS,
        minTimeout: 20,
        factor: 1.5,
        shouldRetry: ({ error }) => hasStatus(error, 409),
      });
      if (undone) done.push(undone);
      await journal.remove(entry);
    } catch (error) {
      done.push({
        outcome: 'failed',
        note: `Could not undo the change to ${describeRef(entry.ref)}: ${context.scrubber.scrub(messageOf(error))}`,
      });
      // Without a connection, each further entry would wait out the same outage.
      if (error instanceof ConnectionError) break;
    }
  }
  return done;
}
