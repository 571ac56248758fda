import { messageOf } from '../../helpers/base/errors.js';
import { hasStatus, isTransient } from '../../helpers/kube/errors.js';
import { leases, type Resource } from '../../helpers/kube/resources.js';
import type { KubeObject } from '../../helpers/kube/types.js';
import type { LabApi } from '../api/lab-api.js';
import { MANAGED_CONFIG, type Component } from '../api/names.js';
import { debug, SyncLoop } from '../api/loop.js';
import { condition } from '../api/values.js';
import type { ContainerLog } from '../node/container-log.js';
import type { Program } from '../node/container.js';
import { EventRecorder } from './events.js';
import { lead } from './leader.js';
import { StatusWriter } from './status.js';

/** What a controller works with. */
export interface SyncContext {
  cluster: LabApi;
  component: Component;
  status: StatusWriter;
  events: EventRecorder;
  log: ContainerLog;
  /** Aborts when the operator's pod stops. */
  signal: AbortSignal;
}

export interface Controller {
  /** When a sync throws, the operator shows the error in the condition `<name>Degraded`. */
  name: string;
  /** Its real counterpart has no such condition, and only logs its errors. */
  conditionless?: boolean;
  sync(context: SyncContext): Promise<unknown>;
  /** Called once, before the first sync. */
  start?(context: SyncContext): void;
}

async function syncAndReport(controller: Controller, context: SyncContext): Promise<void> {
  const { status, log } = context;
  const type = `${controller.name}Degraded`;
  if (status.spec.managementState === 'Unmanaged') return;
  try {
    await controller.sync(context);
  } catch (error) {
    const text = JSON.stringify(`${controller.name} reconciliation failed: ${messageOf(error)}`);
    log.klog('E', 'base_controller.go:279', `"Unhandled Error" err=${text}`);
    debug('%s: %s', context.component.name, text);
    if (controller.conditionless || isTransient(error) || hasStatus(error, 409)) return;
    return status.setConditions(condition(type, true, 'SyncError', messageOf(error)));
  }
  if (!controller.conditionless) await status.setConditions(condition(type, false, 'AsExpected'));
}

/** The program of a stand-in operator: as leader, it runs its controllers side by side. */
export function operator(cluster: LabApi, component: Component, controllers: () => Controller[]): Program {
  const namespaces = [undefined, component.namespace, component.operandNamespace, MANAGED_CONFIG];
  const concerns = (resource: Resource, { metadata }: KubeObject) =>
    resource !== leases && namespaces.includes(metadata.namespace);
  return (run) => {
    const { log, signal } = run;
    const status = new StatusWriter(cluster, component);
    const start = (controller: Controller) => {
      const events = new EventRecorder(
        cluster,
        component,
        `${component.deployment}-${controller.name.toLowerCase()}`,
        log,
      );
      const context = { cluster, component, status, events, log, signal };
      log.klog('I', 'base_controller.go:119', `Starting #1 worker of ${controller.name} controller ...`);
      controller.start?.(context);
      return new SyncLoop(cluster, () => syncAndReport(controller, context), concerns).run(signal);
    };
    return lead(cluster, component, run, () => Promise.all(controllers().map(start)));
  };
}
