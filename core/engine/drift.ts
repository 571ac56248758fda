import { isDeepStrictEqual } from 'node:util';
import { JSONStringify } from 'json-with-bigint';
import { isTree, valueAt, withValueAt } from '../base/tree.js';
import { changedContent } from '../faults/fields.js';
import type { DriftedField } from '../history/entries.js';
import { dataOf } from '../kube/data.js';
import { validKeyMaterial } from '../kube/key-material.js';
import { GRANULAR_MAPS } from '../kube/managed-fields.js';
import type { Condition, FieldSet, KubeObject } from '../kube/types.js';
import { clusterOperators } from '../openshift/resources.js';

/** The server hands these out, or counts in them. */
const ALLOCATED =
  /^spec\.(clusterIPs?|healthCheckNodePort)(\[\d\]|\.\d)?$|\.nodePort$|^metadata\.annotations\.(deployment\.kubernetes\.io\/revision|deprecated\.daemonset\.template\.generation)$/;
export const isAllocated = (path: string) => ALLOCATED.test(path);

export const TIME = /^(\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*|1\d{9}(\d{3})?)$/;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** A UUID or a time in a pod template only forces a rollout, and the next write of the template may drop it. */
export function isRolloutMarker(path: string, value = ''): boolean {
  return path.startsWith('spec.template.metadata.annotations.') && (UUID.test(value) || TIME.test(value));
}

/** library-go puts a marker on the workload too, so they are known by their values. */
function rolloutMarkersIn(object: KubeObject): unknown[] {
  const path = ['spec', 'template', 'metadata', 'annotations'];
  return Object.entries(valueAt(object, path) ?? {})
    .filter(([key, value]) => isRolloutMarker([...path, key].join('.'), String(value)))
    .map(([, value]) => value);
}

/** These values of a status are Kubernetes' own, so they need no digest. */
const STATES = /^status\.(conditions\..*=(True|False|Unknown)|phase=(Pending|Running|Succeeded|Failed))$/;
/** In these, others may have fields beside the operator's, and those need not come back. */
const SHARED_PARTS = ['metadata', 'data', 'binaryData'];

interface ComparedField {
  path: string;
  read: (object: unknown) => unknown;
  managers?: string[];
}

function child(value: unknown, step: string): unknown {
  const text = step.slice(2);
  if (step.startsWith('f:')) return valueAt(value, [text]);
  const key: unknown = JSON.parse(text);
  const isIt = (item: unknown) =>
    step.startsWith('k:') && isTree(key)
      ? Object.entries(key).every(([name, each]) => valueAt(item, [name]) === each)
      : isDeepStrictEqual(item, key);
  return Array.isArray(value) ? value.find(isIt) : undefined;
}

/** The steps to each leaf of a field set. Whoever has lost every key of a map still has the map, which is no leaf. */
function leavesOf(set: FieldSet, steps: string[] = []): string[][] {
  const inner = Object.entries(set).filter(([step]) => step !== '.');
  if (inner.length > 0) return inner.flatMap(([step, each = {}]) => leavesOf(each, [...steps, step]));
  const isBare = '.' in set || steps.length === 0 || GRANULAR_MAPS.includes(steps.at(-1)?.slice(2) ?? '');
  return isBare ? [] : [steps];
}

function managedFieldsOf({ metadata }: KubeObject): ComparedField[] {
  const fields = new Map<string, ComparedField>();
  for (const { manager = '', subresource, fieldsV1 = {} } of metadata.managedFields ?? []) {
    for (const steps of subresource ? [] : leavesOf(fieldsV1).filter(([first]) => first !== 'f:status')) {
      const labels = steps.map((step) =>
        step.startsWith('f:') ? `.${step.slice(2)}` : `[${step.slice(2).replace(/"\w+":|["{}]/g, '')}]`,
      );
      const path = labels.join('').slice(1);
      const managers = [...(fields.get(path)?.managers ?? []), manager];
      fields.set(path, { path, managers, read: (object) => steps.reduce(child, object) });
    }
  }
  return [...fields.values()];
}

/**
 * A ClusterOperator is nothing but its operator's report. The cluster-version operator recreates a deleted one empty,
 * and the operator recreates it without that one's annotations, so only the report shows that it is back.
 */
const REPORT: ComparedField[] = [
  { path: 'status.conditions.Available', read: (object) => valueAt(object, ['status', 'conditions', 'Available']) },
  {
    path: 'status.versions[operator]',
    read: (object) => child(valueAt(object, ['status', 'versions']), 'k:{"name":"operator"}'),
  },
];

/** The server stops tracking an object once no manager has a field left in it, as when its data has been emptied. */
function untrackedFieldsOf(object: KubeObject): ComparedField[] {
  if (object.metadata.managedFields?.length) return [];
  return Object.keys(dataOf(object)).map((key) => ({
    path: `data.${key}`,
    read: (now) => valueAt(now, ['data', key]),
  }));
}

/** Only the status of a condition matters, as its time and message are always new. */
function comparable(object: KubeObject): KubeObject {
  const conditions = valueAt(object, ['status', 'conditions']);
  if (!Array.isArray(conditions)) return object;
  return withValueAt(
    object,
    ['status', 'conditions'],
    Object.fromEntries((conditions as Condition[]).map(({ type, status }) => [type, status])),
  );
}

/** An operator may put an item back at another place in its list. */
function canonical(value: unknown): unknown {
  if (isTree(value))
    return Object.fromEntries(
      Object.keys(value)
        .filter((key) => key !== 'nodePort')
        .sort()
        .map((key) => [key, canonical(value[key])]),
    );
  if (!Array.isArray(value) || !value.every(isTree)) return value;
  return value.map(canonical).sort((a, b) => JSONStringify(a).localeCompare(JSONStringify(b)));
}

function differsOnlyInText(was: unknown, now: unknown): boolean {
  if (typeof was === 'string' && typeof now === 'string') return now !== '' || was === '';
  if (typeof was !== 'object' || typeof now !== 'object' || !was || !now) return was === now;
  return Object.keys({ ...was, ...now }).every((key) => differsOnlyInText(valueAt(was, [key]), valueAt(now, [key])));
}

/** Whether a field that we changed has to go back whoever manages it. A new label or annotation harms nobody. */
function mustGoBack(path: string[], original: KubeObject): boolean {
  const [part = ''] = path;
  const isNew = valueAt(comparable(original), path) === undefined;
  if (isNew && path.some((key) => key === 'labels' || key === 'annotations')) return false;
  return !SHARED_PARTS.includes(part) || (isNew && part !== 'metadata');
}

/** One of our patches, as the server stored it. */
export interface Patching {
  before: KubeObject;
  after: KubeObject;
}

/**
 * The fields in which `now` differs from `original`, but for valid key material, what the server allocates, and a
 * rollout's marker that has gone. `time` is epoch ms.
 */
export function driftedFields(
  original: KubeObject,
  patches: Patching[],
  now: KubeObject,
  time: number,
  digest: (text: string) => string,
): DriftedField[] {
  const ours = patches
    .flatMap(({ before, after }) => changedContent(comparable(before), comparable(after)))
    .filter(({ path }) => mustGoBack(path, original))
    .map(({ path }): ComparedField => ({ path: path.join('.'), read: (object) => valueAt(object, path) }));
  const isNewReport = original.kind === clusterOperators.kind && now.metadata.uid !== original.metadata.uid;
  const all = [...(isNewReport ? REPORT : managedFieldsOf(original)), ...untrackedFieldsOf(original), ...ours];
  const fields = new Map(all.map((field) => [field.path, field]));

  const hasNewData = !isDeepStrictEqual(dataOf(original), dataOf(now));
  const keyMaterialIn = (object: KubeObject) => (hasNewData ? validKeyMaterial(original, object, time) : []);
  const [wasValid, isValid] = [keyMaterialIn(original), keyMaterialIn(now)];
  const isRenewed = isValid.some((key) => dataOf(original)[key] !== dataOf(now)[key]);
  const markers = rolloutMarkersIn(original);
  const show = (value: unknown, path: string) => {
    if (value === undefined || value === '') return value === '' ? 'empty' : 'absent';
    if (typeof value === 'string' && STATES.test(`${path}=${value}`)) return value;
    return typeof value === 'number' || typeof value === 'boolean' ? String(value) : digest(JSONStringify(value));
  };

  return [...fields.values()].flatMap(({ path, read, managers }) => {
    const valueIn = (object: KubeObject) => canonical(read(comparable(object)));
    const [was, is] = [valueIn(original), valueIn(now)];
    const key = path.replace(/^data\./, '');
    if (isDeepStrictEqual(was, is) || isAllocated(path) || isValid.includes(key)) return [];
    if (is === undefined && markers.includes(was)) return [];
    const isOurs = patches.some(({ after }) => isDeepStrictEqual(valueIn(after), is));
    const mayBeGenerated = !isOurs && !isNewReport && !wasValid.includes(key) && differsOnlyInText(was, is);
    // A new certificate brings its dates and issuer along.
    if (mayBeGenerated && isRenewed && path.startsWith('metadata.annotations.')) return [];
    return { path, was: show(was, path), now: show(is, path), managers, mayBeGenerated, isOurs };
  });
}
