import { groupOf, type Ref } from '../../kube/resources.js';
import type { Deployment } from '../../kube/types.js';
import { revisionOfCopy } from '../../openshift/names.js';
import type { Operator } from '../../openshift/operators/operator.js';
import { SHARED_NAMESPACES } from '../../openshift/operators/overrides.js';
import { hasData, isPartOf, sharesValues } from '../values.js';
import { belongsToRevision, isIncidental, whyExcluded } from './exclusions.js';
import { FieldOwners } from './managers.js';
import type { Requests } from './requests.js';
import type { Found, SweepTarget } from './target.js';

/** What there is to go by. */
export interface Clues {
  operator: Operator;
  /** Its Deployment. */
  running: Deployment | undefined;
  inventory: Found[];
  isManager: (manager: string) => boolean;
  announced: Set<string>;
  requests: Requests;
}

export interface Choice {
  targets: SweepTarget[];
  leftOut: { id: string; reason: string }[];
}

/** Of an object that is published under one name in every namespace. */
const MOST_NAMESAKES = 2;
/** An operator restarts when its feature gates change, and the others are no configuration. */
const NO_SETTINGS = ['FeatureGate', 'ClusterVersion', 'ClusterOperator'];

export function isSettings({ resource }: Ref): boolean {
  return groupOf(resource.apiVersion) === 'config.openshift.io' && !NO_SETTINGS.includes(resource.kind);
}

/** The two objects in which an operator reports. */
export function isReport({ resource, name }: Ref, operator: Operator): boolean {
  if (resource.kind === 'ClusterOperator') return name === operator.name;
  return resource.id === operator.config?.resource.id && name === operator.config.name;
}

const phrases = (candidates: Record<string, boolean>) => Object.keys(candidates).filter((phrase) => candidates[phrase]);

/** What shows that the operator writes this object. */
function weigh(found: Found, { operator, isManager, announced, requests }: Clues, copies: Found[]): SweepTarget {
  const { ref, name, object } = found;
  const fields = new FieldOwners(object, isManager);
  const isConfig = ({ kind, name: owner }: { kind: string; name: string }) =>
    kind === operator.config?.resource.kind && owner === operator.config.name;
  const made = phrases({
    "was created by the operator, says the lab's audit log": requests.has('create', ref),
    "was created by the operator, says the operator's log or an Event": announced.has(`Created ${name}`),
    "has the operator's resource as its owner": object.metadata.ownerReferences?.some(isConfig) ?? false,
  });
  const written = phrases({
    "has fields of the operator's field manager": fields.ownsAnything(),
    "was updated by the operator, says the lab's audit log": requests.has('update', ref) || requests.has('patch', ref),
    "was updated by the operator, says the operator's log or an Event": announced.has(`Updated ${name}`),
  });
  // A ConfigMap that is meant to be filled by another has nothing but a label at first.
  const isMade = made.length > 0 || fields.isCreator() || (ref.resource.kind === 'ConfigMap' && fields.isSoleWriter());
  const isOwnNamespace = ref.resource.kind === 'Namespace' && operator.namespaces.includes(ref.name);
  const isOwned = isMade || fields.ownsContent() || (isOwnNamespace && fields.ownsAnything());
  const isCopy = (copy: Found) =>
    copy.ref.resource.id === ref.resource.id &&
    copy.ref.namespace === ref.namespace &&
    revisionOfCopy(copy.ref.name, ref.name);
  return {
    ...found,
    role: isOwned ? 'owned' : 'input',
    why: [...made, ...written],
    isAtHome: operator.namespaces.includes(ref.namespace ?? ''),
    isMade,
    isWritten: made.length + written.length > 0,
    owns: (path) => isOwned && fields.owns(path),
    isRevisioned: copies.some(isCopy),
    isExactCopy: false,
    feeds: [],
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
  return { ...target, feeds, why: [...target.why, ...read] };
}

/** The objects that the operator owns or reads. Nothing here knows any one operator. */
export function chooseTargets(clues: Clues): Choice {
  const { operator, inventory, running } = clues;
  const copies = inventory.filter(
    ({ ref, object }) => ref.namespace === operator.namespace && belongsToRevision(object),
  );
  const isOthersReport = ({ resource }: Ref) =>
    NO_SETTINGS.includes(resource.kind) || groupOf(resource.apiVersion) === 'operator.openshift.io';
  const weighed = inventory
    .filter((found) => !isIncidental(found) && !isOthersReport(found.ref) && !isReport(found.ref, operator))
    .map((found) => weigh(found, clues, copies));
  const owned = weighed.filter(({ role }) => role === 'owned');
  const reports = inventory
    .filter(({ ref }) => isReport(ref, operator))
    .map((found): SweepTarget => {
      const owns = ([field]: string[]) => field === 'status';
      const why = ['is where the operator reports'];
      return {
        ...found,
        role: 'owned',
        why,
        isAtHome: false,
        isMade: false,
        isWritten: true,
        owns,
        isRevisioned: false,
        isExactCopy: false,
        feeds: [],
      };
    });
  const inputs = weighed
    .filter(({ role }) => role === 'input')
    .map((target) => asInput(target, clues, owned))
    .filter(({ why }) => why.length > 0);

  for (const target of owned)
    target.isExactCopy = inputs.some(
      ({ object }) => isPartOf(object, target.object) && isPartOf(target.object, object),
    );

  const choice: Choice = { targets: reports, leftOut: [] };
  const namesakes = new Map<string, number>();
  for (const target of [...owned, ...inputs]) {
    const { ref, name, isAtHome } = target;
    const reason = whyExcluded(target, operator, running);
    const everywhere = `${ref.resource.kind} */${ref.name}`;
    const earlier = isAtHome || reason ? 0 : (namesakes.get(everywhere) ?? 0);
    if (!isAtHome && !reason) namesakes.set(everywhere, earlier + 1);
    if (reason) choice.leftOut.push({ id: name, reason });
    else if (earlier < MOST_NAMESAKES) choice.targets.push(target);
    else if (earlier === MOST_NAMESAKES)
      choice.leftOut.push({
        id: everywhere,
        reason: `Those of ${MOST_NAMESAKES} other namespaces stand for the rest.`,
      });
  }
  return choice;
}
