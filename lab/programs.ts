import type { LabApi } from './api/lab-api.js';
import type { Restarts } from './control-plane/restarts.js';
import type { Deployed } from './library-go/component.js';
import { installer } from './library-go/installer.js';
import { hostBinary, type HostBinarySetup } from './library-go/host-binary.js';
import type { StandIn } from './library-go/stand-in.js';
import { idle, type Program } from './node/container.js';
import type { ContainerHost } from './node/isolation/container-host.js';
import type { Kubelet } from './node/kubelet.js';
import type { Runtime } from './node/pod-worker.js';
import { isMirror } from './node/static-pod.js';
import { KUBE_APISERVER } from './operators/kube-apiserver/component.js';
import { kubeApiServerOperand } from './operators/kube-apiserver/operand.js';
import { startupMonitor } from './operators/kube-apiserver/startup-monitor.js';
import { CONTROLLER_MANAGER } from './operators/kube-controller-manager/component.js';
import { controllerManagerOperand } from './operators/kube-controller-manager/operand.js';
import type { PayloadEntry } from './payload/installation.js';
import type { LabSettings } from './settings.js';

/** The parts of a lab that its containers' programs work with. */
export interface ProgramSetup {
  settings: LabSettings;
  cluster: LabApi;
  /** The API in an operator's own name. */
  clusterFor: (operator: Deployed) => LabApi;
  restarts: Restarts;
  kubelet: Kubelet;
  host: ContainerHost;
  payload: PayloadEntry[];
  hostBinaries: Omit<HostBinarySetup, 'binary'>;
}

function standInProgram(standIn: StandIn, { settings, clusterFor, payload, hostBinaries }: ProgramSetup): Program {
  const { deployed, component } = standIn;
  const binary = settings.hostBinaries.get(deployed.name);
  if (binary && component) return hostBinary(component, { ...hostBinaries, binary });
  const fault = settings.fault?.operator === deployed.name ? settings.fault : undefined;
  const healthy = standIn.program({ cluster: clusterFor(deployed), nodes: settings.nodes, payload, fault });
  return fault?.program?.(healthy) ?? healthy;
}

/** What each container runs: its image's binary if there is one, and else the stand-in for its namespace and name. */
export function programs(setup: ProgramSetup): Runtime['programFor'] {
  const { settings, cluster, restarts, kubelet, host } = setup;
  const played = new Map([
    [`${KUBE_APISERVER.operandNamespace}/${KUBE_APISERVER.name}`, kubeApiServerOperand(cluster)],
    [`${CONTROLLER_MANAGER.operandNamespace}/${CONTROLLER_MANAGER.name}`, controllerManagerOperand(restarts)],
  ]);
  played.set(`${KUBE_APISERVER.operandNamespace}/startup-monitor`, startupMonitor(cluster, kubelet));
  for (const standIn of settings.standIns) {
    const { deployed, component } = standIn;
    played.set(`${deployed.namespace}/${deployed.deployment}`, standInProgram(standIn, setup));
    if (!component) continue;
    played.set(`${component.operandNamespace}/installer`, installer(cluster, kubelet, component));
    const operand = settings.fault?.operator === deployed.name ? settings.fault.operand : undefined;
    if (operand)
      played.set(`${component.operandNamespace}/${operand.container}`, operand.program(idle(operand.container)));
  }
  for (const [container, program] of Object.entries(settings.programs)) played.set(container, program);
  return (pod, container) => {
    // A static pod's sidecars serve, and sign in to, the operand beside them, which the lab does not have.
    const real = isMirror(pod) ? undefined : host.programFor(container);
    return real ?? played.get(`${pod.metadata.namespace}/${container.name}`) ?? idle(container.name);
  };
}
