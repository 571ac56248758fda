import { isDeepStrictEqual } from 'node:util';
import { applyPatch, type Operation } from 'rfc6902';
import { align, isSameItem } from './lists.js';

type Tree = Record<string, unknown>;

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
}

function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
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

export function valueAt(object: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (isTree(value) ? value[key] : undefined), object);
}

export function changedFields(before: unknown, after: unknown, path: string[] = [], existing = 0): FieldChange[] {
  if (isDeepStrictEqual(before ?? null, after ?? null)) return [];
  const depth = before === undefined || before === null ? existing : path.length;
  const [from, to] = [before ?? {}, after ?? {}];
  const keys = isTree(from) && isTree(to) ? [...new Set([...Object.keys(from), ...Object.keys(to)])] : [];
  if (keys.length === 0) return [{ path, before, after, existing: depth }];
  return keys.flatMap((key) => changedFields(valueAt(from, [key]), valueAt(to, [key]), [...path, key], depth));
}

function nest(path: string[], value: unknown): object {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value) as object;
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
    const entries = keys.map((key) => [key, without(fromTree[key], toTree[key], now[key], onKept)]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined && value !== null));
  }
  onKept();
  return current;
}

/** Puts back each value that is still ours, newest first. `kept` names the fields that someone else has changed since. */
export function reverted<T extends object>(object: T, fields: Field[]): { object: T; kept: string[] } {
  const kept = new Set<string>();
  let result = object;
  for (const { path, before = null, wrote, existing } of fields.toReversed()) {
    const current = valueAt(result, path) ?? null;
    const isOurs = wrote.some((value) => isDeepStrictEqual(value, current));
    const value = isOurs ? before : without(before, wrote.at(-1), current, () => kept.add(path.join('.')));
    if (isDeepStrictEqual(value, current)) continue;
    result = patched(patched(result, nest(path, null)), nest(path, value));
    // The maps that we made on the way to the field go too, unless they have gained something else.
    for (let depth = path.length - 1; depth > existing; depth--) {
      const parent = path.slice(0, depth);
      if (isDeepStrictEqual(valueAt(result, parent), {})) result = patched(result, nest(parent, null));
    }
  }
  return { object: result, kept: [...kept] };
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
    const index = all.findLastIndex(({ path }) => path.every((key, depth) => (change.path[depth] ?? key) === key));
    const known = all[index];
    const holds = (value: unknown) => known?.wrote.some((each) => isDeepStrictEqual(each, value ?? null));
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
