import type { Action } from '../faults/action.js';
import type { ClientWrite } from '../faults/client-write.js';
import type { PassedRequest } from '../faults/kinds/request.js';
import type { Receipt } from '../faults/receipt.js';
import type { Client } from '../kube/client.js';

/** What the gateway needs of a driver, to take the writes of a program such as `oc`. */
export interface Relay {
  readonly client: Client;
  readonly stopped: AbortSignal;
  /** Writes are only noted, for the plan. */
  readonly isDryRun: boolean;
  readonly mayBeIrreversible: boolean;
  /** Puts whoever a write would disturb under the checks. That may take a while, so it comes before a write is worked out. */
  prepare(action: Action): Promise<void>;
  /** Unlike `act`, it leaves an error to the program, and a write may change nothing. A dry run has no receipt. */
  send(action: Action, clientWrite?: ClientWrite): Promise<Receipt | undefined>;
  /** Notes a request whose effect we can neither foresee nor undo. Resolves when it may be sent. */
  letPass(fault: PassedRequest): Promise<void>;
}
