import { configMaps, leases, pods, secrets, type Resource } from '../../core/kube/resources.js';
import type { Pod } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { SyncLoop, together } from '../api/loop.js';
import type { NodeContainer } from './container.js';
import { PodWorker, type EndedLogs, type Runtime } from './pod-worker.js';
import { schedule } from './scheduler.js';
import { CONFIG_HASH, isMirror } from './static-pod.js';

/** A real operator waits until one node's static pod has been ready for 30 s before it turns to the next. */
const BACKDATING = 60_000;

const keyOf = ({ metadata }: Pod) => `${metadata.namespace}/${metadata.name}`;

/** What the nodes know that the API does not. */
export interface KubeletState {
  staticPods: Map<string, Pod>;
  manifestFiles: Map<string, string>;
  /** By the pod's UID. */
  pods: Map<string | undefined, EndedLogs>;
}

/** The scheduler, and the kubelets of all nodes. */
export class Kubelet {
  /** While the lab starts, pods claim to have been ready for a while, which spares those waits. */
  installing: boolean;
  /** The static pods' manifests that have been taken up, by node and file. */
  readonly manifestFiles: Map<string, string>;
  private readonly workers = new Map<string | undefined, PodWorker>();
  private readonly staticPods: Map<string, Pod>;
  private loop: SyncLoop | undefined;
  private runtime: Runtime | undefined;

  constructor(
    private readonly cluster: LabApi,
    private readonly nodes: string[],
    /** The kubelet's state in the lab that this one is a copy of. */
    private readonly origin?: KubeletState,
  ) {
    this.installing = !origin;
    this.staticPods = new Map(origin?.staticPods);
    this.manifestFiles = new Map(origin?.manifestFiles);
  }

  get state(): KubeletState {
    const logs = [...this.workers].map(([uid, worker]) => [uid, worker.endedLogs] as const);
    return { staticPods: new Map(this.staticPods), manifestFiles: new Map(this.manifestFiles), pods: new Map(logs) };
  }

  /** Resolves when the lab has stopped, and every container with it. */
  async run(runtime: Runtime): Promise<void> {
    const concerns = (resource: Resource) => resource === pods || resource === configMaps || resource === secrets;
    this.runtime = runtime;
    this.loop = new SyncLoop(this.cluster, () => this.sync(runtime), concerns);
    await this.loop.run(this.cluster.signal);
    await Promise.all([...this.workers.values()].map((worker) => worker.stop()));
  }

  /** From now on the node keeps this mirror pod in the API, in place of any other of its name. */
  async setStaticPod(mirror: Pod): Promise<void> {
    await this.runtime?.beforeStaticPod(mirror);
    this.staticPods.set(keyOf(mirror), mirror);
    this.loop?.wake();
  }

  /** A newer manifest of the same name stays. */
  async removeStaticPod(mirror: Pod): Promise<void> {
    const hashOf = (pod: Pod | undefined) => pod?.metadata.annotations?.[CONFIG_HASH];
    if (hashOf(this.staticPods.get(keyOf(mirror))) === hashOf(mirror)) this.staticPods.delete(keyOf(mirror));
    await this.cluster.delete(pods, mirror);
  }

  get podWorkers(): PodWorker[] {
    return [...this.workers.values()];
  }

  container(namespace: string, pod: string, name: string): NodeContainer | undefined {
    const worker = this.workers.get(this.cluster.get({ resource: pods, namespace, name: pod })?.metadata.uid);
    return worker && [...worker.containers, ...worker.initContainers].find(({ spec }) => spec.name === name);
  }

  private async sync(runtime: Runtime): Promise<void> {
    const all = this.cluster.list(pods);
    const present = new Set(all.map(({ metadata }) => metadata.uid));
    for (const [uid, worker] of this.workers) {
      if (present.has(uid)) continue;
      this.workers.delete(uid);
      void worker.stop();
    }
    await together([
      ...schedule(this.cluster, all, this.nodes),
      ...all.filter((pod) => this.runs(pod)).map((pod) => this.workerFor(pod, runtime).sync(pod)),
      ...[...this.staticPods.values()].map((mirror) => this.publish(mirror)),
    ]);
  }

  /** A node that has a Lease has a real kubelet. Any other is ours, even one that came as a user's input. */
  private runs({ spec }: Pod): boolean {
    const name = spec?.nodeName;
    return name !== undefined && !this.cluster.get({ resource: leases, namespace: 'kube-node-lease', name });
  }

  private workerFor(pod: Pod, runtime: Runtime): PodWorker {
    const { uid } = pod.metadata;
    const known = this.workers.get(uid);
    if (known) return known;
    // A copy serves a sweep, whose hundreds of rollouts would each wait out their `minReadySeconds`.
    const backdating = this.installing || (this.origin && !isMirror(pod)) ? BACKDATING : 0;
    const worker = new PodWorker(this.cluster, pod, runtime, () => this.loop?.wake(), backdating);
    const endedLogs = this.origin?.pods.get(uid);
    if (endedLogs) worker.resume(endedLogs);
    this.workers.set(uid, worker);
    return worker;
  }

  private async publish(mirror: Pod): Promise<void> {
    const { namespace, name, annotations } = mirror.metadata;
    const current = this.cluster.get({ resource: pods, namespace, name });
    if (!current) await this.cluster.create(pods, mirror);
    else if (current.metadata.annotations?.[CONFIG_HASH] !== annotations?.[CONFIG_HASH]) {
      await this.cluster.delete(pods, current);
    }
  }
}
