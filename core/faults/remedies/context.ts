import { learnSecret } from '../../history/redact.js';
import type { Scrubber } from '../../history/scrubber.js';
import type { Client, RequestOptions } from '../../kube/client.js';
import { secrets, type Ref } from '../../kube/resources.js';
import type { Secret } from '../../kube/types.js';
import type { Action } from '../action.js';
import type { Receipt } from '../receipt.js';

/**
 * What undoing came to. `reset` takes back a setting of ours, and `repaired` does what the cluster should have done.
 * `left` names something that stays changed, and that another attempt would not mend. After `failed`, one might.
 */
export interface Undone {
  outcome: 'reset' | 'repaired' | 'left' | 'failed';
  note: string;
  command?: string | undefined;
  /** Absent in a line that sums up many objects, or is about the journal itself. */
  ref?: Ref | undefined;
  /** The undo failed because the cluster did not answer or we had to stop, so nothing says that it cannot be done. */
  isUntried?: boolean;
  /** For the last write that it took. */
  receipt?: Receipt | undefined;
  /** The object that was told to go. It may take its time. */
  removedUid?: string;
  /** The fields that were set back, such as "spec.logLevel". */
  paths?: string[];
}

export interface UndoContext {
  client: Client;
  scrubber: Scrubber;
  options: RequestOptions;
  /** How long the cluster may take over its part: to refill a token, or to finish a deletion. */
  deadline: number;
  /** How long kube-apiserver may take to roll out. The default is `deadline`. */
  rolloutDeadline?: number;
  /** Hears of each write before it is sent. */
  announce?: (verb: Action['verb'], ref: Ref) => void;
}

export async function readCurrent({ client, options, scrubber }: UndoContext, ref: Ref): Promise<Secret | undefined> {
  const current = await client.get<Secret>(ref, { signal: options.signal });
  if (current && ref.resource.id === secrets.id) learnSecret(current, scrubber);
  return current;
}
