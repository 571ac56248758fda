import type { Wait } from '../../core/engine/driver.js';
import type { OnOperator } from '../subject.js';

/** Waits for something of an operator. The driver watches all that is the operator's; `scopes` names what else. */
export function waitForOperator(
  { driver, operator }: OnOperator,
  expected: string,
  options: Pick<Wait, 'within'> & Partial<Wait>,
  test: Wait['test'],
): Promise<void> {
  return driver.wait({ subject: `the ${operator.name} operator`, expected, operator, scopes: [], test, ...options });
}
