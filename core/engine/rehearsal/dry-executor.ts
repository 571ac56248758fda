import { formatDuration } from '../../base/durations.js';
import { InputError } from '../../base/errors.js';
import { isAction, type Action } from '../../faults/action.js';
import { kindOf, type Fault } from '../../faults/fault.js';
import type { Guard } from '../../faults/guard.js';
import type { Outcome } from '../../faults/kind.js';
import { commandToRepeat } from '../../faults/oc.js';
import { toPerform } from '../../faults/permissions.js';
import { Vanished } from '../../faults/receipt.js';
import { remedyFor } from '../../faults/remedy.js';
import type { Ref, Scope } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import type { Operator } from '../../openshift/operators/operator.js';
import type { Driver, RepeatOptions } from '../driver.js';
import type { Admission, Executor, Loop, StepText } from '../executor.js';
import { nudgesFor } from '../nudge.js';
import type { RehearsalDeadline } from './deadline.js';
import type { Plan } from './plan.js';

/** The guard refuses a step because of what this cluster holds. */
export class RefusedHere extends InputError {}

/** Stands for the objects that a collection may hold by the time of the real run. */
const ANY_NAME = '*';

export interface DryTools extends Pick<Driver, 'cluster' | 'operators' | 'state' | 'hidden' | 'ms' | 'look'> {
  plan: Plan;
  involve(operator: Operator): void;
}

function matches({ metadata }: KubeObject, selector: string | undefined): boolean {
  const labels = Object.entries(metadata.labels ?? {}).map(([key, value]) => `${key}=${value}`);
  return selector?.split(',').every((term) => labels.includes(term)) ?? true;
}

/** Adds faults to a plan, and sends none. The guard is asked the same questions as in a live run. */
export class DryExecutor implements Executor {
  private repeats = 1;

  constructor(
    private readonly tools: DryTools,
    private readonly guard: Guard,
    private readonly deadline: RehearsalDeadline,
  ) {}

  async admit(fault: Fault, { purpose, isOptional }: Admission): ReturnType<Executor['admit']> {
    const { tools } = this;
    const { plan, state, operators } = tools;
    await this.deadline.checkpoint();
    if (isOptional) return { needsExec: false };
    const { ref } = fault;
    if (fault.disturbs) tools.involve(fault.disturbs);
    if (ref) await tools.look([ref]);
    const current = ref && state.now.get(ref);
    for (const operator of ref ? operators.disturbedBy(ref, current) : []) tools.involve(operator);

    const needsExec = kindOf(fault).needsExec?.(fault, current) === true;
    if (needsExec) plan.needsExec = true;
    try {
      const asking = kindOf(fault).permissions?.(fault, current, this.guard) ?? Promise.resolve([]);
      plan.permissions.push(...(await this.deadline.whileReading(asking)));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      // What is refused whatever the object holds is a mistake in the spec, and this throws again.
      if (isAction(fault)) remedyFor(fault, undefined);
      throw new RefusedHere(error.message, { cause: error });
    }
    // The first nudge creates a ConfigMap, and the later ones patch it.
    if (purpose === 'nudge' && ref) plan.permissions.push(...toPerform({ verb: 'patch', ref }, 'revert'));
    return { needsExec };
  }

  apply(): Promise<Outcome> {
    return Promise.resolve({});
  }

  caughtUp(): Promise<void> {
    return this.deadline.checkpoint();
  }

  async step(text: StepText, work: (step: StepText) => Promise<void>): Promise<void> {
    const step = { ...text };
    await work(step);
    this.add(step);
  }

  addStep(text: StepText): void {
    const previous = this.tools.plan.steps.at(-1);
    if (previous?.command !== undefined && previous.command === this.scrubbed(text.command)) {
      previous.title = `${text.title}, ${++this.repeats} times`;
      return;
    }
    this.add(text);
  }

  /** One round shows what all would do. */
  async repeat(round: () => Promise<unknown>, options: RepeatOptions, { every, firstRound }: Loop): Promise<void> {
    const { times, until, departure, within = 'repeat' } = options;
    const { steps } = this.tools.plan;
    const stepsBefore = steps.length;
    await round();
    const [first] = [...firstRound, ...steps.splice(stepsBefore)];
    const { title = `${first?.title ?? 'Repeat'}, ${until ? 'at least ' : ''}${times} times` } = options;
    const commands = firstRound.flatMap(({ command }) => command ?? []);
    const irreversible = firstRound.some((step) => step.irreversible);
    const text = { title, departure, irreversible, command: commandToRepeat(commands, times, every) };
    this.add(text, formatDuration(this.tools.ms(within)));
  }

  now(): number {
    return 0;
  }

  pause(): Promise<void> {
    return this.deadline.checkpoint();
  }

  async read<T extends KubeObject>(ref: Ref<T>): Promise<T> {
    await this.tools.look([ref]);
    const object = this.tools.state.now.get(ref);
    if (!object) throw new Vanished(ref);
    this.tools.hidden.learn(object);
    return structuredClone(object);
  }

  async namesIn(scope: Scope, selector: string | undefined): Promise<string[]> {
    await this.tools.look([scope]);
    const present = this.tools.state.now.list(scope).filter((object) => matches(object, selector));
    return [ANY_NAME, ...present.map(({ metadata }) => metadata.name)];
  }

  nudgesFor(operator: Operator): Action[] {
    const { tools } = this;
    tools.involve(operator);
    return nudgesFor(tools.state, operator, '1', tools.cluster.lab);
  }

  private add({ title, command, departure, irreversible }: StepText, limit?: string): void {
    this.repeats = 1;
    this.tools.plan.steps.push({ title, command: this.scrubbed(command), departure, irreversible, limit });
  }

  private scrubbed(command: string | undefined): string | undefined {
    return command && this.tools.hidden.scrubber.scrubCommand(command);
  }
}
