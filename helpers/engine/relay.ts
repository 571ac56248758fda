import type { Action } from '../disrupt/action.js';
import type { Receipt } from '../disrupt/receipt.js';
import type { Client } from '../kube/client.js';
import type { Ref } from '../kube/resources.js';
import type { Step } from '../report/results.js';
import type { Definition } from './definition.js';
import { titleOfAction } from './driver.js';
import type { LiveWrites, WriteTools } from './live-writes.js';
import { mayBeIrreversible, refuseIfReadOnly } from './undeclared.js';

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
  send(action: Action): Promise<Receipt | undefined>;
  /** Notes a request whose effect we can neither foresee nor undo. Resolves when it may be sent. */
  letPass(title: string, ref: Ref | undefined): Promise<void>;
}

export class LiveRelay implements Relay {
  readonly isDryRun = false;
  readonly client: Client;
  readonly stopped: AbortSignal;
  readonly mayBeIrreversible: boolean;
  /** The latest write's step, which stands for all its repeats too. */
  latest: { step: Step; command: string; times: number } | undefined;

  constructor(
    private readonly definition: Definition,
    private readonly tools: WriteTools,
    private readonly writes: LiveWrites,
  ) {
    this.client = tools.client;
    this.stopped = tools.monitor.stopping.signal;
    this.mayBeIrreversible = mayBeIrreversible(definition);
  }

  prepare(action: Action): Promise<void> {
    return this.tools.prepare(action);
  }

  async send(action: Action): Promise<Receipt> {
    await this.prepare(action);
    const start = this.tools.monitor.history.now();
    const receipt = await this.writes.write(action);
    const title =
      action.verb === 'delete' && action.evicts
        ? titleOfAction(action, {}).replace('Delete', 'Evict')
        : titleOfAction(action, {});
    this.addStep(title, this.writes.commandFor(action), start);
    return receipt;
  }

  async letPass(title: string, ref: Ref | undefined): Promise<void> {
    const { monitor, disruptor, waiter } = this.tools;
    refuseIfReadOnly(this.definition, `send ${title}`);
    if (ref) await this.prepare({ verb: 'patch', ref, patch: {}, irreversible: true });
    await disruptor.mayWrite();
    monitor.enter('disturbance');
    this.writes.landed++;
    waiter.stirredAt = monitor.history.now();
    this.addStep(`${title} (cannot be undone)`, '', monitor.history.now());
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
