import type { Restarts } from '../../control-plane/restarts.js';
import { ContainerExit, idle, type Program } from '../../node/container.js';
import { CONTROLLER_MANAGER } from './component.js';

/** Like the real one, it cannot renew its Lease while a rollout keeps the only API server away, and exits. */
export function controllerManagerOperand(restarts: Restarts): Program {
  return async (run) => {
    const outage = restarts.nextSingleNodeOutage;
    await idle(CONTROLLER_MANAGER.name)({ ...run, signal: AbortSignal.any([run.signal, outage]) });
    if (run.signal.aborted) return;
    const lease = `kube-system/${CONTROLLER_MANAGER.name}`;
    run.log.klog('I', 'leaderelection.go:297', `failed to renew lease ${lease}: context deadline exceeded`);
    run.log.klog('E', 'controllermanager.go:368', '"leaderelection lost"');
    throw new ContainerExit(1);
  };
}
