import { isTree, pointerTo } from '../../../core/base/tree.js';
import type { Schema } from '../../../core/kube/schema.js';
import { valuesFor } from './change-spec.js';
import { each, type Disturbance, type Variant } from './disturbance.js';
import { placesIn } from './drop-item.js';
import { schemaFieldsOf, type SchemaField } from './schema-fields.js';

type Change = Pick<Variant, 'name' | 'title' | 'patch'>;

function changesOf(field: SchemaField): Change[] {
  const { label, path, value, isOptional } = field;
  const removal = (pointer: string) => [{ op: 'remove', path: pointer }];
  // To a Go program, an empty string is no different from an absent one.
  if (value === undefined || value === '') return [];
  const items = Array.isArray(value) && value.length > 1 ? placesIn(value) : [];
  // A status has the values that the installer chose, and they never change.
  const other = path[0] === 'spec' && !isTree(value) ? valuesFor(field).find((choice) => choice !== value) : undefined;
  return [
    ...(isOptional
      ? [{ name: `drop-field:${label}`, title: `Drop ${label} of`, patch: removal(pointerTo(path)) }]
      : []),
    ...items.map((index) => ({
      name: `drop-item:${label}[${index}]`,
      title: `Drop ${label}[${index}] of`,
      patch: removal(`${pointerTo(path)}/${index}`),
    })),
    ...(other === undefined
      ? []
      : [{ name: `change-field:${label}`, title: `Change ${label} of`, patch: field.setTo(other) }]),
  ];
}

/**
 * Most fields of the cluster's settings are optional, and an operator that counts on one panics without it. So the spec
 * and the status are each emptied, and then varied one field or list item at a time.
 */
export const varySettings: Disturbance = ({ object, hasStatus, isSetting }, schema) =>
  (isSetting ? (['spec', 'status'] as const) : []).flatMap((part) => {
    const keys = Object.keys((object as { spec?: object; status?: object })[part] ?? {});
    if (keys.length === 0) return [];
    const changes = [
      { name: `empty-${part}`, title: `Empty the ${part} of`, patch: { [part]: each(keys, null) } },
      ...schemaFieldsOf(object, schema, part).flatMap(changesOf),
    ];
    return changes.map((change) => ({
      ...change,
      mustHeal: false,
      subresource: part === 'status' && hasStatus ? part : undefined,
    }));
  });

/**
 * Most checkouts vendor no definitions of the cluster's settings, and the lab's own name no fields. This stands in for such a
 * schema: it has the fields that the value has, each of them optional.
 */
export function schemaFrom(value: unknown): Schema {
  if (!isTree(value)) return typeof value === 'boolean' ? { type: 'boolean' } : {};
  return { properties: Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, schemaFrom(inner)])) };
}
