import pLimit from 'p-limit';
import { messageOf } from '../../core/base/errors.js';
import type { LeftOutCondition } from '../../core/openshift/left-out-conditions.js';
import { undisturbed } from '../sweep/steps.js';
import type { SweepState } from '../sweep/worker.js';
import type { LabCopy } from './sweep-environment.js';

/**
 * A copy of the lab that no case disturbs, and that is as old as any other. Some conditions turn bad only after minutes, as
 * the ingress operator's does once five checks of its canary route have failed. A new copy would not show that.
 */
export class ControlLab {
  private readonly inTurn = pLimit(1);

  constructor(
    private readonly copy: LabCopy,
    private readonly sweep: SweepState,
  ) {
    void this.attempt(() => copy.start());
  }

  /** Leaves out those of a failed run's bad conditions that are bad here too. */
  async leaveOutShared(conditions: LeftOutCondition[]): Promise<void> {
    const { operator, standing } = this.sweep;
    const suspects = conditions.filter(({ id }) => !standing.includes(id));
    if (suspects.length === 0) return;
    const glance = { ...undisturbed(operator, `${operator.name}_control`, { standing }), calls: [] };
    await this.attempt(async () => {
      const { badConditions = [] } = await this.copy.run(glance);
      this.sweep.leaveOut(badConditions.filter(({ id }) => suspects.some((suspect) => suspect.id === id)));
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.copy.replace());
  }

  /** The cases can do without this copy, so its trouble ends nothing. */
  private async attempt(job: () => Promise<unknown>): Promise<void> {
    await this.inTurn(job).catch((error: unknown) =>
      this.sweep.log(`The undisturbed copy of the lab gave no answer: ${messageOf(error)}`),
    );
  }
}
