import type { FieldSet, KubeObject, ManagedFields } from './types.js';

/** The server names a field manager after the client's user agent. */
export const OUR_MANAGER = 'ocp-recovery';

/** Each key of these has a manager of its own. */
export const GRANULAR_MAPS = ['data', 'binaryData', 'labels', 'annotations'];

/** `oc`, `kubectl` and the web console. */
export function isPerson(manager = ''): boolean {
  return /^(oc|kubectl(-.*)?|Mozilla)$/.test(manager);
}

/** Kubernetes' own controllers, which write their part of an object again when it is made anew. */
export function isKubernetes(manager = ''): boolean {
  return /^(kube-apiserver|kube-controller-manager|kube-scheduler|kubelet)$/.test(manager);
}

function setAt(set: FieldSet | undefined, path: string[]): FieldSet | undefined {
  return path.reduce((inner, key) => inner?.[`f:${key}`], set);
}

/** The managers that name this very field, or something inside it. */
export function managersOf(managedFields: ManagedFields[] | undefined, path: string[]): string[] {
  return (managedFields ?? []).flatMap(({ manager = '', fieldsV1 }) => (setAt(fieldsV1, path) ? manager : []));
}

function isEmpty(set: FieldSet): boolean {
  return Object.keys(set).length === 0;
}

function intersection(one: FieldSet, other: FieldSet): FieldSet {
  const steps = Object.entries(one).flatMap(([step, inner = {}]) => {
    const theirs = other[step];
    if (!theirs) return [];
    const common = intersection(inner, theirs);
    return !isEmpty(common) || (isEmpty(inner) && isEmpty(theirs)) ? [[step, common] as const] : [];
  });
  return Object.fromEntries(steps);
}

function union(one: FieldSet = {}, other: FieldSet = {}): FieldSet {
  const steps = Object.keys({ ...one, ...other }).map((step) => {
    const [a, b] = [one[step], other[step]];
    // A field that is a leaf on one side alone is managed as a whole there.
    const whole = a && b && isEmpty(a) !== isEmpty(b) ? { '.': {} } : {};
    return [step, { ...whole, ...union(a, b) }] as const;
  });
  return Object.fromEntries(steps);
}

/** `current`, with each field that our writes have taken over handed back to its manager in `original`. */
export function handedBack(
  current: ManagedFields[],
  original: ManagedFields[],
  writers: string[] = [],
): ManagedFields[] {
  const isOurs = ({ manager = '' }: ManagedFields) => manager === OUR_MANAGER || writers.includes(manager);
  const ours = current.filter(isOurs).reduce<FieldSet>((all, { fieldsV1 }) => union(all, fieldsV1), {});
  const result = current.filter((entry) => !isOurs(entry));
  for (const entry of original) {
    const taken = intersection(entry.fieldsV1 ?? {}, ours);
    if (isEmpty(taken)) continue;
    const index = result.findIndex(
      ({ manager, operation, subresource }) =>
        manager === entry.manager && operation === entry.operation && subresource === entry.subresource,
    );
    const known = result[index];
    if (known) result[index] = { ...known, fieldsV1: union(known.fieldsV1, taken) };
    else result.push({ ...entry, fieldsV1: taken });
  }
  return result;
}

/** One program may apply under several names, such as "cluster-network-operator/operconfig". */
export function programOf(manager: string): string {
  return manager.replace(/\/.*/, '');
}

/** A write that changes nothing leaves managedFields as they are, so this tells of the last real one. */
export function lastWriteOf({ metadata }: KubeObject): { time?: string; manager?: string } | undefined {
  let last;
  for (const write of metadata.managedFields ?? [])
    if (!write.subresource && (write.time ?? '') >= (last?.time ?? '')) last = write;
  return last;
}
