import { dataOf } from '../kube/data.js';
import { isPem } from '../kube/key-material.js';
import {
  configMaps,
  daemonSets,
  deployments,
  describeRef,
  pathOf,
  type Ref,
  type Resource,
  secrets,
} from '../kube/resources.js';
import type { KubeObject } from '../kube/types.js';
import type { Operator } from '../openshift/operators/operator.js';
import { belongsToRevision, latestRevision } from '../openshift/revisions.js';
import { type ClusterState, configIn } from '../openshift/state.js';
import type { ScenarioState } from './driver.js';
import { GARBAGE, spoiledKeys, textOf, tracesOf } from './values.js';

/** A bad value in what the operand runs on: the latest revision, a workload, or what one mounts. */
export interface Exposure {
  what: string;
  /** The operator only passes it on, unread. Whoever owns the input answers for that. */
  isRelayed: boolean;
}

type States = Pick<ScenarioState, 'now' | 'before'>;

function objectsOf(
  state: ClusterState,
  { namespace }: Operator,
  resources: Resource[],
): { ref: Ref; object: KubeObject }[] {
  return resources.flatMap((resource) =>
    state
      .list({ resource, namespace })
      .map((object) => ({ ref: { resource, namespace, name: object.metadata.name }, object })),
  );
}

/** What the operand gets of an object, if anything: its copy in the latest revision, or the object itself. */
function inUse({ now, before }: States, operator: Operator, ref: Ref, isInput: boolean): Ref | undefined {
  const copyIn = (state: ClusterState) => ({
    ...ref,
    name: `${ref.name}-${latestRevision(configIn(state, operator))}`,
  });
  if (ref.namespace !== operator.namespace) return undefined;
  if (before.get(copyIn(before))) return copyIn(now);
  const isUsed = objectsOf(before, operator, [deployments, daemonSets]).some(
    (workload) => pathOf(workload.ref) === pathOf(ref) || textOf(workload.object).includes(`"${ref.name}"`),
  );
  return isInput && isUsed ? ref : undefined;
}

/** Where the bad or missing values of a disturbed ConfigMap or Secret have got to. */
export function exposuresOf(
  states: States,
  operator: Operator,
  ref: Ref,
  original: KubeObject,
  isInput: boolean,
): Exposure[] {
  const { now, before } = states;
  const exposures: Exposure[] = [];
  const copy = inUse(states, operator, ref, false);
  const copied = copy && now.get(copy);
  const spoiled = copied ? spoiledKeys(original, copied) : [];
  if (copy && spoiled.length > 0)
    exposures.push({
      what: `${describeRef(copy)}, of the latest revision, has no good ${spoiled.join(', ')}`,
      isRelayed: isInput,
    });

  const source = now.get(ref);
  // Whoever has made the input anew has given it other values.
  if (!isInput || (source && spoiledKeys(original, source).length === 0)) return exposures;
  for (const fed of objectsOf(before, operator, [configMaps, secrets, deployments, daemonSets])) {
    const traces = tracesOf(original).filter((trace) => textOf(fed.object).includes(trace));
    if (traces.length === 0 || belongsToRevision(fed.object) || pathOf(fed.ref) === pathOf(ref)) continue;
    const used = inUse(states, operator, fed.ref, true);
    const object = used && now.get(used);
    // An input that is merely short of a value may mean it. One that has lost them all does not.
    if (!used || !object || traces.some((trace) => textOf(object).includes(trace))) continue;
    const wholes = Object.values(dataOf(fed.object)).map((value) => value.trim());
    exposures.push({
      what: `${describeRef(used)} has lost what it had from there`,
      isRelayed: traces.every((trace) => isPem(trace) || wholes.includes(trace)),
    });
  }
  return exposures;
}

/** An object of the operand's that still holds a garbled value, which has spread there from one of our faults. */
export function garbledIn(now: ClusterState, operator: Operator): Ref | undefined {
  return objectsOf(now, operator, [configMaps, secrets]).find(
    ({ object }) => !belongsToRevision(object) && textOf(object).includes(GARBAGE),
  )?.ref;
}
