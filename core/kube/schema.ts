import { isTree, valueAt } from '../base/tree.js';
import type { Client } from './client.js';
import { ifServed } from './discovery.js';
import { apiRoot, groupOf, type Resource } from './resources.js';

/** An OpenAPI schema, as far as we read one. */
export interface Schema {
  type?: string;
  default?: unknown;
  $ref?: string;
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
  'x-kubernetes-validations'?: { rule: string }[];
  'x-kubernetes-group-version-kind'?: { group: string; kind: string }[];
}

type Document = { components?: { schemas?: Record<string, Schema> } };

/** The schema of a kind in the server's OpenAPI document, with that of its spec filled in. */
export async function schemaOf(
  client: Client,
  { apiVersion, kind }: Resource,
  signal?: AbortSignal,
): Promise<Schema | undefined> {
  const path = `/openapi/v3${apiRoot(apiVersion)}`;
  const document = await ifServed((retryFor) => client.json<Document>('GET', path, undefined, { signal, retryFor }));
  const schemas = document?.components?.schemas ?? {};
  const ofKind = Object.values(schemas).find((schema) =>
    schema['x-kubernetes-group-version-kind']?.some((each) => each.kind === kind && each.group === groupOf(apiVersion)),
  );
  const spec = ofKind?.properties?.spec;
  const referred = schemas[(spec?.$ref ?? spec?.allOf?.[0]?.$ref)?.split('/').at(-1) ?? ''];
  return referred ? { ...ofKind, properties: { ...ofKind?.properties, spec: referred } } : ofKind;
}

function childrenOf({ properties = {}, items, additionalProperties }: Schema): Schema[] {
  return [...Object.values(properties), items, additionalProperties].filter((each) => typeof each === 'object');
}

/**
 * A rule that holds a new value of this field against its old one. The server may then take a change, and refuse the way
 * back. A rule further up counts if it names the way to the field, or compares the whole.
 */
export function transitionRuleFor(schema: Schema, [key, ...rest]: string[]): string | undefined {
  const rules = (schema['x-kubernetes-validations'] ?? [])
    .map(({ rule }) => rule)
    .filter((rule) => rule.includes('oldSelf'));
  const own = rules.find((rule) => key === undefined || rule.split(/\W+/).includes(key) || /oldSelf(?!\.)/.test(rule));
  const named = key === undefined ? undefined : (valueAt(schema.properties, [key]) ?? schema.additionalProperties);
  const below = key === undefined ? childrenOf(schema) : [named].filter((each) => isTree(each));
  return own ?? below.map((each) => transitionRuleFor(each, rest)).find(Boolean);
}
