import { ignoring } from '../../helpers/kube/errors.js';
import { configMaps, pathOf, pods } from '../../helpers/kube/resources.js';
import type { Pod } from '../../helpers/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { SyncLoop, together } from '../api/loop.js';
import type { NodeContainer } from './container.js';
import { PodWorker, type ProgramFor } from './pod-worker.js';

export const CONFIG_HASH = 'kubernetes.io/config.hash';

/** The scheduler, and the kubelets of all nodes. */
export class Kubelet {
  private readonly workers = new Map<string | undefined, PodWorker>();
  private readonly staticPods = new Map<string, Pod>();
  private loop: SyncLoop | undefined;
  private scheduled = 0;

  constructor(
    private readonly cluster: LabApi,
    private readonly nodes: string[],
  ) {}

  /** Resolves when the lab has stopped, and every container with it. */
  async run(programFor: ProgramFor): Promise<void> {
    const sync = () => this.sync(programFor);
    this.loop = new SyncLoop(this.cluster, sync, (resource) => resource === pods || resource === configMaps);
    await this.loop.run(this.cluster.signal);
    await Promise.all([...this.workers.values()].map((worker) => worker.stop()));
  }

  /** From now on the node keeps this mirror pod in the API, in place of any other of its name. */
  setStaticPod(mirror: Pod): void {
    this.staticPods.set(`${mirror.metadata.namespace}/${mirror.metadata.name}`, mirror);
    this.loop?.wake();
  }

  container(namespace: string, pod: string, name: string): NodeContainer | undefined {
    const uid = this.cluster.get({ resource: pods, namespace, name: pod })?.metadata.uid;
    return this.workers.get(uid)?.containers.find(({ spec }) => spec.name === name);
  }

  private async sync(programFor: ProgramFor): Promise<void> {
    const all = this.cluster.list(pods);
    const present = new Set(all.map(({ metadata }) => metadata.uid));
    for (const [uid, worker] of this.workers) {
      if (present.has(uid)) continue;
      this.workers.delete(uid);
      void worker.stop();
    }
    await together([
      ...all.map((pod) => (pod.spec?.nodeName ? this.workerFor(pod, programFor).sync(pod) : this.schedule(pod, all))),
      ...[...this.staticPods.values()].map((mirror) => this.publish(mirror)),
    ]);
  }

  private workerFor(pod: Pod, programFor: ProgramFor): PodWorker {
    const worker =
      this.workers.get(pod.metadata.uid) ?? new PodWorker(this.cluster, pod, programFor, () => this.loop?.wake());
    this.workers.set(pod.metadata.uid, worker);
    return worker;
  }

  /** Replicas go to different nodes where they can. */
  private async schedule({ metadata: { namespace, name, uid } }: Pod, all: Pod[]): Promise<void> {
    const taken = all
      .filter(({ metadata }) => metadata.namespace === namespace && !metadata.deletionTimestamp)
      .map(({ spec }) => spec?.nodeName);
    const free = this.nodes.filter((node) => !taken.includes(node));
    const choices = free.length > 0 ? free : this.nodes;
    const target = { kind: 'Node', name: choices[this.scheduled++ % choices.length] };
    const binding = { apiVersion: 'v1', kind: 'Binding', metadata: { name, uid }, target };
    const { client, signal } = this.cluster;
    const path = `${pathOf({ resource: pods, namespace, name })}/binding`;
    await client.json('POST', path, binding, { signal }).catch(ignoring(404, 409));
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
