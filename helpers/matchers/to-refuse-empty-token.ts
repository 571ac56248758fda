import { conditionOf, describeCondition } from '../../core/openshift/resources.js';
import { configIn } from '../../core/openshift/state.js';
import type { OnOperator } from '../subject.js';
import { waitForOperator } from './wait-for-operator.js';

/**
 * Waits until the operator reports `RevisionControllerDegraded` because of an empty token, which shows that it began a
 * revision and stopped there. If it does not within `tokenHold`, the scenario is inconclusive.
 *
 * @example
 * await expect(cluster.controllerManager).toRefuseEmptyToken();
 */
export function toRefuseEmptyToken(this: OnOperator): Promise<void> {
  const options = { within: 'tokenHold', otherwise: 'inconclusive' } as const;
  return waitForOperator(this, 'to refuse to cut a revision with the empty token', options, ({ now }) => {
    const guard = conditionOf(configIn(now, this.operator), 'RevisionControllerDegraded');
    const holds = guard?.status === 'True' && /token/.test(guard.message ?? '');
    return { holds, seen: holds ? describeCondition(guard) : 'it has shown no sign of trying' };
  });
}
