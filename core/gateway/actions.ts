// Describes a client's request as one of the engine's actions, for the report and for a saved spec.
import { createPatch } from 'rfc6902';
import { isTree, valueAt, withValueAt } from '../base/tree.js';
import { copyOf } from '../faults/copy.js';
import { patched } from '../faults/fields.js';
import { groupOf, type Ref } from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import { isProtobuf, jsonOf } from './bodies.js';
import type { ApiRequest } from './request.js';

/** A dry run draws its node ports from above this, which is the end of the default range. */
const LAST_NODE_PORT = 32_767;
const BOOKKEEPING = { metadata: { resourceVersion: null, generation: null, managedFields: null } };

function hasListsOrDirectives(value: unknown): boolean {
  if (!isTree(value)) return Array.isArray(value);
  return Object.entries(value).some(([key, each]) => key.startsWith('$') || hasListsOrDirectives(each));
}

/** The patch, if it is a JSON patch or means the same as a merge patch. Repeating such a one takes a single request. */
export function plainPatchOf(request: ApiRequest, { resource }: Ref): object | undefined {
  const patch = jsonOf(request);
  const [type] = request.headers['content-type']?.split(';') ?? [];
  // Only a dry run tells whether a precondition of the client's holds.
  const isBound = /resourceVersion|"uid"/.test(Buffer.from(request.body).toString());
  if (request.method !== 'PATCH' || isBound) return undefined;
  if (type === 'application/json-patch+json')
    return Array.isArray(patch) && patch.every((step) => typeof valueAt(step, ['path']) === 'string')
      ? patch
      : undefined;
  if (!isTree(patch)) return undefined;
  const isBuiltIn = !groupOf(resource.apiVersion).includes('.');
  const isStrategic = type === 'application/strategic-merge-patch+json';
  return type === 'application/merge-patch+json' || (isStrategic && isBuiltIn && !hasListsOrDirectives(patch))
    ? patch
    : undefined;
}

export function patchBetween(current: KubeObject, foreseen: KubeObject): object[] {
  return createPatch(patched(current, BOOKKEEPING), patched(foreseen, BOOKKEEPING));
}

/** The object without the addresses and node ports that a Service's dry run has made up. They are not the client's. */
export function withoutMadeUpValues(request: ApiRequest, foreseen: KubeObject, current?: KubeObject): KubeObject {
  if (foreseen.kind !== 'Service') return foreseen;
  const known = `${Buffer.from(request.body).toString('latin1')} ${JSON.stringify(valueAt(current, ['spec']))}`;
  const isMadeUp = (key: string, value: unknown) =>
    /^clusterIPs?$/.test(key)
      ? !known.includes(String([value].flat()[0]))
      : /^(nodePort|healthCheckNodePort)$/.test(key) &&
        Number(value) > LAST_NODE_PORT &&
        !known.includes(String(value));
  const spec = JSON.stringify(valueAt(foreseen, ['spec']), (key, value: unknown) =>
    isMadeUp(key, value) ? undefined : value,
  );
  return withValueAt(foreseen, ['spec'], JSON.parse(spec));
}

/** What is being created. A dry run gives the name of an object with `generateName`, and decodes protobuf. */
export function objectToCreate(request: ApiRequest, foreseen: KubeObject): KubeObject {
  const { name, namespace } = foreseen.metadata;
  const sent = isProtobuf(request) ? undefined : jsonOf(request);
  if (isTree(sent)) return patched(sent as unknown as KubeObject, { metadata: { name, namespace } });
  return copyOf(withoutMadeUpValues(request, foreseen));
}
