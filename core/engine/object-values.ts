import { JSONStringify } from 'json-with-bigint';
import { isTree, valueAt } from '../base/tree.js';
import { hasData, dataOf } from '../kube/data.js';
import { type Scope, describeRef } from '../kube/resources.js';
import type { Condition, KubeObject } from '../kube/types.js';
import { isProgress, isBadCondition } from '../openshift/conditions.js';
import { PROBE, isLeaderLock } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { belongsToRevision } from '../openshift/revisions.js';
import type { ClusterState } from '../openshift/state.js';

/** An object's values by their paths, as far as they tell where a repair has ended. A Secret's are decoded. */
export type Values = Map<string, string>;

/** By "Kind namespace/name". */
export type EndState = Map<string, Values>;

export const GOOD = 'good';
const OURS = 'ocp-recovery.io/';
const WORKLOADS = /^(ReplicaSet|DaemonSet|StatefulSet|Job|Node)$/;

function flatten(value: unknown, path: string, into: Values): void {
  if (Array.isArray(value)) {
    // An operator may put an item back at another place in its list.
    const names = value.map((item) => valueAt(item, ['name']));
    const isNamed = names.every((name) => typeof name === 'string') && new Set(names).size === names.length;
    const items = isNamed ? value : value.toSorted((a, b) => JSONStringify(a).localeCompare(JSONStringify(b)));
    for (const [index, item] of items.entries()) flatten(item, `${path}[${isNamed ? names[index] : index}]`, into);
  } else if (isTree(value)) {
    for (const [key, child] of Object.entries(value))
      if (!key.startsWith(OURS)) flatten(child, path ? `${path}.${key}` : key, into);
  } else if (value !== null && value !== undefined)
    into.set(path, typeof value === 'string' ? value : JSONStringify(value));
}

/** Counts, lists and messages tell of the way there, and differ from one healthy repair to the next. */
function flattenStatus(status: unknown, into: Values): void {
  for (const [key, value] of Object.entries(isTree(status) ? status : {})) {
    if (typeof value === 'string' || typeof value === 'boolean') into.set(`status.${key}`, String(value));
    if (key !== 'conditions' || !Array.isArray(value)) continue;
    for (const condition of (value as Condition[]).filter((each) => !isProgress(each)))
      into.set(`status.conditions[${condition.type}]`, isBadCondition(condition) ? condition.status : GOOD);
  }
}

const known = new WeakMap<KubeObject, Values>();

function valuesOf(object: KubeObject): Values {
  let values = known.get(object);
  if (values) return values;
  known.set(object, (values = new Map()));
  const { apiVersion: _, kind, metadata, status, ...content } = object as KubeObject & { status?: unknown };
  const { name, uid, labels, annotations, finalizers, ownerReferences, deletionTimestamp } = metadata;
  flatten({ name, uid, labels, annotations, finalizers, ownerReferences, deletionTimestamp }, 'metadata', values);
  if (kind !== 'Pod') flatten(hasData(object) ? { ...content, data: dataOf(object) } : content, '', values);
  flattenStatus(kind === 'Pod' ? undefined : status, values);
  return values;
}

/** Revisions are cut or not as controllers race, and the second law answers for them. The rest is Kubernetes' own, or ours. */
function isTransient(object: KubeObject, { staticPods }: Operator): boolean {
  const { name, ownerReferences = [] } = object.metadata;
  if (object.kind === 'Pod' && (staticPods || ownerReferences.some(({ kind }) => WORKLOADS.test(kind)))) return true;
  return belongsToRevision(object) || name === PROBE || isLeaderLock(name);
}

export function endStateOf(state: ClusterState, scopes: Scope[], operator: Operator): EndState {
  return new Map(
    scopes.flatMap((scope) =>
      state
        .list(scope)
        .filter((object) => !isTransient(object, operator))
        .map((object) => [describeRef({ ...scope, name: object.metadata.name }), valuesOf(object)] as const),
    ),
  );
}
