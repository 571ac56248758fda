import { InputError } from '../base/errors.js';
import { configMaps, describeRef, pods, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, Secret } from '../kube/types.js';
import { isEncryptionKey } from '../openshift/encryption.js';
import { isLeaderLock, isSigningKeyMap, REVISION_STATUS, revisionOfCopy, TOKEN_TYPE } from '../openshift/names.js';
import { apiServers } from '../openshift/resources.js';
import { changedFields, patched } from './fields.js';

/** One write to a cluster. */
export type Action = {
  ref: Ref;
  /** The scenario knows that this has no undo. */
  irreversible?: boolean | undefined;
} & ({ verb: 'delete' } | { verb: 'patch'; patch: object } | { verb: 'create'; object: KubeObject });

/** How an action is undone. `token` has the token controller refill a token, since tokens are never copied. */
export type Remedy = 'recreate' | 'revert' | 'remove' | 'token' | 'none';

/** Deleting one of these destroys more than the object, so a copy would not bring it back. */
const CASCADING = [
  'Namespace',
  'CustomResourceDefinition',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'Node',
  'Machine',
];
/** The cluster made these up, and makes new ones under new names if it wants them. */
const GENERATED = /-(token|dockercfg)-[a-z0-9]{5}$/;

/** What wedges an operator or stops the API server for good. No consent covers it. */
function harmOf(action: Action): string | undefined {
  const { resource, name } = action.ref;
  if (resource.id === secrets.id && isEncryptionKey({ metadata: { name } }))
    return 'it holds a key without which stored data cannot be read';
  if (resource.id !== configMaps.id) return undefined;
  if (isSigningKeyMap(name))
    return 'a bad or missing signing key is never repaired, and stops kube-apiserver or its tokens';
  return action.verb === 'delete' && revisionOfCopy(name, REVISION_STATUS)
    ? 'the operator does not recover from losing it'
    : undefined;
}

function remedyForDelete({ ref }: Action, current: Secret): Remedy | { lacking: string } {
  if (CASCADING.includes(ref.resource.kind)) return { lacking: `what a ${ref.resource.kind} holds goes with it` };
  if (ref.name === 'next-bound-service-account-signing-key') return { lacking: 'it starts a key rotation' };
  if (ref.resource.id === pods.id) {
    const hasKeeper =
      current.metadata.ownerReferences?.length || current.metadata.annotations?.['kubernetes.io/config.mirror'];
    return hasKeeper ? 'none' : 'recreate';
  }
  if (ref.resource.id === secrets.id && GENERATED.test(ref.name)) return 'none';
  if (current.type === TOKEN_TYPE) return 'token';
  // An old lock would only keep the next leader waiting.
  return isLeaderLock(ref.name) ? 'none' : 'recreate';
}

function remedyForPatch({ ref, patch }: Action & { verb: 'patch' }, current: Secret): Remedy | { lacking: string } {
  const changes = changedFields(current, patched(current, patch));
  const touches = (...path: string[]) =>
    changes.some((change) => path.every((key, index) => change.path[index] === key));
  if (ref.resource.id === apiServers.id && touches('spec', 'encryption'))
    return { lacking: 'a cluster that has been encrypted keeps its keys' };
  if (current.type === TOKEN_TYPE && (changes.length === 0 || touches('data') || touches('immutable'))) {
    const onlyBlanks = changes.every(({ path, after }) => path[0] === 'immutable' || (path[0] === 'data' && !after));
    return onlyBlanks
      ? 'token'
      : { lacking: 'a token is never copied, so it can be blanked but not otherwise changed' };
  }
  return touches('immutable') ? { lacking: 'an immutable object stays so' } : 'revert';
}

/** Refuses an action that is harmful, or that has no undo and does not say so. */
export function remedyFor(action: Action, current: KubeObject | undefined): Remedy {
  const what = `${action.verb} ${describeRef(action.ref)}`;
  const harm = harmOf(action);
  if (harm) throw new InputError(`No scenario may ${what}: ${harm}.`);
  if (action.irreversible) return 'none';
  if (action.verb === 'create') return 'remove';
  const object = current ?? { metadata: { name: action.ref.name } };
  const remedy = action.verb === 'delete' ? remedyForDelete(action, object) : remedyForPatch(action, object);
  if (typeof remedy === 'string') return remedy;
  throw new InputError(
    `To ${what} has no undo: ${remedy.lacking}. Pass { irreversible: true } to that step, and declare the scenario irreversible.`,
  );
}
