import { InputError } from '../base/errors.js';
import { valueAt } from '../base/tree.js';
import { configMaps, describeRef, pods, secrets, type Ref } from '../kube/resources.js';
import type { KubeObject, Pod, Secret } from '../kube/types.js';
import { LEADER_ANNOTATION } from '../openshift/leader-record.js';
import { TOKEN_TYPE } from '../openshift/names.js';
import { apiServers, clusterVersions } from '../openshift/resources.js';
import type { Action, PatchAction } from './action.js';
import { changedContent, patched, type FieldChange } from './fields.js';
import { refuseHarm } from './harm.js';
import { HOLD_FINALIZER } from './hold.js';

/** How an action is undone. `token` has the token controller refill a token, since tokens are never copied. */
export type Remedy = 'recreate' | 'revert' | 'remove' | 'token' | 'hold' | 'none';

type RemedyOrLack = Remedy | { lacking: string };

/** Deleting one of these destroys more than the object, so a copy would not bring it back. */
export const HOLDS_MORE_THAN_ITSELF = [
  'Namespace',
  'Project',
  'CustomResourceDefinition',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'Node',
  'Machine',
];
/** Each of these keeps machines, and deletes some when it is deleted or told to keep another number. */
const MACHINE_KEEPERS = ['MachineSet', 'ControlPlaneMachineSet', 'MachineDeployment', 'MachinePool', 'NodePool'];
/** This finalizer deletes only the token behind a pull Secret from before 4.16, and the cluster issues both anew. */
const LEGACY_TOKEN_FINALIZER = 'openshift.io/legacy-token';
/** No StatefulSet has more pods, and a mistyped number must not fill the memory. */
const MOST_ORDINALS = 1000;
/** The controllers that issue a service account's pull Secret mark it, and the token behind it, with one of these. */
const ISSUED_BY_CLUSTER = [
  'openshift.io/internal-registry-auth-token.service-account',
  'openshift.io/token-secret.name',
];
const TOKEN_ISSUER = 'openshift.io/create-dockercfg-secrets';
/** Whoever acts on one of these deletes what is beyond it. */
const RETENTION = /(History|Revision)Limit$|^ttlSecondsAfterFinished$|(Reclaim|Retention)Policy$/;
/** All else in a ClusterVersion's spec starts an upgrade or an installation. */
const REVERSIBLE_IN_RELEASE = ['overrides', 'channel', 'upstream'];

export function startsKeyRotation({ resource, namespace, name }: Ref): boolean {
  return (
    resource.id === secrets.id &&
    namespace === 'openshift-kube-apiserver-operator' &&
    name === 'next-bound-service-account-signing-key'
  );
}

/** The ordinals of a StatefulSet's pods, if each has claims of its own. */
export function claimOrdinals(object: KubeObject): number[] {
  const templates = valueAt(object, ['spec', 'volumeClaimTemplates']);
  if (!Array.isArray(templates) || templates.length === 0) return [];
  const first = Number(valueAt(object, ['spec', 'ordinals', 'start']) ?? 0);
  const length = Math.min(Number(valueAt(object, ['spec', 'replicas']) ?? 1), MOST_ORDINALS);
  return Array.from({ length }, (_, index) => first + index);
}

function deletesClaims(current: KubeObject, after: KubeObject): boolean {
  if (valueAt(after, ['spec', 'persistentVolumeClaimRetentionPolicy', 'whenScaled']) !== 'Delete') return false;
  const kept = claimOrdinals(after);
  return claimOrdinals(current).some((ordinal) => !kept.includes(ordinal));
}

/** A copy has a new UID and an empty status. This says what is lost with the old ones, where nobody writes it again. */
function whatCopyLacks({ resource }: Ref, object: KubeObject): string | undefined {
  const tags = (part: string) => (valueAt(object, [part, 'tags']) ?? []) as Record<string, unknown>[];
  if (resource.id === 'imagestreams.image.openshift.io') {
    const isImported = (tag: unknown) => tags('spec').some(({ name, from }) => name === tag && from);
    const pushed = tags('status').find(({ tag }) => !isImported(tag));
    return pushed && `only its status knows the image that was pushed as ${String(pushed.tag)}`;
  }
  if (resource.id === 'users.user.openshift.io') return 'its identities and tokens name it by its UID';
  if (resource.kind === 'CertificateSigningRequest') return 'a copy would be a request of ours, and not approved';
  return hasFinished(object) ? 'it has finished, and a copy would run again' : undefined;
}

export function hasFinished(object: KubeObject): boolean {
  if (['completionTime', 'completionTimestamp'].some((key) => valueAt(object, ['status', key]))) return true;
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

function isLoadBalancer(object: KubeObject): boolean {
  return object.kind === 'Service' && valueAt(object, ['spec', 'type']) === 'LoadBalancer';
}

function remedyForDelete(ref: Ref, current: Secret): RemedyOrLack {
  const annotations = current.metadata.annotations ?? {};
  if (HOLDS_MORE_THAN_ITSELF.includes(ref.resource.kind))
    return { lacking: `what a ${ref.resource.kind} holds goes with it` };
  if (startsKeyRotation(ref)) return { lacking: 'it starts a key rotation' };
  if (ref.resource.id === pods.id && isKept(current)) return 'none';
  if (MACHINE_KEEPERS.includes(ref.resource.kind)) return { lacking: 'its machines go with it' };
  const isIssued = current.type === 'kubernetes.io/dockercfg' && ISSUED_BY_CLUSTER.some((key) => key in annotations);
  const harmless = [HOLD_FINALIZER, ...(isIssued ? [LEGACY_TOKEN_FINALIZER] : [])];
  const finalizers = current.metadata.finalizers?.filter((each) => !harmless.includes(each)) ?? [];
  if (finalizers.length > 0)
    return { lacking: `more than the object may go, since it has the finalizer ${finalizers.join(', ')}` };
  if (isLoadBalancer(current)) return { lacking: 'its load balancer may come back at another address' };
  const lacking = whatCopyLacks(ref, current);
  if (lacking) return { lacking };
  if (ref.resource.id === secrets.id) {
    if (isIssued) return 'none';
    if (current.type === TOKEN_TYPE) return annotations['kubernetes.io/created-by'] === TOKEN_ISSUER ? 'none' : 'token';
  }
  // A ConfigMap that holds nothing but a leader's record would only keep the next leader waiting.
  const isLock = ref.resource.id === configMaps.id && LEADER_ANNOTATION in annotations && !current.data;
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

/** Why setting this field back would not bring back what its change has done. */
function whyOneWay({ resource }: Ref, { path, before, after }: FieldChange): string | undefined {
  const [part, field = ''] = path;
  if (part !== 'spec') return undefined;
  if (resource.id === clusterVersions.id && !REVERSIBLE_IN_RELEASE.includes(field))
    return 'an upgrade cannot be called off';
  if (resource.kind === 'FeatureGate') return 'a feature set cannot be turned off';
  if (resource.kind === 'CustomResourceDefinition') return 'what its new schema prunes or stops serving is lost';
  if (resource.kind === 'PersistentVolumeClaim') return 'a volume does not shrink or unbind';
  if (MACHINE_KEEPERS.includes(resource.kind) && (field === 'replicas' || resource.kind !== 'MachineSet'))
    return 'machines are deleted for this change or for its undo, and we cannot know which';
  if (field === 'managementState' && after === 'Removed') return 'the operator then deletes its operand';
  const isRaised = typeof before === 'number' && typeof after === 'number' && before > 0 && after > before;
  const retention = path.find((key) => RETENTION.test(key));
  return retention && !isRaised ? `what ${retention} no longer keeps is deleted` : undefined;
}

function remedyForPatch({ ref }: PatchAction, current: Secret, after: Secret): RemedyOrLack {
  const changes = changedContent(current, after);
  const touches = (...path: string[]) =>
    changes.some((change) => path.every((key, index) => change.path[index] === key));
  if (ref.resource.id === apiServers.id && touches('spec', 'encryption'))
    return { lacking: 'a cluster that has been encrypted keeps its keys' };
  const oneWay = changes.map((change) => whyOneWay(ref, change)).find(Boolean);
  if (oneWay) return { lacking: oneWay };
  if (isLoadBalancer(current) && !isLoadBalancer(after))
    return { lacking: 'its load balancer may come back at another address' };
  if (deletesClaims(current, after))
    return { lacking: 'it deletes the claims of the pods that go, by its policy whenScaled: Delete' };
  const hasSelector = (service: KubeObject) => valueAt(service, ['spec', 'selector']) !== undefined;
  if (ref.resource.id === 'services' && !hasSelector(current) && hasSelector(after))
    return { lacking: 'with a selector, the endpoints controller overwrites its Endpoints' };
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

export function remedyOrLack(action: Action, current: KubeObject, after: KubeObject | undefined): RemedyOrLack {
  if (action.verb === 'patch' && action.hold) return remedyForHold(action, current);
  if (action.irreversible) return 'none';
  if (action.verb === 'create') return 'remove';
  if (action.verb === 'delete' && action.options?.propagationPolicy === 'Orphan')
    return { lacking: 'its dependents lose their owner' };
  if (action.verb === 'delete') return remedyForDelete(action.ref, current);
  return remedyForPatch(action, current, after ?? patched(current, action.patch));
}

/**
 * Refuses an action that is harmful, or that has no undo and does not say so. `after` is what the server would make of
 * a patch, where it has been asked.
 */
export function remedyFor(action: Action, current: KubeObject | undefined, after?: KubeObject): Remedy {
  refuseHarm(action);
  const remedy = remedyOrLack(action, current ?? { metadata: { name: action.ref.name } }, after);
  if (typeof remedy === 'string') return remedy;
  throw new NoUndo(action, remedy.lacking);
}

export class NoUndo extends InputError {
  constructor(
    { verb, ref }: Action,
    readonly why: string,
  ) {
    super(
      `To ${verb} ${describeRef(ref)} has no undo: ${why}. Pass { irreversible: true } to that step, and declare the scenario irreversible.`,
    );
  }
}
