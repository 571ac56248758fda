import { messageOf } from '../../core/base/errors.js';
import { hasStatus, isTransient } from '../../core/kube/errors.js';
import { leases, type Resource } from '../../core/kube/resources.js';
import type { KubeObject } from '../../core/kube/types.js';
import { debug, SyncLoop } from '../api/loop.js';
import { MANAGED_CONFIG } from '../api/names.js';
import { condition } from '../api/values.js';
import type { Program } from '../node/container.js';
import type { Component } from './component.js';
import type { Controller, SyncContext } from './controller.js';
import { EventRecorder } from './events.js';
import { lead } from './leader.js';
import type { StandInSetup } from './stand-in.js';
import { StatusWriter } from './status.js';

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

function withFault(healthy: Controller[], { fault, nodes }: Pick<StandInSetup, 'fault' | 'nodes'>): Controller[] {
  const named = (name: string) => {
    const found = healthy.find((controller) => controller.name === name);
    if (!found) throw new Error(`The stand-in has no controller ${name}.`);
    return found;
  };
  const all = [...healthy, ...(fault?.controllers?.(named, nodes) ?? [])];
  return [...new Map(all.map((controller) => [controller.name, controller])).values()];
}

/** The program of a stand-in operator: as leader, it runs its controllers side by side. */
export function operatorProgram(component: Component, setup: StandInSetup, healthy: () => Controller[]): Program {
  const { cluster, fault } = setup;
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
      const context = { cluster, component, status, events, log, signal, unreconciled: fault?.unreconciled };
      log.klog('I', 'base_controller.go:119', `Starting #1 worker of ${controller.name} controller ...`);
      controller.start?.(context);
      return new SyncLoop(cluster, () => syncAndReport(controller, context), concerns).run(signal);
    };
    return lead(cluster, component, run, () => Promise.all(withFault(healthy(), setup).map(start)));
  };
}
