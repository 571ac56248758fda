import { formatDuration } from '../base/durations.js';
import { messageOf } from '../base/errors.js';
import { pause } from '../base/pause.js';
import { View } from '../history/view.js';
import type { Client } from '../kube/client.js';
import { deployments, pathOf, type Ref, type Scope } from '../kube/resources.js';
import type { Operator } from '../openshift/operators/operator.js';
import { rolloutUnderWay } from '../openshift/settled.js';
import type { Undone } from './undo.js';

const POLL = 1000;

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
  for (const { resource, namespace } of scopes) {
    for (const object of (await client.list({ resource, namespace }, { signal })).items)
      view.observe({ t: 0, resource: resource.id, type: 'ADDED', object });
  }
  return rolloutUnderWay(view, operator);
}

async function awaitRollout(operator: Operator, config: Scope, wait: RolloutWait): Promise<UndoRollout | undefined> {
  const { within, signal, waiting } = wait;
  const title = `Await the rollout of ${operator.name} that the undo started`;
  const unfinished = (why: string) => ({
    title,
    warning: `The undo started a rollout of ${operator.name}, which ${why}.`,
  });
  const look = () => lookAt(operator, [config, { resource: deployments, namespace: operator.namespace }], wait);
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

/** A nudge's annotation and the operator's own log level do not reach the operand. */
function changesOperand({ ref, outcome, paths, receipt }: Undone, config: Ref): boolean {
  if (!ref || outcome === 'failed' || !receipt || pathOf(ref) !== pathOf(config)) return false;
  return paths?.some((path) => path.startsWith('spec.') && path !== 'spec.operatorLogLevel') ?? true;
}

/** A static pod's revision begins up to a minute later, if at all, and the next preflight waits for that. */
function revisionToCome({ name }: Operator): UndoRollout {
  return {
    title: `Leave the rollout of ${name} to its operator`,
    warning: `The undo changed the settings of ${name}, so a new revision may still be rolling out.`,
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
    if (!config || !undone.some((each) => changesOperand(each, config))) continue;
    const rollout = staticPods ? revisionToCome(operator) : await awaitRollout(operator, config, wait);
    if (rollout) rollouts.push(rollout);
  }
  return rollouts;
}
