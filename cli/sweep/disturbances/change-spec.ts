import { groupBy } from '../../../core/base/group-by.js';
import { pointerTo } from '../../../core/base/tree.js';
import type { Disturbance, Variant } from './disturbance.js';
import { choicesOf, type Scalar, sampleOf, schemaFieldsOf, type SchemaField } from './schema-fields.js';

/** How many values of one enum are tried. */
const MOST_CHOICES = 3;
/** A larger bound is only the limit of its type, and a count that high could fill the lab with pods. */
const LARGEST_BOUND = 1000;
/** In OpenShift's API these steer the operator itself, and need not change any object. */
const ABOUT_THE_OPERATOR = /^spec\.(managementState|operatorLogLevel)$/;

/** The values of a field that mean different things: an enum's, a switch's, or a number's bounds. */
export function valuesFor({ schema, value, label }: SchemaField): Scalar[] {
  const { type, minimum, maximum } = schema;
  if (schema.enum) return choicesOf(schema);
  if (type === 'boolean') return [false, true];
  if (type !== 'integer' && type !== 'number') return [];
  const upper = /replicas/i.test(label) ? undefined : maximum;
  const bounds = [minimum ?? [], upper ?? []].flat().filter((bound) => Math.abs(bound) <= LARGEST_BOUND);
  return bounds.some((bound) => bound !== value) || typeof value !== 'number' ? bounds : [value + 1];
}

/** In Go these cannot be told from an absent field, so they often stand for the default. */
const isUnset = (value: unknown) => value === undefined || value === '' || value === 0;

function changesOf(field: SchemaField): Variant[] {
  const { label, path, value, absentParents, isConditional } = field;
  // Inside an object that was absent, a field may count only along with others.
  const mustCount = absentParents === 0 && !isConditional && !ABOUT_THE_OPERATOR.test(label);
  const others = valuesFor(field)
    .filter((other) => other !== value)
    .slice(0, MOST_CHOICES);
  const [first, ...rest] = others;
  const variant = (other: Scalar, isDifferent: boolean): Variant => ({
    name: `set-spec:${label}=${other}`,
    title: `Set ${label} to ${other} in`,
    patch: field.setTo(other),
    mustHeal: false,
    effect: isDifferent && !isUnset(other) && mustCount ? 'required' : 'optional',
  });
  if (!isUnset(value)) return others.map((other) => variant(other, true));
  if (first === undefined) return [];
  if (rest.length === 0 || isUnset(first)) return others.map((other) => variant(other, false));
  // Any one value may be what the operator does by default, but two cannot both be.
  return rest.map((other) => ({
    ...variant(other, true),
    title: `Set ${label} to ${first}, and then to ${other}, in`,
    firstPatch: field.setTo(first),
    patch: [{ op: 'add', path: pointerTo(path), value: other }],
  }));
}

function presenceOf(field: SchemaField): Variant[] {
  const { label, path, schema, value, isOptional } = field;
  const common = { mustHeal: false, effect: 'optional' } as const;
  const sample = sampleOf(schema);
  if (value !== undefined) {
    const isOperatorsOwn = schema['x-kubernetes-preserve-unknown-fields'] === true;
    const patch = [{ op: 'remove', path: pointerTo(path) }];
    return isOptional && !isOperatorsOwn
      ? [{ ...common, name: `drop-spec:${label}`, title: `Drop ${label} from`, patch }]
      : [];
  }
  if (sample === undefined || valuesFor(field).length > 0) return [];
  return [{ ...common, name: `set-spec:${label}`, title: `Set ${label} in`, patch: field.setTo(sample) }];
}

/** What a user may do to an operator's own resource, as far as its schema tells. The fields nearest to its present spec come first. */
export const changeSpec: Disturbance = ({ object, isOwnResource }, schema) => {
  if (!isOwnResource) return [];
  const fields = schemaFieldsOf(object, schema, 'spec').sort((a, b) => a.absentParents - b.absentParents);
  // Setting an absent object is the same as setting the one field that it requires.
  const alike = groupBy(
    fields.flatMap((field) => [...changesOf(field), ...presenceOf(field)]),
    ({ firstPatch, patch }) => JSON.stringify([firstPatch, patch]),
  );
  return [
    { name: 'delete', title: 'Delete', mustHeal: false, effect: 'required', hasNoUndo: true },
    ...[...alike.values()].flatMap(([first]) => first ?? []),
  ];
};
