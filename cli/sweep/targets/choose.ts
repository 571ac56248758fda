import { hasData } from '../../../core/kube/data.js';
import { deployments, groupOf, type Ref } from '../../../core/kube/resources.js';
import { revisionOfCopy } from '../../../core/openshift/names.js';
import { isFromRelease } from '../../../core/openshift/operators/find-deployment.js';
import type { OperatorIndex } from '../../../core/openshift/operators/operator-index.js';
import type { Operator } from '../../../core/openshift/operators/operator.js';
import { SHARED_NAMESPACES } from '../../../core/openshift/operators/overrides.js';
import { isRelated } from '../../../core/openshift/operators/related.js';
import { sharesValues } from '../../../core/engine/values.js';
import { belongsToRevision } from '../../../core/openshift/revisions.js';
import { isIncidental, whyExcluded } from './exclusions.js';
import { FieldOwners } from '../../../core/kube/field-owners.js';
import type { Survey } from './source.js';
import type { Found, Spared, SweepTarget } from './target.js';

interface Clues extends Survey {
  operator: Operator;
  operators: OperatorIndex;
  /** The lab runs the operator with --real, and sees each of its writes. */
  hasFaultProxy?: boolean;
}

/** How many copies are targets, of an object that is published under one name in every namespace. */
const MOST_NAMESAKES = 2;

const isClusterSetting = ({ resource }: Ref) => groupOf(resource.apiVersion) === 'config.openshift.io';

/** The cluster's settings, and the resources of its operators. */
export function isSettings({ resource }: Ref): boolean {
  return /^(config|operator)\.openshift\.io$/.test(groupOf(resource.apiVersion));
}

/** The two objects in which an operator reports. */
export function isReport({ resource, name }: Ref, operator: Operator): boolean {
  if (resource.kind === 'ClusterOperator') return name === operator.name;
  return resource.id === operator.config?.resource.id && name === operator.config.name;
}

/** How the report names the objects of one name in all namespaces. */
export const namesakesOf = ({ resource, name }: Ref) => `${resource.kind} */${name}`;

const phrases = (candidates: Record<string, boolean>) => Object.keys(candidates).filter((phrase) => candidates[phrase]);

/** What shows that the operator writes this object. */
function weigh(found: Found, { operator, operators, announced, requests }: Clues, copies: Found[]): SweepTarget {
  const { ref, name, object } = found;
  const isManager = (manager: string) => operators.isManagerOf(operator, manager) || requests.managers.has(manager);
  const fields = new FieldOwners(object, isManager);
  const isConfig = ({ kind, name: owner }: { kind: string; name: string }) =>
    kind === operator.config?.resource.kind && owner === operator.config.name;
  const made = phrases({
    "was created by the operator, says the lab's audit log": requests.has('create', ref),
    "was created by the operator, says the operator's log or an Event": announced.has(`Created ${name}`),
    "has the operator's resource as its owner": object.metadata.ownerReferences?.some(isConfig) ?? false,
  });
  const updated = phrases({
    "was updated by the operator, says the lab's audit log": requests.has('update', ref) || requests.has('patch', ref),
    "was updated by the operator, says the operator's log or an Event": announced.has(`Updated ${name}`),
  });
  const isAtHome = operator.namespaces.includes(ref.resource.kind === 'Namespace' ? ref.name : (ref.namespace ?? ''));
  const related = phrases({
    "is among its ClusterOperator's related objects": isRelated(ref, operator) && fields.ownsAnything(),
  });
  // A manager is named after its binary, and many a binary is called "manager".
  const trustsManager =
    isAtHome ||
    made.length + updated.length + related.length > 0 ||
    (operator.source === 'ClusterVersion' && isFromRelease(object));
  const isManaged = trustsManager && fields.ownsAnything();
  const written = [...phrases({ "has fields of the operator's field manager": isManaged }), ...related, ...updated];
  const isMade = made.length > 0 || (isManaged && fields.hasMade(ref.resource.kind));
  const isOwned = isMade || (isManaged && (fields.ownsContent() || (isAtHome && ref.resource.kind === 'Namespace')));
  const isCopy = (copy: Found) =>
    copy.ref.resource.id === ref.resource.id &&
    copy.ref.namespace === ref.namespace &&
    revisionOfCopy(copy.ref.name, ref.name);
  return {
    ...found,
    role: isOwned ? 'owned' : 'input',
    why: [...made, ...written],
    isAtHome,
    managers: [...new Set(fields.managers)],
    otherManagers: fields.otherManagers,
    isMade,
    isWritten: made.length + written.length > 0,
    owns: (path) => isOwned && fields.owns(path),
    isRevisioned: copies.some(isCopy),
  };
}

/** Adds what shows that the operator reads this object. */
function asInput(target: SweepTarget, { requests }: Clues, owned: SweepTarget[]): SweepTarget {
  const { ref, object, isAtHome } = target;
  const isNear = isAtHome || SHARED_NAMESPACES.includes(ref.namespace ?? '') || requests.watches(ref);
  const feeds = isNear && hasData(object) ? owned.filter((each) => sharesValues(object, each.object)) : [];
  const read = phrases({
    [`has values that turn up in ${feeds[0]?.name}`]: feeds.length > 0,
    'is copied into each revision': target.isRevisioned,
    "is read by the operator, says the lab's audit log": requests.has('get', ref),
    "is watched by the operator, says the lab's audit log":
      requests.watches(ref) && (isSettings(ref) || (isAtHome && hasData(object))),
  });
  return { ...target, why: [...target.why, ...read], isSetting: isSettings(ref) };
}

/** Two API groups have a kind Console, and a case's id is made of its object's name. So all but the first get their group added. */
function withDistinctNames(targets: SweepTarget[]): SweepTarget[] {
  const isOthersResource = ({ role, ref }: SweepTarget) => role === 'input' && !isClusterSetting(ref);
  const byPrecedence = targets.toSorted((a, b) => Number(isOthersResource(a)) - Number(isOthersResource(b)));
  return targets.map((target) =>
    byPrecedence.find(({ name }) => name === target.name) === target
      ? target
      : { ...target, name: target.name.replace(' ', `.${groupOf(target.ref.resource.apiVersion)} `) },
  );
}

/** The objects that the operator owns or reads. Nothing here knows any one operator. */
export function chooseTargets(clues: Clues): { targets: SweepTarget[]; spared: Spared[] } {
  const { operator, inventory, requests } = clues;
  const running = inventory.find(
    ({ ref }) =>
      ref.resource.id === deployments.id && ref.namespace === operator.home && ref.name === operator.deployment,
  )?.object;
  const copies = inventory.filter(
    ({ ref, object }) => ref.namespace === operator.namespace && belongsToRevision(object),
  );
  const isPartOfAnother = ({ ref, object }: Found) =>
    requests.has('create', ref) && Boolean(object.metadata.ownerReferences?.length);
  // The audit log shows every resource in which it reports, whatever that is called.
  const isOwnReport = (found: Found) =>
    isReport(found.ref, operator) ||
    (requests.has('status', found.ref) &&
      found.ref.resource.apiVersion.includes('.') &&
      !isClusterSetting(found.ref) &&
      !isPartOfAnother(found));
  const weighed = inventory
    .filter((found) => !isIncidental(found) && !isOwnReport(found))
    .map((found) => weigh(found, clues, copies));
  const owned = weighed.filter(({ role }) => role === 'owned');
  const reports = inventory.filter(isOwnReport).map((found): SweepTarget => {
    const owns = ([field]: string[]) => field === 'status';
    const why = ['is where the operator reports'];
    return {
      ...found,
      role: 'owned',
      why,
      isAtHome: false,
      isMade: false,
      managers: [],
      otherManagers: [],
      isWritten: true,
      owns,
      isRevisioned: false,
      isOwnResource: clues.hasFaultProxy === true && !isClusterSetting(found.ref),
    };
  });
  const inputs = weighed
    .filter(({ role }) => role === 'input')
    .map((target) => asInput(target, clues, owned))
    .filter(({ why }) => why.length > 0);

  const choice = { targets: reports, spared: [] as Spared[] };
  const namesakes = new Map<string, number>();
  for (const target of [...owned, ...inputs]) {
    const { ref, name, isAtHome } = target;
    const reason = whyExcluded(target, operator, running);
    const everywhere = namesakesOf(ref);
    const earlier = isAtHome || reason ? 0 : (namesakes.get(everywhere) ?? 0);
    if (!isAtHome && !reason) namesakes.set(everywhere, earlier + 1);
    if (reason) choice.spared.push({ object: name, reason });
    else if (earlier < MOST_NAMESAKES) choice.targets.push(target);
    else if (earlier === MOST_NAMESAKES)
      choice.spared.push({
        object: everywhere,
        reason: `Those of ${MOST_NAMESAKES} other namespaces stand for the rest.`,
      });
  }
  return { ...choice, targets: withDistinctNames(choice.targets) };
}
