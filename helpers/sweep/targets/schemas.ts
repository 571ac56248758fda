import type { Client } from '../../kube/client.js';
import { ignoring } from '../../kube/errors.js';
import { apiRoot, groupOf, type Resource } from '../../kube/resources.js';

interface Schema {
  type?: string;
  $ref?: string;
  allOf?: Schema[];
  properties?: Record<string, Schema>;
  'x-kubernetes-group-version-kind'?: { group: string; kind: string }[];
}

/** The type of each field in the spec of a kind, as the server's OpenAPI document has it. */
export async function specFieldsOf(
  client: Client,
  { apiVersion, kind }: Resource,
  signal: AbortSignal,
): Promise<Record<string, string | undefined>> {
  const document = await client
    .json<{ components?: { schemas?: Record<string, Schema> } }>(
      'GET',
      `/openapi/v3${apiRoot(apiVersion)}`,
      undefined,
      { signal, retryFor: 2000 },
    )
    .catch(ignoring(403, 404, 503));
  const schemas = document?.components?.schemas ?? {};
  const ofKind = Object.values(schemas).find((schema) =>
    schema['x-kubernetes-group-version-kind']?.some((each) => each.kind === kind && each.group === groupOf(apiVersion)),
  );
  const spec = ofKind?.properties?.spec;
  const reference = (spec?.$ref ?? spec?.allOf?.[0]?.$ref)?.split('/').at(-1);
  const { properties = {} } = (reference ? schemas[reference] : spec) ?? {};
  return Object.fromEntries(Object.entries(properties).map(([name, { type }]) => [name, type]));
}
