import type { Secret } from '../../../core/kube/types.js';
import { TOKEN_TYPE } from '../../../core/openshift/names.js';
import { filledKeys } from '../../../core/engine/values.js';
import { each, type Disturbance } from './disturbance.js';

/**
 * A blank that is repaired at once is seen only by luck, and holding it makes that certain. A copy would inherit the
 * hold and stay blank for good, so what goes into revisions is spared, but for a token: its copies are made afresh.
 */
export const holdBlank: Disturbance = ({ object, role, isRevisioned, isAtHome, owns }) => {
  const { kind, type, immutable } = object as Secret;
  const isToken = type === TOKEN_TYPE;
  const keys = filledKeys(object).filter((key) => !isToken || key === 'token');
  if (
    kind !== 'Secret' ||
    role !== 'owned' ||
    !isAtHome ||
    immutable ||
    keys.length === 0 ||
    (isRevisioned && !isToken)
  )
    return [];
  const mustHeal = keys.every((key) => owns(['data', key]));
  return [
    {
      name: 'hold-blank',
      title: 'Blank, and keep anyone from repairing,',
      patch: { data: each(keys, '') },
      hold: true,
      mustHeal,
    },
  ];
};
