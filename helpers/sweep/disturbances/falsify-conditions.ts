import type { Condition } from '../../kube/types.js';
import type { WithConditions } from '../../openshift/resources.js';
import { GARBAGE } from '../values.js';
import type { Disturbance } from './disturbance.js';

const isGood = ({ type, status }: Condition) => type === 'Available' && status === 'True';

/** An operator that writes its status only when its own view changes leaves a wrong one standing. */
export const falsifyConditions: Disturbance = ({ object, owns }) => {
  const conditions = (object as WithConditions).status?.conditions ?? [];
  if (!owns(['status']) || !conditions.some(isGood)) return [];
  const falsified = conditions.map((each) => (isGood(each) ? { ...each, status: 'False', message: GARBAGE } : each));
  return [
    {
      name: 'falsify-conditions',
      title: 'Set Available=False on',
      patch: { status: { conditions: falsified } },
      subresource: 'status',
      mustHeal: true,
      isHealed: (now: WithConditions) => !now.status?.conditions?.some(({ message }) => message === GARBAGE),
    },
  ];
};
