import type { Driver } from '../../core/engine/driver.js';
import type { Ref } from '../../core/kube/resources.js';
import type { Operator } from '../../core/openshift/operators/operator.js';

export interface ManagedBy {
  /** The operator that is responsible for the object. The default is the one in whose namespace the object is. */
  by?: { discovered: Operator };
  /** The operator's names in the object's `managedFields`. By default they are discovered. */
  fieldManagers?: string[];
}

/** The operator that answers for a disturbed object, and those of the object's field managers that are the operator's. */
export function operatorOf(
  { operators, state }: Driver,
  ref: Ref,
  { by, fieldManagers }: ManagedBy,
): { operator: Operator | undefined; managers: string[] } {
  const original = state.original(ref);
  const operator = by?.discovered ?? operators.disturbedBy(ref, original)[0];
  const all = original?.metadata.managedFields?.map(({ manager = '' }) => manager) ?? [];
  return {
    operator,
    managers: fieldManagers ?? all.filter((each) => operator && operators.isManagerOf(operator, each)),
  };
}
