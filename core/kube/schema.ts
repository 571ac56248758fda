import type { Client } from './client.js';
import { ifServed } from './discovery.js';
import { apiRoot, groupOf, type Resource } from './resources.js';

/** An OpenAPI schema, as far as we read one. */
export interface Schema {
  type?: string;
  default?: unknown;
  enum?: (string | number | boolean)[];
  minimum?: number;
  maximum?: number;
  minItems?: number;
  format?: string;
  pattern?: string;
  required?: string[];
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  $ref?: string;
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
  'x-kubernetes-validations'?: { rule: string; optionalOldSelf?: boolean }[];
  'x-kubernetes-list-map-keys'?: string[];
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
