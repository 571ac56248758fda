import { groupOf, type Ref } from '../../kube/resources.js';
import type { KubeObject } from '../../kube/types.js';
import { stemOf, type Operator, type RelatedObject } from './operator.js';
import { DEPLOYMENT_OVERRIDES, SHARED_NAMESPACES } from './overrides.js';

/** The well-formed entries of a ClusterOperator's `relatedObjects`. */
export function relatedTo(clusterOperator: KubeObject): RelatedObject[] {
  const related = (clusterOperator as { status?: { relatedObjects?: unknown } }).status?.relatedObjects;
  if (!Array.isArray(related)) return [];
  return (related as (RelatedObject | null)[]).filter(
    (each): each is RelatedObject => typeof each?.resource === 'string',
  );
}

/** The namespaces that it lists. Some of them may be another operator's. */
export function listedNamespaces(clusterOperator: KubeObject): string[] {
  const listed = relatedTo(clusterOperator).flatMap(({ resource, name }) =>
    resource === 'namespaces' && typeof name === 'string' && name && !SHARED_NAMESPACES.includes(name) ? name : [],
  );
  return [...new Set(listed)];
}

/** Where its Deployment may be. An operator that has never reported lists nothing, so its name has to do. */
export function namespacesToSearch(clusterOperator: KubeObject): string[] {
  const { name } = clusterOperator.metadata;
  const override = DEPLOYMENT_OVERRIDES.get(name);
  if (override) return [override.namespace];
  const listed = listedNamespaces(clusterOperator);
  if (listed.length > 0) return listed;
  const stem = stemOf(name);
  return [`openshift-${stem}-operator`, `openshift-cluster-${stem}-operator`, `openshift-${stem}`];
}

const isBuiltIn = (group: string) => !group.includes('.') || group.endsWith('.k8s.io');

/** The entries that may be its configuration resource, the likeliest first. */
export function configCandidates(clusterOperator: KubeObject): (RelatedObject & { group: string; name: string })[] {
  const rankOf = ({ group = '', namespace, name }: RelatedObject) => {
    if (group === 'operator.openshift.io' && !namespace) return name === 'cluster' ? 0 : 1;
    if (group.endsWith('.operator.openshift.io') && name === 'cluster') return 2;
    // The ingress operator lists all IngressControllers, of which "default" is the cluster's own.
    if (group === 'operator.openshift.io') return 3;
    return name === 'cluster' && !isBuiltIn(group) && !group.endsWith('.openshift.io') ? 4 : Infinity;
  };
  return relatedTo(clusterOperator)
    .filter((each) => typeof each.group === 'string' && rankOf(each) < Infinity)
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map((each) => ({ ...each, group: each.group ?? '', name: each.name || (each.namespace ? 'default' : 'cluster') }));
}

/** Whether the operator's ClusterOperator names this very object. */
export function isRelated({ resource, namespace, name }: Ref, { related = [] }: Operator): boolean {
  return related.some(
    (each) =>
      each.resource === resource.plural &&
      (each.group ?? '') === groupOf(resource.apiVersion) &&
      (each.namespace || undefined) === namespace &&
      each.name === name,
  );
}

/** Whoever acts on the objects of these API groups drains, reboots or replaces nodes, which no undo can stop. */
export const NODE_GROUPS =
  /^(machineconfiguration|machine|autoscaling|tuned|performance)\.openshift\.io$|(^|\.)(metal3\.io|cluster\.x-k8s\.io)$/;

export function managesNodes(clusterOperator: KubeObject): boolean {
  return relatedTo(clusterOperator).some(({ group = '' }) => NODE_GROUPS.test(group));
}
