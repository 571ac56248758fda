import { isObject } from '../history/entries.js';
import { pods } from '../kube/resources.js';
import type { Pod } from '../kube/types.js';
import { formatDuration } from '../base/durations.js';
import { controllerManager } from '../openshift/operators/overrides.js';
import { containersOf, isOperand, isReady } from '../openshift/pods.js';
import { nodesOf } from '../openshift/revisions.js';
import { notCollected, type Check } from './check.js';
import { SingleNodeOutages } from './single-node-outages.js';

const isMain = ({ name }: { name: string }) => name === controllerManager.name;

/** A restarting sidecar makes the pod not Ready, while the controller manager in it works on. */
function isUp(pod: Pod): boolean {
  const unready = containersOf(pod).filter((container) => !container.ready);
  return isReady(pod) || (containersOf(pod).some(isMain) && unready.length > 0 && !unready.some(isMain));
}

export const controllerManagerUp: Check<'controller-manager-up'> = {
  id: 'controller-manager-up',
  start(context) {
    const up = new Map<string, boolean>();
    const grace = context.deadlines.singleNodeGrace;
    let fewest = Infinity;
    let sawPods = false;
    let wasJudged = false;
    let downSince: number | undefined;
    let missed = false;
    let gapFrom = -Infinity;
    /** The pods changed during a gap, so at worst none has been Ready since this time. */
    let unknownSince: number | undefined;
    let hasChangedInGap = false;
    /** When the container last exited. */
    let exitedAt = -Infinity;
    const outages = new SingleNodeOutages(context);

    function judge(t: number): void {
      const nodes = nodesOf(context.configOf(controllerManager));
      // An install has none yet, and a dump may lack the pods.
      if (up.size === 0 && !wasJudged && !(sawPods && nodes.some((node) => node.currentRevision))) return;
      const ready = [...up.values()].filter(Boolean).length;
      if (ready === 0 && !context.seesAllPods) return;
      fewest = Math.min(fewest, ready);
      const isSingle = (nodes.length || up.size) <= 1;
      const hasLostApi = outages.wasSeenAt(exitedAt) || outages.isImpliedAt(exitedAt);
      const limit = hasLostApi ? outages.grace : grace;
      if (hasChangedInGap) unknownSince ??= Math.min(gapFrom, downSince ?? Infinity);
      hasChangedInGap = false;
      if (unknownSince !== undefined) {
        missed ||= !isSingle || t - unknownSince > limit;
        fewest = 0;
        if (ready > 0) unknownSince = undefined;
      }
      downSince = ready > 0 ? undefined : (downSince ?? (wasJudged ? t : -Infinity));
      wasJudged = true;
      if (downSince === undefined) return context.cancel('down');
      const problem = (detail: string) => ({
        operator: controllerManager.name,
        since: downSince ?? t,
        message: `No kube-controller-manager pod in ${controllerManager.namespace} was Ready ${detail}; expected at least one.`,
        measured: `0 Ready of ${up.size}`,
        limit: 'at least 1',
      });
      const isRolling = hasLostApi || nodes.length === 0 || nodes.some((node) => node.targetRevision);
      if (!isSingle || (context.snapshot && !isRolling))
        context.fail({ key: 'down', ...problem(`at ${context.when(t)}`) });
      else
        context.failAfter(
          'down',
          t,
          limit,
          (elapsed) => problem(`for ${formatDuration(elapsed)}, longer than a single node takes to roll`),
          controllerManager.name,
        );
    }

    return {
      observe(entry) {
        outages.observe(entry);
        if ('tick' in entry) return judge(entry.tick);
        if ('gap' in entry && entry.gap.resource === pods.id && entry.gap.namespace === controllerManager.namespace)
          gapFrom = entry.gap.from;
        if (!isObject(entry, pods) || entry.object.metadata.namespace !== controllerManager.namespace) return;
        sawPods = true;
        const { name } = entry.object.metadata;
        if (entry.type === 'DELETED' ? !up.has(name) : !isOperand(entry.object, controllerManager)) return;
        if (entry.type === 'DELETED') up.delete(name);
        else up.set(name, isUp(entry.object));
        const main = containersOf(entry.object).find(isMain);
        exitedAt = context.timeOf((main?.state?.terminated ?? main?.lastState?.terminated)?.finishedAt) ?? -Infinity;
        hasChangedInGap ||= entry.afterGap === true;
        // A list is judged whole, at the next tick.
        if (!entry.initial && !entry.afterGap) judge(entry.t);
      },
      finish() {
        if (!wasJudged) return notCollected('the kube-controller-manager pods');
        if (missed || hasChangedInGap)
          return {
            verdict: 'inconclusive',
            message: 'The kube-controller-manager pods changed during a gap in the watch, and may all have been down.',
          };
        if (fewest === 0)
          return {
            verdict: 'passed',
            message: 'The only kube-controller-manager was down no longer than a single node takes to roll.',
            limit: formatDuration(grace),
          };
        return {
          verdict: 'passed',
          message: 'A kube-controller-manager was Ready throughout.',
          measured: `at least ${fewest} Ready`,
          limit: 'at least 1',
        };
      },
    };
  },
};
