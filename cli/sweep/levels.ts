import { valueAt } from '../../core/base/tree.js';
import { DERIVED, ownersOf } from '../../core/faults/dependents.js';
import { isTrustAnchor } from '../../core/faults/harm.js';
import { remedyOrLack } from '../../core/faults/remedy.js';
import { dataOf, hasData } from '../../core/kube/data.js';
import { certificatesIn, isPem } from '../../core/kube/key-material.js';
import { programOf } from '../../core/kube/managed-fields.js';
import { groupOf, type Ref } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { SHARED_NAMESPACES } from '../../core/openshift/operators/overrides.js';
import { NODE_GROUPS } from '../../core/openshift/operators/related.js';
import type { Case } from './cases.js';
import { isSettings } from './targets/choose.js';
import type { Found } from './targets/target.js';
import { textOf } from '../../core/engine/values.js';

/** How far a sweep may go. Each level allows what the ones before it do. */
export type Level = 'default' | 'irreversible' | 'lab';

/** No workload, traffic or login stops while one of these is away. */
const HARMLESS_KINDS = ['ConfigMap', 'PodDisruptionBudget', 'PodMonitor', 'PrometheusRule', 'ServiceMonitor'];
const AUTHORITY_NAME = /(^|-)(ca|signer|signing)(-|$)/;

/** What is known around a case. */
export interface Surroundings {
  operator: Operator;
  inventory: Found[];
}

function holdsKeyMaterial(object: KubeObject): boolean {
  return object.kind === 'Secret' || 'binaryData' in object || Object.values(dataOf(object)).some(isPem);
}

/** A CA that is made anew looks like a clean recovery, and locks out all who trust the old one. */
function mayBeTrusted({ ref, object }: Found, { staticPods }: Operator): boolean {
  if (!hasData(object)) return /PKI|Certificate|Issuer/.test(ref.resource.kind);
  const values = Object.values(dataOf(object));
  const isAuthority = values.some((text) => certificatesIn(text)[0]?.ca);
  // Whatever key an operator of static pods has, the API server signs with, serves with or admits by.
  return isTrustAnchor(ref) || isAuthority || AUTHORITY_NAME.test(ref.name) || (staticPods && holdsKeyMaterial(object));
}

/** An operator that writes the nodes' configuration makes it from its other objects, and applies it through its workloads. */
function feedsNodes({ ref, object }: Found, { operator, inventory }: Surroundings): boolean {
  const isOfNodes = ({ resource }: Ref) => NODE_GROUPS.test(groupOf(resource.apiVersion));
  const isWritten = ({ metadata }: KubeObject) =>
    metadata.managedFields?.some(({ manager = '' }) => operator.managers?.includes(programOf(manager)));
  if (isOfNodes(ref)) return true;
  const isSource = hasData(object) || valueAt(object, ['spec', 'template']) !== undefined;
  return isSource && inventory.some((each) => isOfNodes(each.ref) && isWritten(each.object));
}

/** All that the garbage collector would delete along with it, apart from what a controller derives from its owner. */
function dependentsOf({ object }: Found, inventory: Found[]): Found[] {
  const doomed = new Map([[object.metadata.uid, undefined as Found | undefined]]);
  for (const uid of doomed.keys())
    for (const found of inventory)
      if (uid && ownersOf(found.object.metadata).includes(uid)) doomed.set(found.object.metadata.uid, found);
  return [...doomed.values()].flatMap((found) =>
    found && !DERIVED.has(found.ref.resource.id) && !/^(Pod|ReplicaSet)$/.test(found.ref.resource.kind) ? found : [],
  );
}

/** The kubelet keeps a pod's token for most of an hour, and the server refuses it once its account is made anew. */
export function locksPodsOut({ target: { ref }, action }: Case, inventory: Found[]): boolean {
  const usesIt = ({ ref: { namespace }, object }: Found) =>
    namespace === ref.namespace &&
    [['spec'], ['spec', 'template', 'spec']].some(
      (path) => valueAt(object, [...path, 'serviceAccountName']) === ref.name,
    );
  return action.verb === 'delete' && ref.resource.kind === 'ServiceAccount' && inventory.some(usesIt);
}

function whyLabOnly(found: Found, around: Surroundings): string | undefined {
  const { operator } = around;
  const { namespace, resource, name } = found.ref;
  if (isSettings(found.ref)) return "it is one of the cluster's settings";
  if (namespace && SHARED_NAMESPACES.includes(namespace)) return `the whole cluster reads what is in ${namespace}`;
  const place = resource.kind === 'Namespace' ? name : namespace;
  if (place && !operator.namespaces.includes(place)) return "it is in another's namespace";
  if (feedsNodes(found, around)) return "it feeds the nodes' configuration";
  return mayBeTrusted(found, operator) ? 'the API server or its clients may trust a key or CA in it' : undefined;
}

function whyCaseIsLabOnly(sweepCase: Case, around: Surroundings): string | undefined {
  const { target, action } = sweepCase;
  if (sweepCase.effect) return 'it changes what the operator has been asked to do';
  if (target.role === 'input') return "it is not the operator's own";
  if (around.operator.source === 'ClusterVersion' && !target.isAtHome) return "it is another operator's";
  if (action.verb === 'delete' && !target.isMade) return 'the operator did not make it';
  if (locksPodsOut(sweepCase, around.inventory)) return 'its pods would be locked out for up to an hour';
  for (const dependent of action.verb === 'delete' ? dependentsOf(target, around.inventory) : []) {
    const remedy = remedyOrLack({ verb: 'delete', ref: dependent.ref }, dependent.object, undefined);
    const why = whyLabOnly(dependent, around) ?? (typeof remedy === 'string' ? undefined : remedy.lacking);
    if (why) return `${dependent.name} would go with it, and ${why}`;
  }
  return whyLabOnly(target, around);
}

function whyNotByDefault({ target, isHarmless }: Case, { inventory, operator }: Surroundings): string | undefined {
  const { ref, object, otherManagers } = target;
  if (!HARMLESS_KINDS.includes(ref.resource.kind)) return `its kind is none of ${HARMLESS_KINDS.join(', ')}`;
  if (!target.isAtHome || !target.isMade) return 'the operator did not make it in its own namespace';
  if (holdsKeyMaterial(object)) return 'it may hold key material';
  const mountsIt = (found: Found) =>
    found.ref.namespace === ref.namespace && !hasData(found.object) && textOf(found.object).includes(`"${ref.name}"`);
  if (hasData(object) && ref.namespace === operator.home && !inventory.some(mountsIt))
    return "it may be the operator's only record of what it has done";
  if (otherManagers.length > 0) return `it has fields of ${[...new Set(otherManagers)].join(' and ')}`;
  if (object.metadata.finalizers?.length) return 'it has a finalizer';
  const [dependent] = inventory.filter((each) => ownersOf(each.object.metadata).includes(object.metadata.uid ?? ''));
  if (dependent) return `${dependent.name} depends on it`;
  return isHarmless ? undefined : 'a bad value can be rolled out before it is reconciled';
}

/** Why a case may not run at this level, if it may not. */
export function whySpared(sweepCase: Case, around: Surroundings, level: Level): string | undefined {
  if (level === 'lab') return undefined;
  const labOnly = whyCaseIsLabOnly(sweepCase, around);
  if (labOnly) return `It runs only in a lab, since ${labOnly}.`;
  const risk = level === 'default' ? whyNotByDefault(sweepCase, around) : undefined;
  return risk && `It needs --irreversible, since ${risk}.`;
}
