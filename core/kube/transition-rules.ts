// A custom resource's schema may hold a new value against the old one, in a CEL rule that mentions `oldSelf`. The server
// may then take a change, and refuse the way back.
import { isDeepStrictEqual } from 'node:util';
import { isTree, valueAt } from '../base/tree.js';
import type { Schema } from './schema.js';

const STRING_LITERAL = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/g;
/** `self` or `oldSelf`, the fields that are selected from it, and the method that is called on those, if any. */
const SELECTION = /(has\(\s*)?(?<![\w.])(?:self|oldSelf)\b((?:\s*\.\??\s*\w+\b(?!\())*)(?:\s*\.(\w+)\()?/g;
const ESCAPES: Record<string, string> = { underscores: '__', dot: '.', dash: '-', slash: '/' };

/** A field that a rule names. `has(self.spec)` asks only whether it is there, and not what it holds. */
interface NamedField {
  path: string[];
  isPresenceOnly: boolean;
}

function fieldsNamedBy(rule: string): NamedField[] {
  const code = rule.replace(STRING_LITERAL, '""').replaceAll('.value()', '');
  return [...code.matchAll(SELECTION)].map(([, has, selected = '', method]) => ({
    path: (selected.match(/\w+/g) ?? []).map((key) =>
      key.replace(/__([a-z]+)__/g, (_, word: string) => ESCAPES[word] ?? word),
    ),
    isPresenceOnly: method === undefined ? has !== undefined : method === 'hasValue',
  }));
}

function differs({ path, isPresenceOnly }: NamedField, before: unknown, after: unknown): boolean {
  const [old, fresh] = [valueAt(before, path), valueAt(after, path)];
  return isPresenceOnly ? (old === undefined) !== (fresh === undefined) : !isDeepStrictEqual(old, fresh);
}

/** The values one level down, each beside its successor. The server pairs the items of a list by their keys. */
function childrenOf(schema: Schema, before: unknown, after: unknown) {
  const sides = [before, after];
  if (schema.items) {
    const { items, 'x-kubernetes-list-map-keys': keys = [] } = schema;
    const identify = (item: unknown) => JSON.stringify(keys.map((key) => valueAt(item, [key])));
    const [old, fresh] = sides.map(
      (side) => new Map((Array.isArray(side) ? side : []).map((item: unknown) => [identify(item), item])),
    );
    const ids = new Set([...(old?.keys() ?? []), ...(fresh?.keys() ?? [])]);
    return [...ids].map((id) => ({ path: [], schema: items, before: old?.get(id), after: fresh?.get(id) }));
  }
  return [...new Set(sides.filter(isTree).flatMap((side) => Object.keys(side)))].flatMap((key) => {
    const inner = valueAt(schema.properties, [key]) ?? schema.additionalProperties;
    if (!isTree(inner)) return [];
    return { path: [key], schema: inner as Schema, before: valueAt(before, [key]), after: valueAt(after, [key]) };
  });
}

/** The first transition rule that names a field in which `before` and `after` differ, and that field. */
export function transitionRuleFor(
  schema: Schema,
  before: unknown,
  after: unknown,
): { rule: string; path: string[] } | undefined {
  if (isDeepStrictEqual(before, after)) return undefined;
  for (const { rule, optionalOldSelf } of schema['x-kubernetes-validations'] ?? []) {
    // The way back is from `after` to `before`. The server skips a rule if the new value is absent, and as a rule the old.
    const applies = before !== undefined && (after !== undefined || optionalOldSelf);
    if (!applies || !rule.includes('oldSelf')) continue;
    const changed = fieldsNamedBy(rule).find((field) => differs(field, before, after));
    if (changed) return { rule, path: changed.path };
  }
  for (const child of childrenOf(schema, before, after)) {
    const found = transitionRuleFor(child.schema, child.before, child.after);
    if (found) return { rule: found.rule, path: [...child.path, ...found.path] };
  }
  return undefined;
}
