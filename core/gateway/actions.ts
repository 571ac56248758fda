// How what a client has sent, or what the server's dry run made of it, becomes one of the engine's actions.
import { createPatch } from 'rfc6902';
import { isTree, valueAt, withValueAt } from '../base/tree.js';
import { copyOf } from '../faults/copy.js';
import { patched } from '../faults/fields.js';
import { groupOf, type Ref } from '../kube/resources.js';
import type { KubeObject, Pod } from '../kube/types.js';
import { isProtobuf, jsonOf } from './bodies.js';
import { queryOf, type ApiRequest } from './request.js';

const BOOKKEEPING = { metadata: { resourceVersion: null, generation: null, managedFields: null } };

function hasListsOrDirectives(value: unknown): boolean {
  if (!isTree(value)) return Array.isArray(value);
  return Object.entries(value).some(([key, each]) => key.startsWith('$') || hasListsOrDirectives(each));
}

/** The patch, if the engine can send it as it is. That saves two requests, and a repeat of it takes only one. */
export function plainPatchOf(request: ApiRequest, { resource }: Ref): object | undefined {
  const patch = jsonOf(request);
  const [type] = request.headers['content-type']?.split(';') ?? [];
  // The engine binds a patch to a version of its own choosing.
  const isBound = /resourceVersion|"uid"/.test(Buffer.from(request.body).toString());
  if (request.method !== 'PATCH' || isBound || queryOf(request).get('fieldValidation') === 'Strict') return undefined;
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

/** What to create. A dry run gives the name of an object with `generateName`, and decodes protobuf. */
export function objectToCreate(request: ApiRequest, foreseen: KubeObject): KubeObject {
  const { name, namespace } = foreseen.metadata;
  const sent = isProtobuf(request) ? undefined : jsonOf(request);
  if (isTree(sent)) return patched(sent as unknown as KubeObject, { metadata: { name, namespace } });
  const copy = copyOf(foreseen);
  // The address that a dry run gives a Service is a made-up one.
  const address = valueAt(copy, ['spec', 'clusterIP']);
  if (typeof address !== 'string' || Buffer.from(request.body).includes(address)) return copy;
  return ['clusterIP', 'clusterIPs'].reduce((object, key) => withValueAt(object, ['spec', key], undefined), copy);
}

/** `oc debug` runs its command by creating a pod. Deleting that pod takes back nothing of what the command did. */
export function isDebugPod(object: Pod): boolean {
  const { labels, annotations } = object.metadata;
  const marks = [...Object.keys({ ...labels, ...annotations }), labels?.['app.kubernetes.io/managed-by'] ?? ''];
  const reachesNode = object.spec?.hostPID === true || object.spec?.volumes?.some(({ hostPath }) => hostPath) === true;
  return reachesNode || marks.some((mark) => mark.startsWith('debug.openshift.io/') || mark === 'kubectl-debug');
}
