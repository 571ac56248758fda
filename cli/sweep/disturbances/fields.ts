import { pointerTo } from '../../../core/base/tree.js';
import { hasData } from '../../../core/kube/data.js';
import type { SweepTarget } from '../targets/target.js';

/** A scalar, a list, or a map of labels. */
export interface FieldAt {
  path: string[];
  /** As a case names it: "spec.template.spec.containers[0].image". */
  label: string;
  /** As a JSON patch names it. */
  pointer: string;
  value: unknown;
}

/** Who created an object owns the server's defaults too, though it never asked for them. The rest cannot be changed. */
const DEFAULTED_OR_IMMUTABLE = new Set([
  ...['dnsPolicy', 'imagePullPolicy', 'internalTrafficPolicy', 'progressDeadlineSeconds', 'restartPolicy'],
  ...['revisionHistoryLimit', 'schedulerName', 'serviceAccount', 'sessionAffinity', 'strategy', 'updateStrategy'],
  ...['terminationGracePeriodSeconds', 'terminationMessagePath', 'terminationMessagePolicy', 'creationTimestamp'],
  ...['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy', 'roleRef', 'type', 'name', 'group', 'version'],
]);
const NO_CONTENT = ['apiVersion', 'kind', 'metadata', 'status'];
/** Maps that are disturbed as a whole, not key by key. */
const WHOLE = /^(selector|podSelector|nodeSelector|labels|annotations|resources|securityContext|affinity|.*Probe)$/;

function walk(value: unknown, path: string[]): FieldAt[] {
  const key = path.at(-1) ?? '';
  if (DEFAULTED_OR_IMMUTABLE.has(key) || value === null || value === undefined) return [];
  const isBranch = Array.isArray(value) ? key === 'containers' : typeof value === 'object' && !WHOLE.test(key);
  if (isBranch) return Object.entries(value).flatMap(([name, child]) => walk(child, [...path, name]));
  if (typeof value === 'object' && Object.keys(value).length === 0) return [];
  const label = path.join('.').replace(/\.(\d+)/g, '[$1]');
  return [{ path, label, pointer: pointerTo(path), value }];
}

/** The fields that matter and that the operator answers for, apart from data, labels, annotations and status. */
export function fieldsOf({ object, owns }: SweepTarget): FieldAt[] {
  // Hardly anything in a pod's spec can be changed, and nothing in a Namespace's.
  if (hasData(object) || object.kind === 'Pod' || object.kind === 'Namespace') return [];
  const isWorkload = 'template' in ((object as { spec?: object }).spec ?? {});
  const isFixed = ({ label }: FieldAt) => isWorkload && /^spec\.(selector|template\.metadata\.labels)$/.test(label);
  return Object.entries(object)
    .filter(([key]) => !NO_CONTENT.includes(key))
    .flatMap(([key, value]) => walk(value, [key]))
    .filter((field) => owns(field.path) && !isFixed(field));
}
