import { isObject, onsetOf, type ObjectEntry } from '../history/entries.js';
import { count } from '../base/text.js';
import { configMaps, deployments } from '../kube/resources.js';
import type { Deployment } from '../kube/types.js';
import { formatDuration } from '../base/durations.js';
import { REVISION_STATUS } from '../openshift/names.js';
import type { Operator } from '../openshift/operators/operator.js';
import { conditionOf, describeCondition, type OperatorConfig } from '../openshift/resources.js';
import { latestRevision, nodesBehind, nodesOf } from '../openshift/revisions.js';
import { notCollected, type Check } from './check.js';
import { StuckUpgrade } from './stuck-upgrade.js';
import { UnreadyPods } from './unready-pods.js';

interface Rollout {
  positions: string;
  /** When a node last moved, or the rollout began; undefined while there is none. */
  waitingSince: number | undefined;
}

/** Nodes roll one at a time, so a node that waits its turn is not stuck: the clock restarts whenever any node moves. */
export const rolloutProgresses: Check<'rollout-progresses'> = {
  id: 'rollout-progresses',
  start(context) {
    const rollouts = new Map<Operator, Rollout>();
    const inspected = new Set<Operator>();
    const cutAt = new Map<string, number | undefined>();
    const limit = context.deadlines.nodeRollout;
    const others = [new StuckUpgrade(context), new UnreadyPods(context)];
    let slowest = 0;
    let owesPast = context.judgesPast;

    function stuck(operator: Operator, elapsed: number, since: number) {
      const config = context.configOf(operator);
      const behind = nodesBehind(config);
      const node = behind.find(({ targetRevision }) => targetRevision) ?? behind[0];
      return {
        operator: operator.name,
        since,
        began: Number.isFinite(since) ? since : undefined,
        message: `Node ${node?.nodeName} has stayed on ${operator.name} revision ${node?.currentRevision ?? 0} for ${formatDuration(elapsed)}; expected revision ${node?.targetRevision || latestRevision(config)} within ${formatDuration(limit)}.`,
        measured: formatDuration(elapsed),
        limit: formatDuration(limit),
      };
    }

    function observeNodes(operator: Operator, entry: ObjectEntry<OperatorConfig>): void {
      if (nodesOf(entry.object).length === 0) return;
      inspected.add(operator);
      const positions = nodesOf(entry.object)
        .map((node) => node.currentRevision ?? 0)
        .join();
      const isRolling = nodesBehind(entry.object).length > 0;
      const before = rollouts.get(operator);
      if (context.snapshot || (before?.positions === positions && isRolling === (before.waitingSince !== undefined)))
        return;
      slowest = Math.max(slowest, entry.t - (before?.waitingSince ?? entry.t));
      const onset = onsetOf(entry);
      rollouts.set(operator, { positions, waitingSince: isRolling ? entry.t : undefined });
      context.cancel(operator.name);
      if (isRolling)
        context.failAfter(operator.name, entry.t, limit, (elapsed) => stuck(operator, elapsed, onset), operator.name);
    }

    /**
     * For a rollout from before the history, only its start is known. Progressing may span several, so it gets three
     * times as long.
     */
    function judgePast(operator: Operator): void {
      const config = context.configOf(operator);
      if (nodesBehind(config).length === 0) return;
      const progressing = conditionOf(config, 'NodeInstallerProgressing');
      const began = progressing?.status === 'True' ? context.timeOf(progressing.lastTransitionTime) : undefined;
      const target = Math.max(...nodesOf(config).map((node) => node.targetRevision ?? 0)) || latestRevision(config);
      const cut = cutAt.get(`${operator.namespace}/${REVISION_STATUS}-${target}`);
      const since = Math.max(cut ?? -Infinity, began ?? -Infinity);
      if (!Number.isFinite(since)) return;
      context.cancel(operator.name);
      context.failAfter(
        operator.name,
        since,
        cut === undefined ? limit * 3 : limit,
        (elapsed) => stuck(operator, elapsed, since),
        operator.name,
      );
    }

    /** A Deployment's controller keeps the deadline itself. */
    function observeDeployment(operator: Operator, entry: ObjectEntry<Deployment>): void {
      if (Object.values(entry.object.status ?? {}).some(Boolean)) inspected.add(operator);
      const progressing = conditionOf(entry.object, 'Progressing');
      const name = `Deployment ${entry.object.metadata.namespace}/${entry.object.metadata.name}`;
      if (progressing?.status !== 'False') return context.cancel(name);
      const since = Math.min(onsetOf(entry), context.timeOf(progressing.lastTransitionTime) ?? Infinity);
      context.fail({
        key: name,
        object: name,
        operator: operator.name,
        since,
        began: context.timeOf(progressing.lastTransitionTime),
        message: `${name} is ${describeCondition(progressing)}; expected its rollout to finish.`,
      });
    }

    return {
      observe(entry) {
        for (const other of others) other.observe(entry);
        if ('tick' in entry && owesPast) {
          owesPast = false;
          for (const operator of inspected) judgePast(operator);
        }
        if (!('resource' in entry) || entry.type === 'DELETED') return;
        const { name, namespace, creationTimestamp } = entry.object.metadata;
        const configured = context.operators.configuredBy(entry.resource, entry.object.metadata);
        if (configured) observeNodes(configured, entry);
        else if (owesPast && isObject(entry, configMaps))
          cutAt.set(`${namespace}/${name}`, context.timeOf(creationTimestamp));
        else if (isObject(entry, deployments)) {
          const operator = context.operators.of(entry.object);
          if (operator) observeDeployment(operator, entry);
        }
      },
      finish() {
        if (inspected.size === 0) return notCollected("the operators' node statuses and Deployments");
        const message = `No rollout is stuck, in ${count(inspected.size, 'operator')}.`;
        return {
          verdict: 'passed',
          message,
          ...(slowest > 0 && {
            measured: `${formatDuration(slowest)} for a node at most`,
            limit: formatDuration(limit),
          }),
        };
      },
    };
  },
};
