import { Stop } from '../../base/verdict.js';
import { View } from '../../history/view.js';
import type { Client } from '../../kube/client.js';
import { ignoring } from '../../kube/errors.js';
import { nodes, pods, type Scope } from '../../kube/resources.js';
import type { ClusterNode } from '../../kube/types.js';
import { isControlPlane, isNodeReady, KUBELET_SILENCE, leaseOfNode, NODE_LEASES } from '../../openshift/nodes.js';
import { etcd, kubeApiServer } from '../../openshift/operators/overrides.js';
import { conditionOf, describeCondition } from '../../openshift/resources.js';
import { unfinishedRevision } from '../../openshift/settled.js';
import type { ClusterState } from '../../openshift/state.js';
import { imagesOnNodes } from './host-pod.js';

/** With fewer members, etcd loses its quorum when one is away. */
const FEWEST_FOR_QUORUM = 3;
const WHOLE_ETCD = { EtcdMembersAvailable: 'True', EtcdMembersDegraded: 'False', EtcdMembersProgressing: 'False' };

/** All that the guard reads to see whether the control plane is whole. */
export const GUARD_SCOPES: Scope[] = [
  { resource: nodes },
  NODE_LEASES,
  ...[etcd, kubeApiServer].flatMap(({ config, namespace }) => [config, { resource: pods, namespace }]),
];

/** Why no node of this cluster can take a node fault, if that is so. */
export async function whyNoNodeFaults(
  client: Client,
  isLab: boolean,
  signal: AbortSignal,
): Promise<string | undefined> {
  // What we may not list is reported with the other missing permissions.
  const images = await imagesOnNodes(client, signal).catch(ignoring(403));
  return images?.size === 0 ? lackOfImage(isLab, 'any node') : undefined;
}

function lackOfImage(isLab: boolean, where: string): string {
  if (isLab) return "A node fault needs a real node, and the lab's stand-in nodes run no commands.";
  return `A node fault runs in the image of the machine-config daemon, and none is running on ${where}.`;
}

function troubleOfNode(node: ClusterNode, state: ClusterState, time: number): string | undefined {
  const { name } = node.metadata;
  if (!isNodeReady(node)) return `node ${name} is not Ready`;
  if (node.spec?.unschedulable) return `node ${name} is cordoned, as it is before a reboot`;
  // A node stays Ready for 40 s after its kubelet has stopped.
  const isSilent = time - Date.parse(state.get(leaseOfNode(name))?.spec?.renewTime ?? '') > KUBELET_SILENCE;
  return isSilent ? `the kubelet of node ${name} has stopped renewing its Lease` : undefined;
}

function troubleOfControlPlane(state: ClusterState): string | undefined {
  for (const [type, wanted] of Object.entries(WHOLE_ETCD)) {
    const condition = conditionOf(state.get(etcd.config), type);
    if (!condition) return `the etcd operator does not report ${type}, so nothing shows that etcd is whole`;
    if (condition.status !== wanted) return `etcd is ${describeCondition(condition)}`;
  }
  for (const operator of [etcd, kubeApiServer]) {
    const unfinished = unfinishedRevision(state, operator);
    if (unfinished) return `${operator.name} is not up on every node: ${unfinished}`;
  }
  return undefined;
}

/** Decides whether a node may be disturbed. It reads the cluster afresh each time, since a watch may be behind. */
export class NodeGuard {
  constructor(
    private readonly client: Client,
    private readonly isLab: boolean,
  ) {}

  /** Refuses a fault that this cluster can never take. Returns the image in which to run commands on the node. */
  async requireSuitable(name: string, { needsQuorum }: { needsQuorum: boolean }): Promise<string> {
    const reading = Promise.all([this.client.list({ resource: nodes }), imagesOnNodes(this.client)]);
    const [{ items }, images] = await reading;
    const image = images.get(name);
    if (!image) throw new Stop('not-applicable', lackOfImage(this.isLab, `node ${name}`));
    const members = items.filter(isControlPlane).map(({ metadata }) => metadata.name);
    if (needsQuorum && members.includes(name) && members.length < FEWEST_FOR_QUORUM)
      throw new Stop(
        'not-applicable',
        `This control plane cannot do without node ${name}, so the only fault allowed there is a killed container.`,
      );
    return image;
  }

  /** A node of the control plane is disturbed only while all of them, etcd and the API servers are whole. */
  async requireHealthy(name: string): Promise<void> {
    const state = await this.read(GUARD_SCOPES);
    const all = state.list({ resource: nodes });
    const target = all.filter(({ metadata }) => metadata.name === name);
    const isMember = target.some(isControlPlane);
    const time = Date.now() + this.client.skew;
    const trouble =
      (isMember ? all.filter(isControlPlane) : target).map((node) => troubleOfNode(node, state, time)).find(Boolean) ??
      (isMember ? troubleOfControlPlane(state) : undefined);
    if (trouble) throw new Stop('blocked', `Node ${name} must not be disturbed now: ${trouble}.`);
  }

  private async read(scopes: Scope[]): Promise<ClusterState> {
    const view = new View();
    const readScope = async (scope: Scope) => {
      const list = await this.client.list(scope).catch(ignoring(404));
      view.add(scope, list?.items ?? []);
    };
    await Promise.all(scopes.map(readScope));
    return view;
  }
}
