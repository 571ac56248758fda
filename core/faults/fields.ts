import { isDeepStrictEqual } from 'node:util';
import { JSONStringify } from 'json-with-bigint';
import { applyPatch, type Operation } from 'rfc6902';
import { isTree, pointerTo, valueAt, withValueAt, type Tree } from '../base/tree.js';
import { managersOf, OUR_MANAGER } from '../kube/managed-fields.js';
import type { KubeObject } from '../kube/types.js';
import { align, isSameItem } from './lists.js';
import { textWithout } from './texts.js';

/** One leaf that a patch changes. An array is a leaf. */
export interface FieldChange {
  path: string[];
  before?: unknown;
  after?: unknown;
  /** How many keys of `path` led to something before the patch. */
  existing: number;
}

/** What the journal knows of one field. */
export interface Field extends Omit<FieldChange, 'after'> {
  /** Every value that we have set, or were about to. Null stands for absent. */
  wrote: unknown[];
  /** Someone else has written it since, so it is theirs whatever its value. */
  isTheirs?: boolean;
}

function merge(target: unknown, patch: unknown): unknown {
  if (!isTree(patch)) return patch;
  const merged = new Map(Object.entries(isTree(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else if (value !== undefined) merged.set(key, merge(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

/** The server keeps no `stringData`: it moves each value of it into a Secret's `data`. */
function withStringDataFolded<T extends object>(object: T): T {
  const { kind, stringData } = object as { kind?: string; stringData?: unknown };
  if (kind !== 'Secret' || !isTree(stringData)) return object;
  const data = Object.entries(stringData).map(([key, value]) => [key, Buffer.from(String(value)).toString('base64')]);
  return merge(object, { stringData: null, data: Object.fromEntries(data) as Tree }) as T;
}

/** The object as the server would store it, but for defaults. An array is a JSON patch, anything else a merge patch. */
export function patched<T extends object>(object: T, patch: object): T {
  if (!Array.isArray(patch)) return withStringDataFolded(merge(object, patch) as T);
  const copy = structuredClone(object);
  applyPatch(copy, structuredClone(patch) as Operation[]);
  return withStringDataFolded(copy);
}

export function changedFields(before: unknown, after: unknown, path: string[] = [], existing = 0): FieldChange[] {
  if (isDeepStrictEqual(before, after)) return [];
  const depth = before === undefined ? existing : path.length;
  const sides = [before, after].filter((side) => side !== undefined);
  const keys = sides.every(isTree) ? [...new Set(sides.flatMap((side) => Object.keys(side)))] : [];
  if (keys.length === 0) return [{ path, before, after, existing: depth }];
  return keys.flatMap((key) => changedFields(valueAt(before, [key]), valueAt(after, [key]), [...path, key], depth));
}

/** The JSON patch that makes `to` of `from`. Unlike a merge patch, it can set a null. */
function patchBetween(from: unknown, to: unknown, path: string[] = []): object[] {
  if (isDeepStrictEqual(from, to)) return [];
  if (to === undefined) return [{ op: 'remove', path: pointerTo(path) }];
  if (!isTree(from) || !isTree(to)) return [{ op: 'add', path: pointerTo(path), value: to }];
  return Object.keys({ ...from, ...to }).flatMap((key) =>
    patchBetween(valueAt(from, [key]), valueAt(to, [key]), [...path, key]),
  );
}

/** The same, which the server refuses with a conflict if the object has changed since `from`. */
export function boundPatch(from: KubeObject, to: KubeObject): object[] {
  return [
    ...patchBetween(from, to),
    { op: 'replace', path: '/metadata/resourceVersion', value: from.metadata.resourceVersion },
  ];
}

/** Takes the change from `before` to `ours` out of a list that someone else has edited since. */
function listWithout(before: unknown[], ours: unknown[], current: unknown[], onKept: () => void): unknown[] {
  const [origins, fates, survivors] = [align(ours, before), align(current, ours), align(before, current)];
  const items = current.flatMap((value, index) => {
    const own = fates.get(index);
    if (own === undefined) return [{ value, index }];
    const origin = origins.get(own);
    if (origin !== undefined) return [{ value: without(before[origin], ours[own], value, onKept), index }];
    return isSameItem(ours[own], value) ? [] : [{ value, index }];
  });
  const stayed = new Set(origins.values());
  let at = 0;
  for (const [origin, value] of before.entries()) {
    const found = items.findIndex(({ index }) => index === survivors.get(origin));
    const isPresent = found >= 0 && (stayed.has(origin) || isSameItem(value, items[found]?.value));
    if (isPresent) at = found + 1;
    else if (!stayed.has(origin)) items.splice(at++, 0, { value, index: -1 });
  }
  return items.map(({ value }) => value);
}

/** `current` without our change from `before` to `ours`. `onKept` hears of each value that is someone else's by now. */
function without(before: unknown, ours: unknown, current: unknown, onKept: () => void): unknown {
  const [from, to, now] = [before ?? null, ours ?? null, current ?? null];
  if (isDeepStrictEqual(from, to) || isDeepStrictEqual(from, now)) return current;
  if (isDeepStrictEqual(to, now)) return before;
  const [fromList, toList] = [from ?? [], to ?? []];
  if (Array.isArray(fromList) && Array.isArray(toList) && Array.isArray(now))
    return listWithout(fromList, toList, now, onKept);
  const [fromTree, toTree] = [from ?? {}, to ?? {}];
  if (isTree(fromTree) && isTree(toTree) && isTree(now)) {
    const keys = Object.keys({ ...now, ...fromTree });
    const entries = keys.map((key) => [
      key,
      without(valueAt(fromTree, [key]), valueAt(toTree, [key]), valueAt(now, [key]), onKept),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  const isText = typeof from === 'string' && typeof to === 'string' && typeof now === 'string';
  const merged = isText ? textWithout(from, to, now) : undefined;
  if (merged === undefined) onKept();
  return merged ?? current;
}

/** Puts back each value that is still ours, newest first. `kept` names the fields that someone else has changed since. */
export function reverted<T extends object>(object: T, fields: Field[]): { object: T; kept: string[] } {
  const kept = new Set<string>();
  let result = object;
  for (const { path, before, wrote, existing, isTheirs } of fields.toReversed()) {
    const current = valueAt(result, path);
    if (isTheirs) {
      if (!isDeepStrictEqual(current, before)) kept.add(path.join('.'));
      continue;
    }
    const isOurs = wrote.some((value) => isDeepStrictEqual(value, current ?? null));
    const value = isOurs ? before : without(before, wrote.at(-1), current, () => kept.add(path.join('.')));
    if (isDeepStrictEqual(value, current)) continue;
    result = withValueAt(result, path, value);
    // The maps that we made on the way to the field go too, unless they have gained something else.
    for (let depth = path.length - 1; depth > existing; depth--) {
      const parent = path.slice(0, depth);
      if (isDeepStrictEqual(valueAt(result, parent), {})) result = withValueAt(result, parent, undefined);
    }
  }
  return { object: result, kept: [...kept] };
}

/** `fields`, with those marked as theirs in which `seen`, a later version from a watch, holds nothing of ours. */
export function withTheirs(fields: Field[], seen: object): Field[] {
  return fields.map((field) => {
    // A watch rounds big numbers.
    const rounded = JSON.parse(JSONStringify(field)) as Field;
    const isOverwritten = isDeepStrictEqual(reverted(seen, [rounded]).object, seen);
    const isLatest = fields.findLast(({ path }) => overlap(path, field.path)) === field;
    return isOverwritten && isLatest ? { ...field, isTheirs: true } : field;
  });
}

function overlap(one: string[], other: string[]): boolean {
  return one.every((key, depth) => (other[depth] ?? key) === key);
}

/** What the server rewrites by itself at every write is no part of a change. */
export function changedContent(before: object, after: object): FieldChange[] {
  const bookkeeping = { metadata: { resourceVersion: null, generation: null, managedFields: null } };
  return changedFields(patched(before, bookkeeping), patched(after, bookkeeping));
}

/** `fields` with one more write. A value that someone else has set in between is the one to go back to. */
export function withChanges(fields: Field[], changes: FieldChange[]): Field[] {
  const all = [...fields];
  for (const { after = null, ...change } of changes) {
    const index = all.findLastIndex(({ path }) => overlap(path, change.path));
    const known = all[index];
    const holds = (value: unknown) => known?.wrote.some((each) => isDeepStrictEqual(each, value ?? null));
    if (known?.isTheirs && isDeepStrictEqual(known.path, change.path)) {
      all[index] = { ...change, wrote: [after] };
      continue;
    }
    const continues =
      known &&
      isDeepStrictEqual(known.path, change.path) &&
      (isDeepStrictEqual(known.before ?? null, change.before ?? null) || holds(change.before));
    if (!continues) all.push({ ...change, wrote: [after] });
    else if (Array.isArray(after) ? !isDeepStrictEqual(known.wrote.at(-1), after) : !holds(after))
      all[index] = { ...known, wrote: [...known.wrote.filter((each) => !isDeepStrictEqual(each, after)), after] };
  }
  return all;
}

/** Nobody may have been watching. But whoever has set a value since we did is its manager now. */
export function withManagersHeeded(
  { fields, managers, writers = [] }: { fields: Field[]; managers?: unknown; writers?: string[] | undefined },
  { metadata }: KubeObject,
): Field[] {
  return fields.map((field) => {
    const isPlain = field.wrote.every((value) => value !== null && typeof value !== 'object');
    const owners = managersOf(metadata.managedFields, field.path);
    const isTaken = owners.length > 0 && ![OUR_MANAGER, ...writers].some((ours) => owners.includes(ours));
    return managers && isPlain && isTaken ? { ...field, isTheirs: true } : field;
  });
}
