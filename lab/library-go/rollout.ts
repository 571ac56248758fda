import { pods } from '../../core/kube/resources.js';
import type { Condition, Pod } from '../../core/kube/types.js';
import type { NodeRevision } from '../api/resources.js';
import { condition, isTrue } from '../api/values.js';
import { ensureRevisionPod } from './revision-pod.js';
import type { Controller, SyncContext } from './controller.js';

type RollingNode = Required<NodeRevision>;

function staticPod({ cluster, component }: SyncContext, nodeName: string): Pod | undefined {
  return cluster.get({ resource: pods, namespace: component.operandNamespace, name: `${component.name}-${nodeName}` });
}

function crashLoops(pod: Pod | undefined): boolean {
  return pod?.status?.containerStatuses?.some(({ ready, restartCount }) => !ready && restartCount > 0) ?? false;
}

/** One step for a node that is being rolled. It leaves a revision that does not work only for a newer one. */
async function advance(context: SyncContext, node: RollingNode, latest: number): Promise<RollingNode> {
  const { nodeName, currentRevision, targetRevision } = node;
  if (targetRevision === 0) return node;
  const phase = (await ensureRevisionPod(context, 'installer', targetRevision, nodeName)).status?.phase;
  const pod = staticPod(context, nodeName);
  const installed = phase === 'Succeeded' && pod?.metadata.labels?.revision === String(targetRevision);
  if (phase === 'Failed' || (installed && crashLoops(pod))) return { ...node, targetRevision: latest };
  if (!installed || !isTrue(pod, 'Ready')) return node;
  context.events.record(
    'NodeCurrentRevisionChanged',
    `Updated node "${nodeName}" from revision ${currentRevision} to ${targetRevision} because static pod is ready`,
  );
  return { nodeName, currentRevision: targetRevision, targetRevision: 0 };
}

/** One node at a time, the oldest first. The first revision goes to all at once, to spare the lab's start. */
function chooseNext({ events }: SyncContext, nodes: RollingNode[], latest: number): RollingNode[] {
  const oldest = Math.min(...nodes.map((node) => node.currentRevision));
  if (oldest >= latest || nodes.some((node) => node.targetRevision > 0)) return nodes;
  const first = nodes.find((node) => node.currentRevision === oldest);
  return nodes.map((node) => {
    if (node !== first && node.currentRevision > 0) return node;
    const why = oldest > 0 ? `with revision ${oldest} is the oldest` : 'static pod not found';
    events.record(
      'NodeTargetRevisionChanged',
      `Updating node "${node.nodeName}" from revision ${oldest} to ${latest} because node ${node.nodeName} ${why}`,
    );
    return { ...node, targetRevision: latest };
  });
}

function progress(nodes: RollingNode[], latest: number): Condition[] {
  const count = (n: number) => (n === 1 ? '1 node is' : `${n} nodes are`);
  const revisions = nodes.map((node) => node.currentRevision).sort((a, b) => a - b);
  const parts = [...new Set(revisions)].map(
    (revision) => `${count(revisions.filter((one) => one === revision).length)} at revision ${revision}`,
  );
  if (!revisions.includes(latest)) parts.push(`0 nodes have achieved new revision ${latest}`);
  const message = parts.join('; ');
  const behind = revisions.some((revision) => revision !== latest);
  const active = revisions.filter((revision) => revision > 0).length;
  const availability = `${active} nodes are active; ${message}`;
  return [
    condition('NodeInstallerProgressing', behind, behind ? undefined : 'AllNodesAtLatestRevision', message),
    condition('StaticPodsAvailable', active > 0, active > 0 ? undefined : 'ZeroNodesActive', availability),
    condition('NodeControllerDegraded', false, 'MasterNodesReady', 'All master nodes are ready'),
  ];
}

/** True for a moment whenever a pod is replaced, which is harmless; for good when one crash-loops. */
function health(context: SyncContext, nodes: RollingNode[]): Condition {
  const troubles = nodes.flatMap(({ nodeName }) => {
    const name = `${context.component.name}-${nodeName}`;
    const pod = staticPod(context, nodeName);
    if (!pod?.status?.containerStatuses) return [`pods "${name}" not found`];
    return pod.status.containerStatuses
      .filter(({ ready, restartCount, state }) => !ready && (restartCount > 0 || state?.waiting))
      .map(({ name: container, state }) => {
        const { reason = 'CrashLoopBackOff', message = '' } = state?.waiting ?? {};
        return `pod/${name} container "${container}" is waiting: ${reason}: ${message}`;
      });
  });
  return condition('StaticPodsDegraded', troubles.length > 0, troubles[0] && 'Error', troubles.join('\n'));
}

/** Rolls the latest revision of a static pod out to the nodes, through installer pods. */
export function rolloutController(nodeNames: string[]): Controller {
  return {
    name: 'InstallerController',
    async sync(context) {
      const { status } = context;
      const latest = status.latestRevision;
      if (latest === 0) return;
      const before = nodeNames.map((nodeName) => {
        const known = status.current.nodeStatuses?.find((node) => node.nodeName === nodeName);
        return { nodeName, currentRevision: known?.currentRevision ?? 0, targetRevision: known?.targetRevision ?? 0 };
      });
      const advanced = await Promise.all(before.map((node) => advance(context, node, latest)));
      const nodeStatuses = chooseNext(context, advanced, latest);
      const conditions = [...progress(nodeStatuses, latest), health(context, nodeStatuses)];
      await status.update({ nodeStatuses, conditions });
    },
  };
}
