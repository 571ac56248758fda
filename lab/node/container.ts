import { messageOf } from '../../core/base/errors.js';
import { pause, sharedAbort } from '../../core/base/pause.js';
import type { Pod } from '../../core/kube/types.js';
import { timestamp } from '../api/values.js';
import { ContainerLog } from './container-log.js';

export interface ContainerRun {
  pod: Pod;
  log: ContainerLog;
  /** Aborts when the container is told to stop. */
  signal: AbortSignal;
}

/** A program's end with a code of its own. Its last output is in the log already. */
export class ContainerExit extends Error {
  constructor(readonly code: number) {
    super('');
  }
}

export type ContainerSpec = NonNullable<Pod['spec']>['containers'][number];

/** What a container runs. To throw is to exit with an error, and the message is the program's last output. */
export type Program = (run: ContainerRun) => Promise<void>;

export type ContainerReport = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];
type ContainerRunState = NonNullable<ContainerReport['state']>;

const READY_AFTER = 300;
/** A kubelet's back-off runs from 10 s to 5 min. */
const BACK_OFF = { first: 150, longest: 10_000 };
const TERMINATION_MESSAGE = { lines: 80, characters: 2048 };

/** One container of a pod, restarted as its pod's policy says. */
export class NodeContainer {
  log: ContainerLog | undefined;
  previousLog: ContainerLog | undefined;
  private state: ContainerRunState = { waiting: { reason: 'ContainerCreating' } };
  private lastState: ContainerRunState = {};
  private restartCount = 0;
  private ready = false;
  private readonly stopping = sharedAbort();
  private life: Promise<void> | undefined;

  constructor(
    readonly spec: ContainerSpec,
    private readonly changed: () => void,
  ) {}

  get status(): ContainerReport {
    const { spec, state, lastState, restartCount, ready } = this;
    const started = state.running !== undefined;
    return { name: spec.name, image: spec.image ?? '', imageID: '', state, lastState, restartCount, ready, started };
  }

  /** In a copy of a lab it carries on as the original reported it: what had ended stays so, and what was ready is ready. */
  resume(
    { state = {}, lastState = {}, restartCount, ready }: ContainerReport,
    endedLog: ContainerLog | undefined,
  ): void {
    this.state = state;
    this.lastState = lastState;
    this.restartCount = restartCount;
    this.ready = ready;
    if (!state.terminated) return;
    this.life = Promise.resolve();
    this.log = endedLog;
  }

  get hasStarted(): boolean {
    return this.life !== undefined;
  }

  holdBack(reason: string, message: string): void {
    this.state = { waiting: { reason, message } };
  }

  /** `policy` is a pod's restartPolicy. */
  start(pod: Pod, program: Program, policy: string): void {
    this.life ??= this.keepRunning(pod, program, policy);
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.life;
  }

  private async keepRunning(pod: Pod, program: Program, policy: string): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      const terminated = await this.runOnce(pod, program);
      if (signal.aborted || policy === 'Never' || (policy === 'OnFailure' && terminated.exitCode === 0)) {
        return this.enter({ terminated });
      }
      const delay = Math.min(BACK_OFF.first * 2 ** this.restartCount, BACK_OFF.longest);
      const { name, namespace, uid } = pod.metadata;
      const message = `back-off ${delay / 1000}s restarting failed container=${this.spec.name} pod=${name}_${namespace}(${uid})`;
      this.lastState = { terminated };
      this.previousLog = this.log;
      this.enter({ waiting: { reason: 'CrashLoopBackOff', message } });
      await pause(delay, signal);
      if (!signal.aborted) this.restartCount++;
    }
  }

  private async runOnce(pod: Pod, program: Program): Promise<NonNullable<ContainerRunState['terminated']>> {
    const log = (this.log = new ContainerLog());
    const startedAt = this.state.running?.startedAt ?? timestamp();
    this.enter({ running: { startedAt } }, this.ready);
    const probe = setTimeout(() => this.enter(this.state, true), READY_AFTER);
    try {
      await program({ pod, log, signal: this.stopping.signal });
      return { exitCode: 0, reason: 'Completed', startedAt, finishedAt: timestamp() };
    } catch (error) {
      if (messageOf(error)) log.write(messageOf(error));
      const lines = log.lines.slice(-TERMINATION_MESSAGE.lines).map(({ text }) => `${text}\n`);
      const message = lines.join('').slice(-TERMINATION_MESSAGE.characters);
      const exitCode = error instanceof ContainerExit ? error.code : 1;
      return { exitCode, reason: 'Error', message, startedAt, finishedAt: timestamp() };
    } finally {
      clearTimeout(probe);
      log.end();
    }
  }

  private enter(state: ContainerRunState, ready = false): void {
    this.state = state;
    this.ready = ready;
    this.changed();
  }
}

export function untilAborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => (signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve())));
}

/** Any container that the lab has no part for. It finishes at once if it is meant to finish. */
export function idle(name: string): Program {
  return async ({ pod, log, signal }) => {
    log.klog('I', 'lab.go:1', `Starting a stand-in for ${name}`);
    const init = pod.spec?.initContainers?.find((container) => container.name === name);
    if ((init ?? pod.spec)?.restartPolicy === 'Always') await untilAborted(signal);
  };
}
