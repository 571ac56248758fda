import { InputError } from '../base/errors.js';
import type { Action } from '../faults/action.js';
import type { ClientWrite } from '../faults/client-write.js';
import { nameRequest, type PassedRequest } from '../faults/kinds/request.js';
import { AccessReviews, describePermissions, toPerform } from '../faults/permissions.js';
import type { Receipt } from '../faults/receipt.js';
import { remedyOrLack } from '../faults/remedy.js';
import type { Client } from '../kube/client.js';
import { describeRef } from '../kube/resources.js';
import type { Step } from '../report/results.js';
import type { Definition } from './definition.js';
import { titleOfAction } from './driver.js';
import type { LiveWrites, WriteTools } from './live-writes.js';
import { mayBeIrreversible } from './undeclared.js';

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

export class LiveRelay implements Relay {
  readonly isDryRun = false;
  readonly client: Client;
  readonly stopped: AbortSignal;
  readonly mayBeIrreversible: boolean;
  private readonly reviews: AccessReviews;
  /** The latest write's step, which stands for all its repeats too. */
  latest: { step: Step; command: string; times: number } | undefined;

  constructor(
    definition: Definition,
    private readonly tools: WriteTools,
    private readonly writes: LiveWrites,
  ) {
    this.client = tools.client;
    this.stopped = tools.monitor.stopping.signal;
    this.mayBeIrreversible = mayBeIrreversible(definition);
    this.reviews = new AccessReviews(this.client, this.stopped);
  }

  prepare(action: Action): Promise<void> {
    return this.tools.prepare(action);
  }

  async send(action: Action, clientWrite?: ClientWrite): Promise<Receipt> {
    await this.prepare(action);
    await this.refuseUnpermittedUndo(action);
    const start = this.tools.monitor.history.now();
    const receipt = await this.writes.write(action, { clientWrite });
    const title =
      action.verb === 'delete' && action.evicts
        ? titleOfAction(action, {}).replace('Delete', 'Evict')
        : titleOfAction(action, {});
    this.addStep(title, this.writes.commandFor(action), start);
    return receipt;
  }

  async letPass(fault: PassedRequest): Promise<void> {
    const { monitor, disruptor, state } = this.tools;
    const title = nameRequest(fault);
    await this.tools.prepare(fault);
    await disruptor.perform(fault);
    monitor.enter('disturbance');
    state.writes.noteOpaque(title);
    this.addStep(`${title} (cannot be undone)`, '', monitor.history.now());
  }

  /** A program's writes are in no plan, so nobody has asked yet whether we may take them back. */
  private async refuseUnpermittedUndo(action: Action): Promise<void> {
    // Whoever may send a patch may send the one that reverts it.
    if (action.verb === 'patch') return;
    const current = this.tools.state.now.get(action.ref) ?? { metadata: { name: action.ref.name } };
    const remedy = remedyOrLack(action, current, undefined);
    // The disruptor refuses that, unless the object is our own.
    if (typeof remedy !== 'string') return;
    const missing = describePermissions(await this.reviews.missing(toPerform(action, remedy)));
    if (missing.length > 0)
      throw new InputError(
        `To ${action.verb} ${describeRef(action.ref)} and undo that needs the permission to ${missing.join('; ')}.`,
      );
  }

  private addStep(title: string, command: string, start: number): void {
    const { steps, monitor } = this.tools;
    const end = monitor.history.now();
    const { latest } = this;
    if (latest && command && latest.command === command && steps.steps.at(-1) === latest.step) {
      Object.assign(latest.step, { title: `${title}, ${++latest.times} times`, end });
      return;
    }
    const step: Step = { kind: 'action', title, command: command || undefined, outcome: 'done', start, end };
    this.latest = { step, command, times: 1 };
    steps.add(step);
  }
}
