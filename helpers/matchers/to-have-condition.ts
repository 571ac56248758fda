import { conditionOf, describeCondition, type WithConditions } from '../../core/openshift/resources.js';
import type { OnObject, Within } from '../subject.js';
import { describePattern, matches, type Pattern } from './pattern.js';
import { waitForObject } from './wait-for-object.js';

export interface ConditionOptions extends Within {
  /** The exact reason that the condition must have. */
  reason?: string;
  /** A text or regular expression that the condition's message must contain. */
  message?: Pattern;
}

/**
 * Waits until `status.conditions` has this condition, for the object's latest generation. `status` is `'True'`,
 * `'False'` or `'Unknown'`.
 *
 * @example
 * const router = cluster.operator('ingress').deployment('router-default');
 * await expect(router).toHaveCondition('Progressing', 'True', { reason: 'NewReplicaSetAvailable' });
 */
export function toHaveCondition(
  this: OnObject,
  type: string,
  status: 'True' | 'False' | 'Unknown' = 'True',
  { reason, message, within = 'recreate' }: ConditionOptions = {},
): Promise<void> {
  const expected = `to be ${type}=${status}${reason ? ` (${reason})` : ''}${message ? `, saying ${describePattern(message)}` : ''}`;
  return waitForObject(this, expected, { within }, (object: WithConditions) => {
    const condition = conditionOf(object, type);
    if (!condition) {
      const types = object.status?.conditions?.map((each) => each.type).join(', ');
      return { holds: false, seen: `it has no such condition${types ? `, only ${types}` : ''}` };
    }
    const { generation = 0 } = object.metadata;
    const observed =
      (condition as { observedGeneration?: number }).observedGeneration ?? object.status?.observedGeneration;
    if (observed && observed < generation)
      return { holds: false, seen: `its status is of generation ${observed}, not ${generation}` };
    const holds =
      condition.status === status &&
      (!reason || condition.reason === reason) &&
      matches(condition.message ?? '', message);
    return { holds, seen: `it is ${describeCondition(condition)}` };
  });
}
