import { isDeepStrictEqual } from 'node:util';
import { applyPatch, type Operation } from 'rfc6902';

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

/** The object as the server would store it, but for defaults. An array is a JSON patch, anything else a merge patch. */
export function patched<T extends object>(object: T, patch: object): T {
  if (!Array.isArray(patch)) return merge(object, patch) as T;
  const copy = structuredClone(object);
  applyPatch(copy, structuredClone(patch) as Operation[]);
  return copy;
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

/** Puts back each field that still holds a value of ours. `kept` names those that someone else has changed since. */
export function reverted<T extends object>(object: T, fields: Field[]): { object: T; kept: string[] } {
  const kept: string[] = [];
  let result = object;
  for (const { path, before = null, wrote, existing } of fields.toReversed()) {
    const current = valueAt(result, path) ?? null;
    if (isDeepStrictEqual(current, before)) continue;
    if (!wrote.some((value) => isDeepStrictEqual(value, current))) {
      kept.push(path.join('.'));
      continue;
    }
    result = patched(result, nest(path, before));
    // The maps that we made on the way to the field go too, unless they have gained something else.
    for (let depth = path.length - 1; depth > existing; depth--) {
      const parent = path.slice(0, depth);
      if (isDeepStrictEqual(valueAt(result, parent), {})) result = patched(result, nest(parent, null));
    }
  }
  return { object: result, kept };
}
