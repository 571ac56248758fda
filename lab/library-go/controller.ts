import type { Ref } from '../../core/kube/resources.js';
import type { LabApi } from '../api/lab-api.js';
import type { ContainerLog } from '../node/container-log.js';
import type { Component } from './component.js';
import type { EventRecorder } from './events.js';
import type { StatusWriter } from './status.js';

/** What a controller works with. */
export interface SyncContext {
  cluster: LabApi;
  component: Component;
  status: StatusWriter;
  events: EventRecorder;
  log: ContainerLog;
  /** See `LabFault`. */
  unreconciled: Ref | undefined;
  /** Aborts when the operator's pod stops. */
  signal: AbortSignal;
}

export interface Controller {
  /** When a sync throws, the operator shows the error in the condition `<name>Degraded`. */
  name: string;
  /** The real controller has no such condition, and only logs its errors. */
  conditionless?: boolean;
  sync(context: SyncContext): Promise<unknown>;
  /** Called once, before the first sync. */
  start?(context: SyncContext): void;
}
