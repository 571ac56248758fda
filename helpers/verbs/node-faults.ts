import { formatDuration } from '../../core/base/durations.js';
import { InputError } from '../../core/base/errors.js';
import { Stop } from '../../core/base/verdict.js';
import type { Driver, MakeFault, StepOptions } from '../../core/engine/driver.js';
import { describeRef, nodes, pods, type Resource, type Ref } from '../../core/kube/resources.js';
import type { ClusterNode, KubeObject, Pod } from '../../core/kube/types.js';
import type { Duration } from '../../core/openshift/deadlines.js';
import { NODE_LEASES } from '../../core/openshift/nodes.js';
import { KNOWN_OPERATORS } from '../../core/openshift/operators/overrides.js';
import { containersOf, isOperand } from '../../core/openshift/pods.js';
import type { ObjectHandle } from '../handles.js';
import type { OnCluster } from '../subject.js';

/**
 * In milliseconds. A shorter stop could not be proved: a kubelet reads manifests every 20 s, and renews its Lease every
 * 10. After a longer one, the node's ordinary pods would be evicted, and those that have no controller would be lost.
 */
const STOP = { shortest: 30_000, longest: 300_000 };

export interface StopOptions extends StepOptions {
  /** How long it stays stopped, from 30 s to 5 min. The default is `'nodeFault'`. */
  for?: Duration;
}

function lengthOf(driver: Driver, { for: duration = 'nodeFault' }: StopOptions): number {
  const ms = driver.ms(duration);
  if (ms >= STOP.shortest && ms <= STOP.longest) return ms;
  throw new InputError(`A stop lasts from ${formatDuration(STOP.shortest)} to ${formatDuration(STOP.longest)}.`);
}

async function refOf<T extends KubeObject>(handle: ObjectHandle<T>, { kind }: Resource<T>): Promise<Ref<T>> {
  const ref = await handle.ref();
  if (ref.resource.kind !== kind) throw new InputError(`This step takes a ${kind}, not ${describeRef(ref)}.`);
  return ref;
}

function runningContainer(pod: Pod, name: string) {
  const { namespace = '', name: podName } = pod.metadata;
  const names = [...(pod.spec?.containers ?? []), ...(pod.spec?.initContainers ?? [])].map((each) => each.name);
  if (!names.includes(name))
    throw new InputError(`Pod ${podName} has no container "${name}", only ${names.join(', ')}.`);
  const { containerID: id, state } = containersOf(pod).find((each) => each.name === name) ?? {};
  const node = pod.spec?.nodeName;
  if (!id || !node || !state?.running)
    throw new Stop('inconclusive', `Container ${name} of pod ${podName} is not running, so the fault could not land.`);
  return { node, container: { namespace, pod: podName, name, id } };
}

/** Arms the fault, and then waits for the proof that it has landed. */
async function strike(driver: Driver, lasts: number, make: MakeFault, options: StepOptions): Promise<void> {
  await driver.look([{ resource: nodes }]);
  await driver.act(make, options);
  await driver.wait({
    subject: 'the fault',
    expected: 'to land',
    scopes: [],
    // A kube-apiserver takes up to 135 s to shut down.
    within: `${lasts + driver.deadlines.podStart}ms`,
    otherwise: 'inconclusive',
    test({ nodeFaults }) {
      const proof = nodeFaults.at(-1)?.proof;
      return { holds: proof !== undefined, seen: proof ?? 'nothing showed that it had' };
    },
  });
}

/**
 * Kills every process of a container with SIGKILL, on its node. The step ends once the pod shows that the container has
 * ended. It is a [node fault](safety.md#node-faults), and the only one that a single node allows.
 *
 * @example
 * await disrupt.killContainer(await cluster.operator('etcd').operandPods.pick(), 'etcd');
 * await expect(cluster).toRecover();
 */
export function killContainer(
  this: OnCluster,
  pod: ObjectHandle<Pod>,
  container: string,
  options: StepOptions = {},
): Promise<void> {
  const line = this.driver.calls.currentLine();
  const make: MakeFault = async (read) => {
    const ref = await refOf(pod, pods);
    return { verb: 'killContainer', ref, line, lasts: 0, ...runningContainer(await read(ref), container) };
  };
  return strike(this.driver, 0, make, options);
}

/**
 * Stops a static pod of etcd, kube-apiserver, the controller manager or the scheduler for a time, by hiding its manifest
 * on the node. The step ends once the pod has stopped, and a timer on the node puts the manifest back. It is a
 * [node fault](safety.md#node-faults).
 *
 * @example
 * await disrupt.stopStaticPod(await cluster.kubeApiServer.operandPods.pick(), { for: '3m' });
 * await expect(cluster).toStayAvailable();
 */
export function stopStaticPod(this: OnCluster, pod: ObjectHandle<Pod>, options: StopOptions = {}): Promise<void> {
  const [line, lasts] = [this.driver.calls.currentLine(), lengthOf(this.driver, options)];
  const make: MakeFault = async (read) => {
    const ref = await refOf(pod, pods);
    const current = await read(ref);
    const operator = KNOWN_OPERATORS.find((each) => each.staticPods && isOperand(current, each));
    if (!operator) throw new InputError(`${describeRef(ref)} is not one of the control plane's static pods.`);
    return { verb: 'stopStaticPod', ref, line, lasts, ...runningContainer(current, operator.name) };
  };
  return strike(this.driver, lasts, make, options);
}

/**
 * Stops a node's kubelet for a time. The node's containers run on. The step ends once the node's Lease shows that the
 * kubelet has stopped, and a timer on the node starts it again. It is a [node fault](safety.md#node-faults).
 *
 * @example
 * await disrupt.stopKubelet(cluster.node('worker-0'), { for: '90s' });
 * await expect(cluster).toRecover();
 */
export async function stopKubelet(
  this: OnCluster,
  node: ObjectHandle<ClusterNode>,
  options: StopOptions = {},
): Promise<void> {
  const [line, lasts] = [this.driver.calls.currentLine(), lengthOf(this.driver, options)];
  await this.driver.look([NODE_LEASES]);
  const make: MakeFault = async (read) => {
    const ref = await refOf(node, nodes);
    await read(ref);
    return { verb: 'stopKubelet', ref, line, lasts, node: ref.name };
  };
  await strike(this.driver, lasts, make, options);
}
