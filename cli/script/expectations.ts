import { valueAt } from '../../core/base/tree.js';
import { CREATED_BY } from '../../core/faults/journal.js';
import { driftedFields } from '../../core/engine/drift.js';
import type { Driver } from '../../core/engine/driver.js';
import { FieldOwners } from '../../core/kube/field-owners.js';
import { isKubernetes, isPerson } from '../../core/kube/managed-fields.js';
import { events, groupOf, leases, pathOf, pods, type Ref, locatorOf } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { LEADER_ANNOTATION } from '../../core/openshift/leader-record.js';
import type { Operator } from '../../core/openshift/operators/operator.js';
import { isOperatorPod } from '../../core/openshift/pods.js';
import { apiServers } from '../../core/openshift/resources.js';
import { belongsToRevision } from '../../core/openshift/revisions.js';
import { toolsFor } from '../../helpers/run-body.js';
import { EXPECTATIONS } from '../../helpers/subject.js';
import type { Transcript, Written } from './transcript.js';

/** An assertion of the public API, as data, so that it can be both met and saved in a spec. */
export type ImpliedAssertion =
  | { to: 'toHeal'; object: Ref; by: string | undefined; fieldManagers: string[] }
  | { to: 'toBeRecreated'; object: Ref }
  | { to: 'toLeadFromNewPod' | 'toFinishEncrypting' | 'toGoQuiet'; operator: string }
  | { to: 'toKeep' };

/** An administrator's settings are theirs to change, whoever wrote the defaults. */
function isSetting({ operators }: Driver, ref: Ref, { metadata }: KubeObject): boolean {
  const isConfig =
    groupOf(ref.resource.apiVersion) === 'config.openshift.io' && ref.resource.kind !== 'ClusterOperator';
  const isCreateOnly = metadata.annotations?.['release.openshift.io/create-only'] === 'true';
  return isConfig || isCreateOnly || operators.configuredBy(ref.resource.id, ref) !== undefined;
}

/** Who has to put an object right, if anyone: the operator that made it, or that manages a field that was changed. */
function healingOf(driver: Driver, { action, before, after }: Written): ImpliedAssertion | undefined {
  const { operators, state } = driver;
  const { ref, verb } = action;
  const original = state.original(ref);
  if (!original || verb === 'create' || [pods.id, events.id].includes(ref.resource.id) || belongsToRevision(original))
    return undefined;
  if (verb === 'patch' && isSetting(driver, ref, original)) return undefined;
  // What the script has made itself, nobody owes it.
  if (before?.metadata.annotations?.[CREATED_BY] === driver.runId) return undefined;

  const drifted = after ? driftedFields(original, [], after, state.time, () => '') : [];
  const changed = drifted.flatMap(({ managers = [] }) => managers);
  const answersFor = (isTheirs: (manager: string) => boolean) => {
    const owners = new FieldOwners(original, isTheirs);
    const isOwed = verb === 'delete' ? owners.isCreator() || owners.isSoleWriter() : changed.some(isTheirs);
    return isOwed ? [...new Set(owners.managers)] : undefined;
  };
  const writers = original.metadata.managedFields?.flatMap(({ manager }) => operators.managing(manager) ?? []) ?? [];
  for (const operator of [...operators.disturbedBy(ref, original), ...writers]) {
    const fieldManagers = answersFor((manager) => operators.isManagerOf(operator, manager));
    if (!fieldManagers) continue;
    // A leader's record is never the same twice.
    if (ref.resource.id === leases.id || LEADER_ANNOTATION in (original.metadata.annotations ?? {}))
      return verb === 'delete' && ref.name === operator.lock && ref.resource.id === leases.id
        ? { to: 'toBeRecreated', object: ref }
        : undefined;
    return { to: 'toHeal', object: ref, by: operator.name, fieldManagers };
  }
  // An operator that we know nothing of still signs what it controls.
  const isControlled = original.metadata.ownerReferences?.some(({ controller }) => controller);
  const fieldManagers = isControlled
    ? answersFor((manager) => !isPerson(manager) && !isKubernetes(manager))
    : undefined;
  return fieldManagers && { to: 'toHeal', object: ref, by: undefined, fieldManagers };
}

function turnsEncryptionOn({ action }: Written, { state }: Driver): boolean {
  if (action.ref.resource.id !== apiServers.id) return false;
  const typeIn = (object: unknown) => valueAt(object, ['spec', 'encryption', 'type']) || 'identity';
  const type = typeIn(state.now.get(action.ref));
  return type !== 'identity' && type !== typeIn(state.original(action.ref));
}

/** What has to follow from a script's writes. There is nothing if they concern no operator. */
export function expectationsOf(driver: Driver, transcript: Transcript, declared: string[] = []): ImpliedAssertion[] {
  const { operators, state } = driver;
  const { writes } = transcript;
  const latest = [...new Map(writes.map((each) => [pathOf(each.action.ref), each])).values()];
  const encrypting = writes.some((each) => turnsEncryptionOn(each, driver))
    ? operators.found.filter(({ encrypts }) => encrypts.length > 0)
    : [];
  const disturbed = new Set<Operator>([
    ...declared.flatMap((name) => operators.named(name) ?? []),
    ...transcript.touched.flatMap((ref) => operators.disturbedBy(ref, state.original(ref))),
    ...encrypting,
  ]);
  const isRestarted = (operator: Operator) =>
    writes.some(
      ({ action, before }) =>
        action.verb === 'delete' && action.ref.resource.id === pods.id && before && isOperatorPod(before, operator),
    );
  const running = [...disturbed].filter(({ deployment }) => deployment);
  return [
    // An operator repairs nothing until it is back.
    ...running.filter(isRestarted).map(({ name }): ImpliedAssertion => ({ to: 'toLeadFromNewPod', operator: name })),
    ...latest.flatMap((each) => healingOf(driver, each) ?? []),
    ...encrypting.map(({ name }): ImpliedAssertion => ({ to: 'toFinishEncrypting', operator: name })),
    ...running.map(({ name }): ImpliedAssertion => ({ to: 'toGoQuiet', operator: name })),
    ...(running.length < disturbed.size ? [{ to: 'toKeep' } as const] : []),
  ];
}

export function meet(driver: Driver, expectation: ImpliedAssertion): Promise<void> {
  const { cluster } = toolsFor(driver);
  if (expectation.to === 'toKeep') return cluster[EXPECTATIONS]().toKeep();
  if ('operator' in expectation) {
    const operator = cluster.operator(expectation.operator)[EXPECTATIONS]();
    return expectation.to === 'toGoQuiet' ? operator.toGoQuiet({ for: 'quiet' }) : operator[expectation.to]();
  }
  const object = cluster.object(locatorOf(expectation.object))[EXPECTATIONS]();
  if (expectation.to === 'toBeRecreated') return object.toBeRecreated({ within: 'leaderLock' });
  const { by, fieldManagers } = expectation;
  return object.toHeal({ ...(by && { by: cluster.operator(by) }), fieldManagers });
}
