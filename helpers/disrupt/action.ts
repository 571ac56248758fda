import { InputError } from '../base/errors.js';
import { configMaps, describeRef, pods, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, Pod, Secret } from '../kube/types.js';
import { isEncryptionKey } from '../openshift/encryption.js';
import { CONFIG_MANAGED, isSigningKeyMap, REVISION_STATUS, revisionOfCopy, TOKEN_TYPE } from '../openshift/names.js';
import { apiServers } from '../openshift/resources.js';
import { changedContent, patched, type FieldChange } from './fields.js';

/** One write to a cluster. */
export type Action = {
  ref: Ref;
  /** The scenario knows that this has no undo. */
  irreversible?: boolean | undefined;
} & (
  | { verb: 'delete' }
  | {
      verb: 'patch';
      patch: object;
      subresource?: 'status' | undefined;
      /** Also makes the Secret or ConfigMap immutable and gives it our finalizer, so that nobody can repair it. */
      hold?: boolean | undefined;
    }
  | { verb: 'create'; object: KubeObject }
);

export type PatchAction = Action & { verb: 'patch' };

/** How an action is undone. `token` has the token controller refill a token, since tokens are never copied. */
export type Remedy = 'recreate' | 'revert' | 'remove' | 'token' | 'hold' | 'none';

type RemedyOrLack = Remedy | { lacking: string };

/** Deleting one of these destroys more than the object, so a copy would not bring it back. */
const CASCADING = [
  'Namespace',
  'Project',
  'CustomResourceDefinition',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'Node',
  'Machine',
];
/** The controllers that issue a service account's pull Secret mark it, and the token behind it, with one of these. */
const ISSUED_BY_CLUSTER = [
  'openshift.io/internal-registry-auth-token.service-account',
  'openshift.io/token-secret.name',
];
const TOKEN_ISSUER = 'openshift.io/create-dockercfg-secrets';
const LEADER_RECORD = 'control-plane.alpha.kubernetes.io/leader';

/** What wedges an operator or stops the API server for good. No consent covers it. */
function harmOf(action: Action): string | undefined {
  const { resource, namespace, name } = action.ref;
  if (resource.id === secrets.id && namespace === CONFIG_MANAGED && isEncryptionKey({ metadata: { name } }))
    return 'it holds a key without which stored data cannot be read';
  // The operators read these by name, in namespaces whose prefix OpenShift reserves.
  if (resource.id !== configMaps.id || !namespace?.startsWith('openshift-')) return undefined;
  if (isSigningKeyMap(name))
    return 'a bad or missing signing key is never repaired, and stops kube-apiserver or its tokens';
  const isRemoved = action.verb === 'delete' || (action.verb === 'patch' && action.hold);
  return isRemoved && revisionOfCopy(name, REVISION_STATUS)
    ? 'the operator does not recover from losing it'
    : undefined;
}

function startsKeyRotation({ resource, namespace, name }: Ref): boolean {
  return (
    resource.id === secrets.id &&
    namespace === 'openshift-kube-apiserver-operator' &&
    name === 'next-bound-service-account-signing-key'
  );
}

function hasFinished(object: KubeObject): boolean {
  const { status } = object as { status?: { phase?: string; conditions?: { type: string; status: string }[] } };
  if (object.kind === 'Pod') return status?.phase === 'Succeeded' || status?.phase === 'Failed';
  const ends = status?.conditions?.filter(({ type }) => type === 'Complete' || type === 'Failed') ?? [];
  return object.apiVersion === 'batch/v1' && ends.some((end) => end.status === 'True');
}

/** The cluster replaces such a pod under a name of its own choosing, or has done with it. */
function isKept(pod: Pod): boolean {
  const { ownerReferences = [], annotations } = pod.metadata;
  if (annotations?.['kubernetes.io/config.mirror']) return true;
  return ownerReferences.some(({ controller }) => controller || hasFinished(pod));
}

function remedyForDelete(ref: Ref, current: Secret): RemedyOrLack {
  const annotations = current.metadata.annotations ?? {};
  if (CASCADING.includes(ref.resource.kind)) return { lacking: `what a ${ref.resource.kind} holds goes with it` };
  if (startsKeyRotation(ref)) return { lacking: 'it starts a key rotation' };
  if (ref.resource.id === pods.id && isKept(current)) return 'none';
  if (hasFinished(current)) return { lacking: 'it has finished, and a copy would run again' };
  if (ref.resource.id === secrets.id) {
    if (current.type === 'kubernetes.io/dockercfg' && ISSUED_BY_CLUSTER.some((key) => key in annotations))
      return 'none';
    if (current.type === TOKEN_TYPE) return annotations['kubernetes.io/created-by'] === TOKEN_ISSUER ? 'none' : 'token';
  }
  // A ConfigMap that holds nothing but a leader's record would only keep the next leader waiting.
  const isLock = ref.resource.id === configMaps.id && LEADER_RECORD in annotations && !current.data;
  return isLock && !('binaryData' in current) ? 'none' : 'recreate';
}

function gainsOwner(current: KubeObject, after: KubeObject): boolean {
  const owners = new Set(current.metadata.ownerReferences?.map(({ uid }) => uid));
  return after.metadata.ownerReferences?.some(({ uid }) => !owners.has(uid)) ?? false;
}

/** All else in a pod's spec can only be added to, or lowered. */
function isOneWayInPod({ path }: FieldChange): boolean {
  return path[0] === 'spec' && path[1] !== 'containers' && path[1] !== 'initContainers';
}

function remedyForPatch({ ref }: PatchAction, current: Secret, after: Secret): RemedyOrLack {
  const changes = changedContent(current, after);
  const touches = (...path: string[]) =>
    changes.some((change) => path.every((key, index) => change.path[index] === key));
  if (ref.resource.id === apiServers.id && touches('spec', 'encryption'))
    return { lacking: 'a cluster that has been encrypted keeps its keys' };
  if (startsKeyRotation(ref) && touches('data')) return { lacking: 'it starts a key rotation' };
  if (current.metadata.deletionTimestamp && touches('metadata', 'finalizers'))
    return { lacking: 'it is being deleted, and only its finalizers keep it' };
  if (gainsOwner(current, after)) return { lacking: 'the garbage collector may delete it on account of its new owner' };
  if (ref.resource.id === pods.id && changes.some(isOneWayInPod))
    return { lacking: "the server does not let that part of a pod's spec be set back" };
  if (current.type === TOKEN_TYPE && (changes.length === 0 || touches('data') || touches('immutable'))) {
    const onlyBlanks = changes.every(
      (change) => change.path[0] === 'immutable' || (change.path[0] === 'data' && !change.after),
    );
    return onlyBlanks
      ? 'token'
      : { lacking: 'a token is never copied, so it can be blanked but not otherwise changed' };
  }
  return touches('immutable') && after.immutable ? { lacking: 'an immutable object stays so' } : 'revert';
}

/** A hold ends with the object's deletion, so it can be undone if that can. */
function remedyForHold({ ref, irreversible }: PatchAction, current: Secret): RemedyOrLack {
  if (ref.resource.id !== secrets.id && ref.resource.id !== configMaps.id)
    throw new InputError(`Cannot hold ${describeRef(ref)}: only a Secret or a ConfigMap can be made immutable.`);
  const remedy = irreversible ? 'none' : remedyForDelete(ref, current);
  return typeof remedy === 'string' ? 'hold' : remedy;
}

function remedyOrLack(action: Action, current: KubeObject, after: KubeObject | undefined): RemedyOrLack {
  if (action.verb === 'patch' && action.hold) return remedyForHold(action, current);
  if (action.irreversible) return 'none';
  if (action.verb === 'create') return 'remove';
  if (action.verb === 'delete') return remedyForDelete(action.ref, current);
  return remedyForPatch(action, current, after ?? patched(current, action.patch));
}

/**
 * Refuses an action that is harmful, or that has no undo and does not say so. `after` is what the server would make of
 * a patch, where it has been asked.
 */
export function remedyFor(action: Action, current: KubeObject | undefined, after?: KubeObject): Remedy {
  const what = `${action.verb} ${describeRef(action.ref)}`;
  const harm = harmOf(action);
  if (harm) throw new InputError(`No scenario may ${what}: ${harm}.`);
  const remedy = remedyOrLack(action, current ?? { metadata: { name: action.ref.name } }, after);
  if (typeof remedy === 'string') return remedy;
  throw noUndo(action, remedy.lacking);
}

export function noUndo({ verb, ref }: Action, why: string): InputError {
  return new InputError(
    `To ${verb} ${describeRef(ref)} has no undo: ${why}. Pass { irreversible: true } to that step, and declare the scenario irreversible.`,
  );
}

/** A digest or a blacked-out text stands for a value in a report. Written to a cluster, it would destroy that value. */
export function refuseDigests(action: Action): void {
  if (action.verb === 'delete') return;
  const isHidden = (text: string) => /redacted:[0-9a-f]{12}|\[redacted\]/.test(text);
  JSON.stringify(action.verb === 'patch' ? action.patch : action.object, (_key, value: unknown) => {
    if (typeof value === 'string' && (isHidden(value) || isHidden(Buffer.from(value, 'base64').toString())))
      throw new InputError(
        `To ${action.verb} ${describeRef(action.ref)} would write a redacted value, which only stands for the real one. Read the value from the cluster instead.`,
      );
    return value;
  });
}
