import { describeObject } from '../kube/resources.js';
import type { Condition, KubeObject } from '../kube/types.js';
import { describeCondition, type WithConditions } from './resources.js';

// An operand does not answer in a lab, so many an operator is Degraded there for good. Such a condition is reported once,
// and no check or wait goes by it.

/** A condition that is bad in the undisturbed lab. */
export interface LeftOutCondition {
  /** As `allow.findings` names it: "condition ClusterOperator ingress Degraded". */
  id: string;
  /** "ClusterOperator ingress is Degraded=True: …" */
  description: string;
}

const nameOf = ({ kind = '', metadata: { namespace, name } }: KubeObject) => describeObject({ kind, namespace, name });

export function conditionId(object: KubeObject, type: string): string {
  return `condition ${nameOf(object)} ${type}`;
}

/** A ClusterOperator sums up each condition that ends in one of these, and may do so only minutes later. */
const SUMMED_UP = /(Available|Degraded|Progressing)$/;

/** The condition, and the one of the operator's ClusterOperator that follows from it. */
export function leavingOut(object: KubeObject, condition: Condition, operator: string): LeftOutCondition[] {
  const own = {
    id: conditionId(object, condition.type),
    description: `${nameOf(object)} is ${describeCondition(condition)}`,
  };
  const summary = SUMMED_UP.exec(condition.type)?.[0];
  if (!summary || object.kind === 'ClusterOperator') return [own];
  const id = conditionId({ kind: 'ClusterOperator', metadata: { name: operator } }, summary);
  return [own, { id, description: `ClusterOperator ${operator} sums up ${condition.type} as ${summary}` }];
}

/** The object, with `isLeftOut` on each of its conditions that these ids name. */
export function markLeftOut(object: WithConditions, ids: ReadonlySet<string>): KubeObject {
  const conditions = object.status?.conditions;
  const isNamed = ({ type }: Condition) => ids.has(conditionId(object, type));
  if (ids.size === 0 || !Array.isArray(conditions) || !conditions.some(isNamed)) return object;
  const marked = conditions.map((condition) => (isNamed(condition) ? { ...condition, isLeftOut: true } : condition));
  return { ...object, status: { ...object.status, conditions: marked } } as WithConditions;
}

/** A left-out condition which says that an input is missing. A sync usually ends there, before it has written the operand. */
export function findMissingInput(object: WithConditions | undefined): Condition | undefined {
  return object?.status?.conditions?.find(({ isLeftOut, message = '' }) => isLeftOut && /\bnot found\b/.test(message));
}

/** For a report's list of what was left out. */
export function asLeftOut({ id, description }: LeftOutCondition): { id: string; reason: string } {
  return { id, reason: `It is bad in the undisturbed lab, so nothing was judged by it. ${description}` };
}
