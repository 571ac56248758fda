import { isSigningKeyMap } from '../openshift/names.js';
import type { Case } from './cases.js';
import { isSettings } from './targets/choose.js';
import type { Found } from './targets/target.js';
import { dataOf, isPem, sharesValues } from './values.js';

export interface Leave {
  isLab: boolean;
  irreversible: boolean;
}

/** A key or CA that is made anew looks like a clean recovery, and locks clients out. */
function holdsKeys({ object }: Found): boolean {
  return object.kind === 'Secret' || Object.values(dataOf(object)).some(isPem);
}

function riskOf({ target, isHarmless }: Case): string | undefined {
  const { namespace } = target.ref;
  if (target.role === 'input') return "it is not the operator's own";
  if (namespace !== undefined && !target.isAtHome) return 'other operators may read it';
  if (holdsKeys(target)) return 'it holds a key or a CA';
  if (target.ref.resource.kind === 'APIService') return 'an API would be away meanwhile';
  return isHarmless ? undefined : 'a bad value can be rolled out before it is put right';
}

/** Why this case may not run here, if it may not. */
export function whyForbidden(each: Case, inventory: Found[], leave: Leave): string | undefined {
  const { object, ref } = each.target;
  const isSigningKey = inventory.some((other) => isSigningKeyMap(other.ref.name) && sharesValues(object, other.object));
  if (isSigningKey && !leave.isLab)
    return 'It runs only in a lab, since a bad key could be published among the signing keys.';
  if (isSettings(ref) && !leave.isLab) return 'It runs only in a lab, since every operator goes by these settings.';
  const risk = leave.irreversible ? undefined : riskOf(each);
  return risk && `It needs --irreversible, since ${risk}.`;
}
