import type { Action } from '../faults/action.js';
import { configMaps, pods, type Ref } from '../kube/resources.js';
import { PROBE } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { isReady } from '../openshift/pods.js';
import { clusterVersion } from '../openshift/resources.js';
import type { ClusterState } from '../openshift/state.js';
import { worksInPasses } from './activity.js';
import type { ScenarioState } from './driver.js';

const NUDGE = 'ocp-recovery.io/nudge';

/** A change of overrides starts a pass. This one is for an object that does not exist, and overrides nothing. */
function override(state: ClusterState, { home }: Operator, word: string): Action {
  const others = state.get(clusterVersion)?.spec?.overrides?.filter(({ name }) => !name?.startsWith(PROBE)) ?? [];
  const ours = { group: '', kind: 'ConfigMap', namespace: home, name: `${PROBE}-${word}`, unmanaged: false };
  return { verb: 'patch', ref: clusterVersion, patch: { spec: { overrides: [...others, ours] } } };
}

/**
 * Harmless writes to the kinds of object that an operator's controllers watch. The first is needed, and the others are
 * made where we may. `word` must be new, or an object that quotes it could go back and forth.
 */
export function nudgesFor(
  { now, repairOf }: Pick<ScenarioState, 'now' | 'repairOf'>,
  operator: Operator,
  word: string,
  isLab: boolean,
): Action[] {
  if (worksInPasses(operator)) return [override(now, operator, word)];
  const { config, namespace } = operator;
  const touch = (ref: Ref): Action => ({ verb: 'patch', ref, patch: { metadata: { annotations: { [NUDGE]: word } } } });
  // A nudge must not mix with a fault.
  const isFree = (ref: Ref) => now.get(ref) !== undefined && repairOf(ref) === undefined;
  // A controller syncs each resource of its kind apart. On a cluster, the others may be anybody's.
  const siblings = config && isLab ? now.list(config).map(({ metadata: { name } }) => ({ ...config, name })) : [];
  const actions = (config ? [config, ...siblings.filter(({ name }) => name !== config.name)] : [])
    .filter(isFree)
    .map(touch);
  if (!namespace) return actions;

  const probe = { resource: configMaps, namespace, name: PROBE };
  const pod = now
    .list({ resource: pods, namespace })
    .filter((each) => isReady(each) && !each.metadata.deletionTimestamp)
    .map(({ metadata: { name } }) => ({ resource: pods, namespace, name }))
    .find(isFree);
  const create: Action = { verb: 'create', ref: probe, object: { metadata: { namespace, name: PROBE } } };
  return [now.get(probe) ? touch(probe) : create, ...actions, ...(pod ? [touch(pod)] : [])];
}
