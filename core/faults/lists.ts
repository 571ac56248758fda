import { isDeepStrictEqual } from 'node:util';

/** The fields by which Kubernetes tells the items of a list apart, the most telling first. */
const IDENTIFIERS = ['uid', 'mountPath', 'name', 'type', 'containerPort', 'port', 'key', 'nodeName', 'ip', 'host'];

type Item = Record<string, unknown>;

function isItem(value: unknown): value is Item {
  return typeof value === 'object' && value !== null;
}

function identifierOf(item: unknown): string | undefined {
  return isItem(item) ? IDENTIFIERS.find((field) => field in item) : undefined;
}

/** Whether two items are one, though its other fields may have changed. */
export function isSameItem(a: unknown, b: unknown): boolean {
  const field = identifierOf(a);
  if (field === undefined || !isItem(a) || !isItem(b)) return isDeepStrictEqual(a, b);
  return isDeepStrictEqual(a[field], b[field]);
}

/** For items without an identifier, such as RBAC rules: at least half of their fields agree. */
function isAlike(a: unknown, b: unknown): boolean {
  if (!isItem(a) || !isItem(b) || identifierOf(a) !== undefined) return false;
  const fields = Object.keys({ ...a, ...b });
  return fields.filter((field) => isDeepStrictEqual(a[field], b[field])).length * 2 >= fields.length;
}

/** Which item of `to` each item of `from` has become, by index. */
export function align(from: unknown[], to: unknown[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const taken = new Set<number>();
  const tests: ((a: number, b: number) => boolean)[] = [
    (a, b) => a === b && isDeepStrictEqual(from[a], to[b]),
    (a, b) => isDeepStrictEqual(from[a], to[b]),
    (a, b) => isSameItem(from[a], to[b]),
    (a, b) => isAlike(from[a], to[b]),
    // Replaced where it stood.
    (a, b) => a === b && from.length === to.length,
  ];
  for (const test of tests) {
    for (const a of from.keys()) {
      const b = pairs.has(a) ? -1 : to.findIndex((_item, index) => !taken.has(index) && test(a, index));
      if (b < 0) continue;
      pairs.set(a, b);
      taken.add(b);
    }
  }
  return pairs;
}
