import { formatDuration } from '../base/durations.js';
import { messageOf } from '../base/errors.js';
import { pause } from '../base/pause.js';
import { valueAt } from '../base/tree.js';
import { View } from '../history/view.js';
import type { Client } from '../kube/client.js';
import { deployments, describeRef, pathOf, type Ref, type Scope } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { rolloutUnderWay } from '../openshift/settled.js';
import type { Undone } from './undo.js';

const POLL = 1000;
/** The machine-config operator applies each of these to one node after another, as a rule with a reboot. */
const NODE_SETTINGS = /^(machine|kubelet|containerruntime)configs\.machineconfiguration\.openshift\.io$/;

export interface RolloutWait {
  client: Client;
  /** Milliseconds. */
  within: number;
  signal: AbortSignal;
  /** Hears what is still awaited. */
  waiting: (title: string, seen: string, left: number) => void;
}

export interface UndoRollout {
  title: string;
  /** Why it has not been seen to finish, if it has not. */
  warning?: string;
}

async function lookAt(
  operator: Operator,
  scopes: Scope[],
  { client, signal }: RolloutWait,
): Promise<string | undefined> {
  const view = new View();
  for (const scope of scopes) view.add(scope, (await client.list(scope, { signal })).items);
  return rolloutUnderWay(view, operator);
}

/** Says how far a workload has come in replacing its pods, unless it has finished or waits for a person. */
async function lookAtWorkload(ref: Ref, { client, signal }: RolloutWait): Promise<string | undefined> {
  const workload = await client.get(ref, { signal });
  const status = (key: string) => valueAt(workload, ['status', key]) as number | undefined;
  const strategy = (...path: string[]) => valueAt(workload, ['spec', 'updateStrategy', ...path]);
  const isHeldBack =
    valueAt(workload, ['spec', 'paused']) || strategy('type') === 'OnDelete' || strategy('rollingUpdate', 'partition');
  const observed = status('observedGeneration');
  if (isHeldBack || observed === undefined) return undefined;
  if (observed < (workload?.metadata.generation ?? 0)) return 'its controller has not seen the change';
  const all = status('desiredNumberScheduled') ?? status('replicas') ?? 0;
  const updated = status('updatedNumberScheduled') ?? status('updatedReplicas') ?? 0;
  return updated < all ? `${updated} of its ${all} pods are up to date` : undefined;
}

/** `look` says what is left of the rollout of `subject`, if anything. */
async function awaitRollout(
  subject: string,
  look: () => Promise<string | undefined>,
  wait: RolloutWait,
): Promise<UndoRollout | undefined> {
  const { within, signal, waiting } = wait;
  const title = `Await the rollout of ${subject} that the undo started`;
  const unfinished = (why: string) => ({
    title,
    warning: `The undo started a rollout of ${subject}, which ${why}.`,
  });
  const deadline = Date.now() + within;
  try {
    let seen = await look();
    if (!seen) return undefined;
    for (; seen; seen = await look()) {
      if (Date.now() > deadline) return unfinished(`had not finished after ${formatDuration(within)}: ${seen}`);
      waiting(title, seen, deadline - Date.now());
      await pause(POLL, signal);
    }
    return { title };
  } catch (error) {
    return unfinished(signal.aborted ? 'may still be running' : `could not be followed: ${messageOf(error)}`);
  }
}

/**
 * A nudge's annotation does not reach the operand. Nor does the operator's own log level reach a static pod, whereas
 * the operator of an API server replaces that server's pods after any change of its spec.
 */
function changesOperand({ ref, outcome, paths, receipt }: Undone, { config, staticPods }: Operator): boolean {
  if (!ref || !config || outcome === 'failed' || !receipt || pathOf(ref) !== pathOf(config)) return false;
  return paths?.some((path) => path.startsWith('spec.') && !(staticPods && path === 'spec.operatorLogLevel')) ?? true;
}

/** A static pod's revision begins up to a minute later, if at all, and the next preflight waits for that. */
function revisionToCome({ name }: Operator): UndoRollout {
  return {
    title: `Leave the rollout of ${name} to its operator`,
    warning: `The undo changed the settings of ${name}, so a new revision may still be rolling out.`,
  };
}

function rebootsToCome(ref: Ref): UndoRollout {
  return {
    title: `Leave the rollout of ${describeRef(ref)} to the machine-config operator`,
    warning: `The undo changed ${describeRef(ref)}, so nodes may still be rebooting.`,
  };
}

/** Taking back a setting can replace an operand's pods, as making it did. Whatever uses the cluster next needs those up. */
export async function awaitUndoRollouts(
  undone: Undone[],
  operators: Operator[],
  wait: RolloutWait,
): Promise<UndoRollout[]> {
  const rollouts: UndoRollout[] = [];
  for (const operator of operators) {
    const { config, staticPods } = operator;
    if (!config || !undone.some((each) => changesOperand(each, operator))) continue;
    const look = () => lookAt(operator, [config, { resource: deployments, namespace: operator.namespace }], wait);
    const rollout = staticPods ? revisionToCome(operator) : await awaitRollout(operator.name, look, wait);
    if (rollout) rollouts.push(rollout);
  }
  for (const { ref, receipt, paths = [] } of undone) {
    if (!ref || !receipt) continue;
    const isOnlyAnnotated = paths.length > 0 && paths.every((path) => path.startsWith('metadata.annotations'));
    if (NODE_SETTINGS.test(ref.resource.id) && !isOnlyAnnotated) rollouts.push(rebootsToCome(ref));
    if (ref.resource.apiVersion !== 'apps/v1' || ref.resource.kind === 'ReplicaSet') continue;
    if (!paths.some((path) => path.startsWith('spec.template.'))) continue;
    const rollout = await awaitRollout(describeRef(ref), () => lookAtWorkload(ref, wait), wait);
    if (rollout) rollouts.push(rollout);
  }
  return rollouts;
}
