import { isTree, valueAt } from '../../core/base/tree.js';
import type { Variant } from './disturbances/disturbance.js';
import type { Found } from './targets/target.js';

/** Labels and annotations on which admission or a controller of the platform acts. */
const ACTED_ON = new RegExp(
  [
    String.raw`^(pod-security\.kubernetes\.io|security\.openshift\.io|service\.(alpha|beta)\.(openshift|kubernetes)\.io)/`,
    String.raw`^(policy-group\.)?network\.openshift\.io/`,
    String.raw`^openshift\.io/(cluster-monitoring|node-selector|run-level)$`,
    '/(aggregate-to-|inject-|is-default-class$)',
  ].join('|'),
);

/** For a kind whose objects others select by label: the name of such a selector, and the kinds that have it. */
const SELECTED_BY: Record<string, { field: RegExp; kind?: RegExp } | undefined> = {
  Namespace: { field: /^namespaceSelector$/ },
  ClusterRole: { field: /^clusterRoleSelectors$/ },
  Service: { field: /^selector$/, kind: /^ServiceMonitor$/ },
  Pod: { field: /^(selector|podSelector)$/ },
};

/** The operand runs as well without these fields as with them. */
const INERT_FIELD = /\.(annotations|resources|minReadySeconds|priorityClassName|tolerations|affinity)\b/;

/** The JSON of each field of that name, at any depth. */
function fieldsNamed(value: unknown, name: RegExp): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    name.test(key) ? JSON.stringify(inner) : fieldsNamed(inner, name),
  );
}

function isSelectedBy(label: string, kind: string, inventory: Found[]): boolean {
  const selection = SELECTED_BY[kind];
  if (!selection) return false;
  return inventory
    .filter(({ ref }) => selection.kind?.test(ref.resource.kind) ?? true)
    .some(({ object }) => fieldsNamed(object, selection.field).some((json) => json.includes(JSON.stringify(label))));
}

/** Whether the operand would run on as before if this change stayed. It goes by what the change touches. */
export function isInert(
  { name, patch, grantsNothing, subresource }: Variant,
  { ref }: Found,
  inventory: Found[],
): boolean {
  if (grantsNothing) return true;
  if (subresource) return ref.resource.kind !== 'Pod';
  const metadata = valueAt(patch, ['metadata']);
  if (!isTree(metadata) || Object.keys(patch ?? {}).length > 1) return INERT_FIELD.test(name);
  const keysIn = (map: unknown) => (isTree(map) ? Object.keys(map) : []);
  const labels = keysIn(metadata.labels);
  const isActedOn = [...labels, ...keysIn(metadata.annotations)].some((key) => ACTED_ON.test(key));
  return !isActedOn && !labels.some((label) => isSelectedBy(label, ref.resource.kind, inventory));
}
