import { pods } from '../../helpers/kube/resources.js';
import type { Condition, Pod } from '../../helpers/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { nodeAddress } from '../api/names.js';
import { configMap } from '../api/resources.js';
import { condition, timestamp, withConditions } from '../api/values.js';
import { NodeContainer, type ContainerReport, type Program } from './container.js';

export type ProgramFor = (pod: Pod, container: string) => Program;

function phaseOf(statuses: ContainerReport[], started: boolean): string {
  if (!started) return 'Pending';
  if (statuses.some(({ state }) => !state?.terminated)) return 'Running';
  return statuses.every(({ state }) => state?.terminated?.exitCode === 0) ? 'Succeeded' : 'Failed';
}

/** The kubelet's work on one pod: start it when its volumes exist, report on it, and see its deletion through. */
export class PodWorker {
  readonly containers: NodeContainer[];
  private readonly startTime = timestamp();
  private conditions: Condition[] = [];
  private started = false;
  private deletion: 'none' | 'stopping' | 'stopped' = 'none';
  private reported = '';

  constructor(
    private readonly cluster: LabApi,
    pod: Pod,
    private readonly programFor: ProgramFor,
    private readonly changed: () => void,
  ) {
    this.containers = (pod.spec?.containers ?? []).map((spec) => new NodeContainer(spec, changed));
  }

  async sync(pod: Pod): Promise<void> {
    if (pod.metadata.deletionTimestamp) {
      if (this.deletion === 'none') void this.stop();
      if (this.deletion === 'stopped') await this.cluster.delete(pods, pod);
      return;
    }
    if (!this.started && this.volumesExist(pod)) {
      this.started = true;
      for (const container of this.containers) container.start(pod, this.programFor(pod, container.spec.name));
    }
    const status = this.status(pod);
    const report = JSON.stringify(status);
    if (report === this.reported) return;
    await this.cluster.patch(pods, pod, { status });
    this.reported = report;
  }

  async stop(): Promise<void> {
    this.deletion = 'stopping';
    await Promise.all(this.containers.map((container) => container.stop()));
    this.deletion = 'stopped';
    this.changed();
  }

  private volumesExist({ metadata: { namespace = '' }, spec }: Pod): boolean {
    return (spec?.volumes ?? []).every(
      ({ configMap: source }) =>
        !source?.name || source.optional || this.cluster.get(configMap(namespace, source.name)),
    );
  }

  private status({ spec }: Pod): NonNullable<Pod['status']> {
    const containerStatuses = this.containers.map(({ status }) => status);
    const phase = phaseOf(containerStatuses, this.started);
    const ready = containerStatuses.every((status) => status.ready);
    const reason = ready ? undefined : phase === 'Succeeded' ? 'PodCompleted' : 'ContainersNotReady';
    this.conditions = withConditions(this.conditions, [
      condition('Initialized', true),
      condition('Ready', ready, reason),
      condition('ContainersReady', ready, reason),
      condition('PodScheduled', true),
    ]);
    const ip = nodeAddress(spec?.nodeName ?? '');
    return { phase, conditions: this.conditions, containerStatuses, startTime: this.startTime, hostIP: ip, podIP: ip };
  }
}
