import { toLogAt } from '../matchers/to-log-at.js';
import type { StepOptions } from '../../core/engine/driver.js';
import type { OperatorHandle } from '../places.js';
import type { OnCluster } from '../subject.js';
import { patch } from './patch.js';

/**
 * Sets an operator's `spec.operatorLogLevel`, and waits until the operator announces the change. `level` is `'Normal'`,
 * `'Debug'`, `'Trace'`, `'TraceAll'` or `''`. If the operator has that level already, nothing is written.
 *
 * @example
 * await disrupt.setLogLevel(cluster.kubeApiServer, 'Debug');
 */
export async function setLogLevel(
  this: OnCluster,
  operator: OperatorHandle,
  level: '' | 'Normal' | 'Debug' | 'Trace' | 'TraceAll',
  options: StepOptions = {},
): Promise<void> {
  const before = (await operator.config.read())?.spec?.operatorLogLevel;
  if (before === level) return;
  const title = `Set the log level of the ${operator.name} operator to "${level}"`;
  await patch.call(this, operator.config, { spec: { operatorLogLevel: level } }, { title, ...options });
  // An operator announces only a change.
  if ((before || 'Normal') !== (level || 'Normal'))
    await toLogAt.call({ ...this, operator: operator.discovered }, level);
}
