import { valueAt } from '../base/tree.js';
import type { Action } from '../faults/action.js';
import { runsHostPod } from '../faults/host-access.js';
import type { DriftedField, LandedFault } from '../history/entries.js';
import { FieldOwners } from '../kube/field-owners.js';
import { isKubernetes, isPerson } from '../kube/managed-fields.js';
import { events, groupOf, leases, pods, type Ref } from '../kube/resources.js';
import type { KubeObject, Pod } from '../kube/types.js';
import type { Deadlines } from '../openshift/deadlines.js';
import { isIssuedByCluster } from '../openshift/issued.js';
import { LEADER_ANNOTATION } from '../openshift/leader-record.js';
import type { OperatorIndex } from '../openshift/operators/operator-index.js';
import type { Operator } from '../openshift/operators/operator.js';
import { clusterVersionOperator } from '../openshift/operators/overrides.js';
import { isSpent } from '../openshift/pods.js';
import { clusterOperators, clusterVersion } from '../openshift/resources.js';
import { belongsToRevision } from '../openshift/revisions.js';
import type { ClusterState } from '../openshift/state.js';

/** A write that has landed, and what it did. */
export interface Written {
  action: Action;
  /** The object before the scenario's first write to it. There is none if the scenario made it. */
  original: KubeObject | undefined;
  after: KubeObject | undefined;
  /** How `after` differs from `original`: in all, and in the fields that had a manager. */
  drifted: DriftedField[];
  driftedManaged: DriftedField[];
}

export interface Surroundings {
  operators: OperatorIndex;
  deadlines: Deadlines;
  now: ClusterState;
  /** Whether an operator has said, in its log or an Event, that it created the object. */
  wasAnnounced: boolean;
  /** Whether the scenario has made this node unschedulable. */
  isCordoned(node: string): boolean;
}

export type FaultKind = Omit<LandedFault, 'object' | 'verb' | 'sentAt' | 'line' | 'generation'>;

const STIMULUS: FaultKind = { kind: 'stimulus' };

/** The field managers of all but the status. */
function managersOf({ metadata }: KubeObject): string[] {
  return [...new Set(metadata.managedFields?.flatMap(({ manager = '', subresource }) => (subresource ? [] : manager)))];
}

const isProgram = (manager: string) => !isPerson(manager) && !isKubernetes(manager);

/** An administrator's settings are theirs to change, whoever wrote the defaults. */
function isSetting(operators: OperatorIndex, ref: Ref, { metadata }: KubeObject): boolean {
  const isConfig =
    groupOf(ref.resource.apiVersion) === 'config.openshift.io' && ref.resource.id !== clusterOperators.id;
  const isCreateOnly = metadata.annotations?.['release.openshift.io/create-only'] === 'true';
  return isConfig || isCreateOnly || operators.configuredBy(ref.resource.id, ref) !== undefined;
}

/** Nobody owes such an object back under its name: an Event, an issued pull Secret, an old lock, or what is overridden. */
function isNotKept({ resource, namespace = '', name }: Ref, original: KubeObject, { now }: Surroundings): boolean {
  const isOverridden = now
    .get(clusterVersion)
    ?.spec?.overrides?.some(
      (each) =>
        each.unmanaged && each.kind === resource.kind && each.name === name && (each.namespace ?? '') === namespace,
    );
  const isLock = LEADER_ANNOTATION in (original.metadata.annotations ?? {});
  return resource.id === events.id || isLock || isIssuedByCluster(original) || isOverridden === true;
}

/** A static pod's mirror is no pod, one that has done its work has no successor, and a drained node gets no guard pod. */
function needsSuccessor(pod: Pod, surroundings: Surroundings): boolean {
  const { annotations, ownerReferences = [] } = pod.metadata;
  const controller = ownerReferences.find((owner) => owner.controller);
  if (annotations?.['kubernetes.io/config.mirror'] || isSpent(pod) || controller?.kind === 'Job') return false;
  if (pod.spec?.restartPolicy === 'Never' || belongsToRevision(pod)) return false;
  return controller !== undefined || !surroundings.isCordoned(pod.spec?.nodeName ?? '');
}

/** Who answers for the write: whoever made the object, or manages a field that was changed. */
function answersFor({ action, driftedManaged }: Written, original: KubeObject, isTheirs: (manager: string) => boolean) {
  const changesTheirs = driftedManaged.some(({ managers = [] }) => managers.some(isTheirs));
  return changesTheirs ? 'manages' : new FieldOwners(original, isTheirs).hasMade(action.ref.resource.kind) && 'made';
}

function deletesReport({ verb, ref }: Action): boolean {
  return verb === 'delete' && ref.resource.id === clusterOperators.id;
}

function owingOperator(written: Written, original: KubeObject, { operators, wasAnnounced }: Surroundings) {
  const { ref } = written.action;
  const residents = operators.disturbedBy(ref, original);
  const candidates = [...residents, ...managersOf(original).flatMap((manager) => operators.managing(manager) ?? [])];
  const answer = (operator: Operator) => answersFor(written, original, (each) => operators.isManagerOf(operator, each));
  const isReport =
    ref.resource.id === clusterOperators.id || operators.configuredBy(ref.resource.id, ref) !== undefined;
  const isStatus = written.action.verb === 'patch' && written.action.subresource === 'status';
  if ((isReport && isStatus) || deletesReport(written.action)) return residents[0];
  // One operator makes an empty, labelled ConfigMap, and another fills it with a CA bundle.
  const isAnyOperator = (manager: string) => candidates.some((operator) => operators.isManagerOf(operator, manager));
  const isJointWork = new FieldOwners(original, isAnyOperator).hasMade(ref.resource.kind);
  return (
    candidates.find((operator) => answer(operator) === 'manages') ??
    candidates.find(answer) ??
    (isJointWork ? candidates[0] : undefined) ??
    (wasAnnounced ? operators.in(ref.namespace, ref.name) : undefined)
  );
}

/** How long the repair may take, where that is not the deadline `heal`. */
function deadlineFor({ action }: Written, owing: Operator | undefined, { deadlines }: Surroundings) {
  const { verb, ref } = action;
  // Some operators never create their ClusterOperator, and wait for the cluster-version operator to do so.
  if (owing?.name === clusterVersionOperator.name || deletesReport(action)) return deadlines.clusterVersionPass;
  if (verb === 'delete' && ref.resource.id === pods.id) return deadlines.podStart;
  return ref.resource.id === leases.id ? deadlines.leaderLock : undefined;
}

/** Whether a write is damage, a stimulus or opaque, and who has to put damage right. It goes by `managedFields`. */
export function kindOfFault(written: Written, surroundings: Surroundings): FaultKind {
  const { action, original, after, drifted, driftedManaged } = written;
  const { ref, verb } = action;
  const { operators } = surroundings;
  if (!original) return verb === 'create' && runsHostPod(after) ? { kind: 'opaque' } : STIMULUS;
  if (isNotKept(ref, original, surroundings)) return STIMULUS;
  const isPodDeletion = verb === 'delete' && ref.resource.id === pods.id;
  if (isPodDeletion && !needsSuccessor(original, surroundings)) return STIMULUS;
  if (verb !== 'delete') {
    const changesSetting = !(verb === 'patch' && action.subresource) && isSetting(operators, ref, original);
    const changesPersons =
      driftedManaged.length > 0 && driftedManaged.every(({ managers }) => managers?.every(isPerson));
    if (drifted.length === 0 || changesSetting || changesPersons || ref.resource.id === leases.id) return STIMULUS;
  }

  const owing = owingOperator(written, original, surroundings);
  const resident = operators.in(ref.resource.kind === 'Namespace' ? ref.name : ref.namespace, ref.name);
  const isControlled = original.metadata.ownerReferences?.some(({ controller }) => controller) === true;
  // An operator that we know nothing of still signs what it controls.
  const isSigned = isControlled && Boolean(answersFor(written, original, isProgram));
  const isLeaders = ref.resource.id === leases.id && Boolean(valueAt(original, ['spec', 'holderIdentity']));
  const isPersons = new FieldOwners(original, isPerson).hasMade(ref.resource.kind);
  if (!owing && !isSigned && !isLeaders && (!resident || isPersons)) return STIMULUS;

  const all = managersOf(original).filter((manager) => !isPerson(manager));
  const changed = driftedManaged.flatMap(({ managers = [] }) => managers);
  const own = all.filter((manager) => owing && operators.isManagerOf(owing, manager));
  const ownsContent = new FieldOwners(original, (manager) => own.includes(manager)).ownsContent();
  const managers = ownsContent ? all.filter((each) => own.includes(each) || changed.includes(each)) : all;
  // Nothing restores the cluster-version operator's own Deployment, and a revision's copy is never made again.
  const isOwnDeployment =
    ref.resource.kind === 'Deployment' && owing?.home === ref.namespace && owing?.deployment === ref.name;
  const isOwed = (owing !== undefined || isSigned || (isPodDeletion && isControlled)) && !isOwnDeployment;
  return {
    kind: 'damage',
    operator: (owing ?? resident)?.name,
    managers,
    isOwed: isOwed && !belongsToRevision(original),
    within: deadlineFor(written, owing, surroundings),
    isHeld:
      verb === 'patch' &&
      (action.hold === true || (valueAt(after, ['immutable']) && !valueAt(original, ['immutable'])) === true),
    isShared: deletesReport(action) || managersOf(original).some((manager) => !managers.includes(manager)),
  };
}
