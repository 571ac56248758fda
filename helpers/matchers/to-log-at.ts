import type { OnOperator } from '../subject.js';
import { notDiscovered } from '../undiscovered.js';
import { waitForOperator } from './wait-for-operator.js';

const inForce = (level: string | undefined) => level || 'Normal';

/**
 * Waits until the operator announces that it has changed to this log level. If it does not within `logLevel`, the
 * scenario is inconclusive. `disrupt.setLogLevel` asserts this by itself.
 *
 * @example
 * await disrupt.patch(cluster.kubeApiServer.config, { spec: { operatorLogLevel: 'Debug' } });
 * await expect(cluster.kubeApiServer).toLogAt('Debug');
 */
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
