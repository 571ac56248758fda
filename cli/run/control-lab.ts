import type { LeftOutCondition } from '../../core/openshift/left-out-conditions.js';
import { undisturbed } from '../sweep/steps.js';
import type { SweepState } from '../sweep/worker.js';
import type { LabCopy } from './sweep-environment.js';

/** A sweep with fewer cases is over before a slow check of the operand gives up, so it saves the lab. */
export const FEWEST_CASES_FOR_CONTROL = 12;

/**
 * A copy of the lab that no case disturbs, and that is as old as any other. Some conditions turn bad only after minutes, as
 * the ingress operator's does once five checks of its canary route have failed. A new copy would not show that.
 */
export class ControlLab {
  private last: Promise<unknown>;

  constructor(
    private readonly copy: LabCopy,
    private readonly sweep: SweepState,
  ) {
    this.last = Promise.allSettled([copy.start()]);
  }

  /** Leaves out those of a failed run's bad conditions that are bad here too. */
  async leaveOutShared(conditions: LeftOutCondition[]): Promise<void> {
    const { operator, standing } = this.sweep;
    const suspects = conditions.filter(({ id }) => !standing.includes(id));
    if (suspects.length === 0) return;
    const glance = { ...undisturbed(operator, `${operator.name}_control`, { standing }), calls: [] };
    const outcome = this.last.then(() => this.copy.run(glance));
    this.last = Promise.allSettled([outcome]);
    const { badConditions = [] } = await outcome;
    this.sweep.leaveOut(badConditions.filter(({ id }) => suspects.some((suspect) => suspect.id === id)));
  }

  async stop(): Promise<void> {
    await this.last;
    await this.copy.replace();
  }
}
