import { isTree, pointerTo, valueAt } from '../../../core/base/tree.js';
import type { Schema } from '../../../core/kube/schema.js';

export type Scalar = string | number | boolean;

/** A field that a custom resource's schema allows, whether or not the object has it. */
export interface SchemaField {
  path: string[];
  /** As a case names it: "spec.servers[0].name". */
  label: string;
  schema: Schema;
  value: unknown;
  /** The object is valid without it, and the server fills in no default. */
  isOptional: boolean;
  /** How many of the objects around it are absent too. */
  absentParents: number;
  /** It, or an object around it, stands beside a field such as `type`, which may say that it does not apply. */
  isConditional: boolean;
  /** The JSON patch that gives it this value, along with its absent parents and what those require. */
  setTo(value: unknown): object[];
}

/** Valid as a name, a label, a host and a key. */
const SAMPLE_TEXT = 'ocp-recovery';
/** Further down, a field mostly means something only along with others that no schema names. */
const MOST_ABSENT_PARENTS = 2;

/** The usual names of a field that chooses among its siblings, or turns them off. */
const DISCRIMINATOR = /^(type|mode|enabled?)$/;

/** The values of an enum. The empty one stands for "no opinion". */
export const choicesOf = (schema: Schema) => schema.enum?.filter((choice) => choice !== '') ?? [];

function requiredFields({ required = [], properties = {} }: Schema): Record<string, unknown> {
  return Object.fromEntries(required.map((name) => [name, sampleOf(properties[name] ?? {})]));
}

/** The least value that the schema is likely to take. Undefined where a pattern or a format decides that. */
export function sampleOf(schema: Schema): unknown {
  const { type, items, additionalProperties: values } = schema;
  if (schema.enum) return choicesOf(schema)[0];
  if (type === 'boolean') return true;
  if (type === 'integer' || type === 'number')
    return Math.min(Math.max(schema.minimum ?? 0, 2), schema.maximum ?? Infinity);
  if (type === 'string') return schema.format || !matches(schema.pattern ?? '') ? undefined : SAMPLE_TEXT;
  if (type === 'array') {
    const item = items && sampleOf(items);
    return item === undefined ? undefined : [item];
  }
  if (type !== 'object' || (schema['x-kubernetes-preserve-unknown-fields'] && !schema.properties)) return undefined;
  const sample = isTree(values) ? { [SAMPLE_TEXT]: sampleOf(values) } : requiredFields(schema);
  return Object.values(sample).includes(undefined) ? undefined : sample;
}

/** A pattern is in Go's syntax, of which JavaScript lacks a part. */
function matches(pattern: string): boolean {
  try {
    return new RegExp(pattern).test(SAMPLE_TEXT);
  } catch {
    return false;
  }
}

function childrenOf(parent: SchemaField): SchemaField[] {
  const { schema, value } = parent;
  const isAbsent = value === undefined;
  const named = Object.entries(schema.properties ?? {});
  // The first item of a list stands for the others.
  const inner =
    Array.isArray(value) && value.length > 0 && schema.items?.properties ? [['0', schema.items] as const] : named;
  return inner.map(([key, child]) => {
    const path = [...parent.path, key];
    return {
      path,
      label: path.join('.').replace(/\.(\d+)/g, '[$1]'),
      schema: child,
      value: valueAt(value, [key]) ?? undefined,
      isOptional: !Array.isArray(value) && !schema.required?.includes(key) && child.default === undefined,
      absentParents: isAbsent ? parent.absentParents + 1 : 0,
      isConditional:
        parent.isConditional ||
        (parent.path.length > 1 && named.some(([name]) => name !== key && DISCRIMINATOR.test(name))),
      setTo: (fresh) =>
        isAbsent
          ? parent.setTo({ ...requiredFields(schema), [key]: fresh })
          : [{ op: 'add', path: pointerTo(path), value: fresh }],
    };
  });
}

/** The fields below `spec` or `status`, the nearest first. */
export function schemaFieldsOf(object: object, schema: Schema | undefined, part: 'spec' | 'status'): SchemaField[] {
  const root: SchemaField = {
    path: [part],
    label: part,
    schema: schema?.properties?.[part] ?? {},
    value: valueAt(object, [part]),
    isOptional: false,
    absentParents: 0,
    isConditional: false,
    setTo: (value) => [{ op: 'add', path: `/${part}`, value }],
  };
  const fields = childrenOf(root);
  for (const field of fields)
    fields.push(...childrenOf(field).filter(({ absentParents }) => absentParents <= MOST_ABSENT_PARENTS));
  return fields;
}
