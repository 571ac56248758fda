import { isDeepStrictEqual } from 'node:util';
import { valueAt } from '../../core/base/tree.js';
import type { HiddenValues } from '../../core/engine/hidden-values.js';

const MOST_SHOWN = 3;
const LONGEST_SHOWN = 120;

const isBranch = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

/** The paths of the plain values that `read` looks at, and of those that it finds missing. */
export function pathsRead<Value>(value: Value, read: (value: Value) => unknown): string[][] {
  const paths = new Map<string, string[]>();
  const spy = (tree: object, path: string[]): object =>
    new Proxy(tree, {
      get(target, key) {
        const item: unknown = Reflect.get(target, key);
        if (typeof key === 'symbol' || typeof item === 'function' || key === 'toJSON') return item;
        if (isBranch(item)) return spy(item, [...path, key]);
        if (!(Array.isArray(target) && key === 'length')) paths.set([...path, key].join('\n'), [...path, key]);
        return item;
      },
    });
  try {
    read(spy(value as object, []) as Value);
  } catch {
    // Some functions refuse a proxy. What was read until then will do.
  }
  return [...paths.values()];
}

/** The paths at which two values differ. */
export function pathsThatDiffer(a: unknown, b: unknown, path: string[] = []): string[][] {
  if (isDeepStrictEqual(a, b)) return [];
  if (!(isBranch(a) || a === undefined) || !(isBranch(b) || b === undefined)) return [path];
  const keys = new Set([...Object.keys(a ?? {}), ...Object.keys(b ?? {})]);
  return [...keys].flatMap((key) => pathsThatDiffer(a?.[key], b?.[key], [...path, key]));
}

function describeValue(value: unknown, isSecret: boolean, hidden: HiddenValues): string {
  if (value === undefined) return 'absent';
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  if (text !== '' && (isSecret || hidden.scrub(text) !== text)) return hidden.scrubber.digest(text);
  const shown = JSON.stringify(value);
  return shown.length > LONGEST_SHOWN ? `${shown.slice(0, LONGEST_SHOWN)}…` : shown;
}

/** "spec.replicas is 0 (it was 1)", for the first few paths. Those that have changed come first. */
export function describeValues(now: unknown, before: unknown, paths: string[][], hidden: HiddenValues): string {
  const hasChanged = (path: string[]) =>
    before !== undefined && !isDeepStrictEqual(valueAt(now, path), valueAt(before, path));
  const changed = paths.filter(hasChanged);
  const chosen = changed.length > 0 && paths.length > MOST_SHOWN ? changed : [...new Set([...changed, ...paths])];
  const told = chosen.slice(0, MOST_SHOWN).map((path) => {
    const isSecret = valueAt(now, ['kind']) === 'Secret' && path[0] === 'data';
    const [is, was] = [now, before].map((root) => describeValue(valueAt(root, path), isSecret, hidden));
    return `${path.join('.')} is ${is}${hasChanged(path) ? ` (it was ${was})` : ''}`;
  });
  return told.join(', ') + (chosen.length > MOST_SHOWN ? `, and ${chosen.length - MOST_SHOWN} more` : '');
}
