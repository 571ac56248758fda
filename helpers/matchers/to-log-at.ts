import type { OnOperator } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { waitForOperator } from './wait-for-operator.js';

const inForce = (level: string | undefined) => level || 'Normal';

/** It has taken up the log level that the scenario last set. If it never says so, the step has not landed. */
export function toLogAt(this: OnOperator, level: string): Promise<void> {
  const { home, config } = this.operator;
  if (!home || !config) throw notDiscovered(this.operator, 'configuration resource');
  const options = { within: 'logLevel', otherwise: 'inconclusive' } as const;
  return waitForOperator(this, `to take up the log level "${level}"`, options, (state) => {
    const changes = state
      .announced(home, config)
      .flatMap((message) => /log ?level changed from "\w*" to "(\w*)"/i.exec(message)?.[1] ?? []);
    const holds = changes.some((each) => inForce(each) === inForce(level));
    return {
      holds,
      seen: holds ? `it announced the change to "${inForce(level)}"` : 'it has announced no such change',
    };
  });
}
