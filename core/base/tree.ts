/** A JSON object. */
export type Tree = Record<string, unknown>;

export function isTree(value: unknown): value is Tree {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A key such as `constructor` is just a key. A list's items go by their index. */
export function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce(
    (value, key) =>
      typeof value === 'object' && value !== null && Object.hasOwn(value, key) ? (value as Tree)[key] : undefined,
    root,
  );
}

/** A copy with this value at that path. Undefined removes the field, and null is a value. */
export function withValueAt<T>(root: T, [key, ...rest]: string[], value: unknown): T {
  if (key === undefined) return value as T;
  if (!isTree(root) && value === undefined) return root;
  const fields = new Map(Object.entries(isTree(root) ? root : {}));
  const inner = withValueAt(fields.get(key), rest, value);
  if (inner === undefined) fields.delete(key);
  else fields.set(key, inner);
  return Object.fromEntries(fields) as T;
}

/** The JSON pointer to a field. */
export function pointerTo(path: string[]): string {
  return path.map((name) => `/${name.replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}
