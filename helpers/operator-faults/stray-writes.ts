import { groupBy } from '../../core/base/group-by.js';
import type { Difference } from './end-states.js';
import { endStateOf } from '../../core/engine/object-values.js';
import type { OperatorWrite } from '../../core/engine/fault-protocol.js';
import { describeRef, isSameScope, pods, type Scope } from '../../core/kube/resources.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import type { ClusterState } from '../../core/openshift/state.js';

/** The writes in kinds and namespaces where no undisturbed run has written, so that no earlier state of them is known. */
export function strayWrites(writes: OperatorWrite[], visited: Scope[]): OperatorWrite[] {
  return writes.filter(({ ref }) => !visited.some((scope) => isSameScope(scope, ref)));
}

/** What such writes have made has to be gone again, and what they have deleted has to be back. */
export function differencesAfter(strays: OperatorWrite[], state: ClusterState, operator: Operator): Difference[] {
  return [...groupBy(strays, ({ ref }) => describeRef(ref))].flatMap(([object, writes]): Difference | [] => {
    const [first] = writes;
    if (!first) return [];
    const { isNew, ref } = first;
    if (isNew) return endStateOf(state, [ref], operator).has(object) ? { object, text: `${object} is left over` } : [];
    // A pod comes back under another name.
    const wasDeleted = ref.resource.id !== pods.id && writes.some(({ verb }) => verb === 'delete');
    return wasDeleted && !state.get(ref) ? { object, text: `${object} is missing` } : [];
  });
}
