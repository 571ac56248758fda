import { formatDuration } from '../base/durations.js';
import { quote } from '../base/text.js';
import { isObject, type Entry, type ObjectEntry } from '../history/entries.js';
import { deployments, pods } from '../kube/resources.js';
import type { Deployment, Pod } from '../kube/types.js';
import { containersOf, isOperatorPod, isReady, isSpent } from '../openshift/pods.js';
import { conditionOf, describeCondition } from '../openshift/resources.js';
import type { CheckContext } from './check.js';

const WORKLOAD_KINDS = ['ReplicaSet', 'DaemonSet', 'StatefulSet', 'Node'];

/** Jobs, installers and the catalogs that users add are not what an operator runs on. */
function isMeantToRun(pod: Pod): boolean {
  const { deletionTimestamp, ownerReferences = [] } = pod.metadata;
  if (deletionTimestamp || isSpent(pod) || (pod.spec?.restartPolicy ?? 'Always') !== 'Always') return false;
  return ownerReferences.every(({ kind }) => WORKLOAD_KINDS.includes(kind));
}

/** Replicas have the same containers, whichever controller or revision made them. */
function workloadOf(pod: Pod): string {
  const names = (pod.spec?.containers ?? containersOf(pod)).map(({ name }) => name);
  return `${pod.metadata.namespace} ${names.sort().join()}`;
}

function whyUnready(pod: Pod): string {
  const scheduled = conditionOf(pod, 'PodScheduled');
  const waiting = containersOf(pod).find(({ state }) => state?.waiting)?.state?.waiting;
  const { reason = pod.status?.phase, message } = (scheduled?.status === 'False' ? scheduled : waiting) ?? {};
  return `${reason}${message ? `: ${quote(message, 400)}` : ''}`;
}

/** Pods that never start or never turn Ready. An operator that does not run leaves its conditions as they were. */
export class UnreadyPods {
  private readonly ready = new Map<string, string>();

  constructor(private readonly context: CheckContext) {}

  observe(entry: Entry): void {
    if (!this.context.judgesPast) return;
    if (isObject(entry, pods)) this.observePod(entry);
    else if (isObject(entry, deployments)) this.observeDeployment(entry);
  }

  private observePod({ type, object: pod }: ObjectEntry<Pod>): void {
    const { context } = this;
    const operator = context.operators.of(pod);
    if (!operator) return;
    const { namespace, name, creationTimestamp } = pod.metadata;
    const object = `Pod ${namespace}/${name}`;
    const isJudged = type !== 'DELETED' && isMeantToRun(pod);
    if (isJudged && isReady(pod)) this.ready.set(object, workloadOf(pod));
    else this.ready.delete(object);

    const condition = conditionOf(pod, 'Ready');
    const isUnready = condition ? condition.status !== 'True' : pod.status?.phase === 'Pending';
    // That is for no-crash-loop to say.
    const isCrashing = containersOf(pod).some(({ state }) => state?.waiting?.reason === 'CrashLoopBackOff');
    const began = context.timeOf(condition?.lastTransitionTime ?? creationTimestamp);
    if (!isJudged || !isUnready || isCrashing || began === undefined) return context.cancel(object);

    const limit = context.deadlines.operandRollout;
    context.failAfter(object, began, limit, (elapsed) => {
      const hasReplica = context.seesAllPods
        ? [...this.ready.values()].includes(workloadOf(pod))
        : !isOperatorPod(pod, operator) && !name.includes('-operator-');
      const remark = hasReplica
        ? `another replica ${context.seesAllPods ? 'is' : 'may be'} Ready`
        : `expected it or another replica to be Ready within ${formatDuration(limit)}`;
      return {
        operator: operator.name,
        object,
        since: began,
        began,
        isWarning: hasReplica,
        message:
          `${object} has not been Ready for ${formatDuration(elapsed)} (${whyUnready(pod)}); ${remark}.\n` +
          `  see    oc describe pod ${name} -n ${namespace}`,
        measured: formatDuration(elapsed),
        limit: formatDuration(limit),
      };
    });
  }

  /** An operator may have no pod to look at. */
  private observeDeployment({ type, object: deployment }: ObjectEntry<Deployment>): void {
    const { context } = this;
    const { namespace, name } = deployment.metadata;
    const operator = context.operators.allIn(namespace).find((it) => it.home === namespace && it.deployment === name);
    if (!operator) return;
    const object = `Deployment ${namespace}/${name}`;
    const key = `${object} has no pod`;
    const about = { operator: operator.name, object, since: -Infinity };
    const stale = `the ${operator.name} operator does not run, and its conditions are stale`;
    if (type === 'DELETED') return context.cancel(key);
    if (deployment.spec?.replicas === 0)
      return context.fail({ key, ...about, message: `${object} is scaled to 0, so ${stale}.` });

    const available = conditionOf(deployment, 'Available');
    const began = context.timeOf(available?.lastTransitionTime);
    if (available?.status !== 'False' || deployment.status?.replicas || began === undefined) return context.cancel(key);
    const cause = describeCondition(conditionOf(deployment, 'ReplicaFailure') ?? available);
    context.failAfter(key, began, context.deadlines.operandRollout, (elapsed) => ({
      ...about,
      began,
      message: `${object} has had no pod for ${formatDuration(elapsed)}, so ${stale}. It is ${cause}`,
    }));
  }
}
