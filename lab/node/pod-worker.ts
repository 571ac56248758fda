import { pods } from '../../core/kube/resources.js';
import type { Condition, Pod } from '../../core/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { nodeAddress } from '../api/names.js';
import { condition, timestamp, withConditions } from '../api/values.js';
import type { ContainerLog } from './container-log.js';
import { NodeContainer, type ContainerReport, type ContainerSpec, type Program } from './container.js';
import { environmentFailure } from './isolation/environment.js';
import { warnOf, type PodWarning } from './pod-events.js';
import { mountFailures } from './volumes.js';

/** What the nodes need from the rest of the lab. */
export interface Runtime {
  programFor(pod: Pod, container: ContainerSpec): Program;
  /** Awaited before a node takes up a static pod. */
  beforeStaticPod(mirror: Pod): Promise<void>;
  /** The pod's containers have stopped for good. */
  release(pod: Pod): void;
}

export type EndedLogs = Map<string, ContainerLog | undefined>;

/** An init container with a restart policy of its own is a sidecar, and runs beside the others. */
function hasInitialized({ spec, status: { state } }: NodeContainer): boolean {
  return spec.restartPolicy === 'Always' ? state?.running !== undefined : state?.terminated?.exitCode === 0;
}

function phaseOf(statuses: ContainerReport[], started: boolean): string {
  if (!started) return 'Pending';
  if (statuses.some(({ state }) => !state?.terminated)) return 'Running';
  return statuses.every(({ state }) => state?.terminated?.exitCode === 0) ? 'Succeeded' : 'Failed';
}

/** The kubelet's work on one pod: start it when its volumes exist, report on it, and see its deletion through. */
export class PodWorker {
  readonly containers: NodeContainer[];
  readonly initContainers: NodeContainer[];
  /** What holds the pod back, such as `configmap "config" not found`. */
  waitingFor: PodWarning[] = [];
  private readonly warned = new Set<string>();
  private startTime = timestamp();
  private conditions: Condition[] = [];
  private mounted = false;
  private initialized = false;
  private started = false;
  private deletion: 'none' | 'stopping' | 'stopped' = 'none';
  private reported = '';

  constructor(
    private readonly cluster: LabApi,
    readonly pod: Pod,
    private readonly runtime: Runtime,
    private readonly changed: () => void,
    /** Milliseconds by which its readiness is dated back. */
    private readonly backdating = 0,
  ) {
    this.containers = (pod.spec?.containers ?? []).map((spec) => new NodeContainer(spec, changed));
    this.initContainers = (pod.spec?.initContainers ?? []).map((spec) => new NodeContainer(spec, changed));
  }

  /** The logs of the containers that have ended for good, by name. */
  get endedLogs(): EndedLogs {
    const ended = [...this.initContainers, ...this.containers].filter(({ status }) => status.state?.terminated);
    return new Map(ended.map(({ spec, log }) => [spec.name, log]));
  }

  /** Takes over from the node of the lab that this one is a copy of, so that the pod's status does not change. */
  resume(endedLogs: EndedLogs): void {
    const { startTime, conditions = [], containerStatuses = [], initContainerStatuses = [] } = this.pod.status ?? {};
    this.startTime = startTime ?? this.startTime;
    this.conditions = conditions;
    for (const report of [...initContainerStatuses, ...containerStatuses]) {
      const container = [...this.initContainers, ...this.containers].find(({ spec }) => spec.name === report.name);
      container?.resume(report, endedLogs.get(report.name));
      this.mounted ||= !report.state?.waiting;
    }
  }

  async sync(pod: Pod): Promise<void> {
    if (pod.metadata.deletionTimestamp) {
      if (this.deletion === 'none') void this.stop();
      if (this.deletion === 'stopped') await this.cluster.delete(pods, pod);
      return;
    }
    if (!this.started) this.advance(pod);
    for (const warning of this.waitingFor.filter(({ message }) => !this.warned.has(message))) {
      this.warned.add(warning.message);
      await warnOf(this.cluster, pod, warning);
    }
    const status = this.status(pod);
    const report = JSON.stringify(status);
    if (report === this.reported) return;
    await this.cluster.patch(pods, pod, { status });
    this.reported = report;
  }

  async stop(): Promise<void> {
    this.deletion = 'stopping';
    await Promise.all([...this.initContainers, ...this.containers].map((container) => container.stop()));
    this.runtime.release(this.pod);
    this.deletion = 'stopped';
    this.changed();
  }

  private advance(pod: Pod): void {
    const failures = this.mounted ? [] : mountFailures(this.cluster, pod);
    this.waitingFor = failures.map((message) => ({ reason: 'FailedMount', message }));
    this.mounted = failures.length === 0;
    if (!this.mounted) return;
    const policy = pod.spec?.restartPolicy ?? 'Always';
    for (const container of this.initContainers) {
      this.start(pod, container, container.spec.restartPolicy ?? (policy === 'Never' ? 'Never' : 'OnFailure'));
      if (!hasInitialized(container)) return;
    }
    this.initialized = true;
    for (const container of this.containers) this.start(pod, container, policy);
    this.started = this.containers.every(({ hasStarted }) => hasStarted);
  }

  private start(pod: Pod, container: NodeContainer, policy: string): void {
    if (container.hasStarted) return;
    const message = environmentFailure(this.cluster, pod, container.spec);
    if (!message) return container.start(pod, this.runtime.programFor(pod, container.spec), policy);
    container.holdBack('CreateContainerConfigError', message);
    this.waitingFor.push({ reason: 'Failed', message });
  }

  private status({ spec }: Pod): NonNullable<Pod['status']> {
    const containerStatuses = this.containers.map(({ status }) => status);
    const initContainerStatuses = this.initContainers.map(({ status }) => status);
    const initFailed = initContainerStatuses.some(({ state }) => state?.terminated?.exitCode);
    const phase = initFailed ? 'Failed' : phaseOf(containerStatuses, this.started);
    const ready = containerStatuses.every((status) => status.ready);
    const reason = ready ? undefined : phase === 'Succeeded' ? 'PodCompleted' : 'ContainersNotReady';
    this.conditions = withConditions(
      this.conditions,
      [
        condition('Initialized', this.initialized || initContainerStatuses.length === 0),
        condition('Ready', ready, reason),
        condition('ContainersReady', ready, reason),
        condition('PodScheduled', true),
      ],
      new Date(Date.now() - (ready ? this.backdating : 0)),
    );
    const ip = nodeAddress(spec?.nodeName ?? '');
    return {
      phase,
      conditions: this.conditions,
      containerStatuses,
      initContainerStatuses,
      startTime: this.startTime,
      hostIP: ip,
      podIP: ip,
      podIPs: [{ ip }],
    };
  }
}
