import { CLUSTER_VERSION, CONTROLLER_MANAGER, KUBE_APISERVER, NETWORK, OPENSHIFT_APISERVER } from './api/names.js';
import type { LabApi } from './api/lab-api.js';
import type { Component, Deployed } from './api/names.js';
import { untilAborted, type Program } from './node/container.js';
import { installer, type Installation } from './library-go/installer.js';
import { idle, kubeApiServer } from './operators/kube-apiserver/operand.js';
import type { ProgramFor } from './node/pod-worker.js';
import { realOperator, type RealOperatorSetup } from './library-go/lone-binary.js';
import { lead } from './library-go/leader.js';
import { operator, type Controller } from './library-go/operator.js';
import type { LabSettings } from './settings.js';
import { clusterVersionOperator } from './operators/cluster-version/stand-in.js';
import { controllerManagerControllers } from './operators/kube-controller-manager/stand-in.js';
import { kubeApiServerControllers } from './operators/kube-apiserver/stand-in.js';
import { openShiftApiServerControllers, unauthorizedAfterFirstPod } from './operators/openshift-apiserver/stand-in.js';

/** What each container runs. The lab has no images, so it goes by the container's name. */
export function programs(
  settings: LabSettings,
  installation: Installation,
  real: Omit<RealOperatorSetup, 'binary'>,
  clusterFor: (operator: Deployed) => LabApi,
): ProgramFor {
  const { cluster } = installation;
  const operatorOf = (component: Component, controllers: (settings: LabSettings) => Controller[], binary?: string) =>
    binary
      ? realOperator(component, { ...real, binary })
      : operator(clusterFor(component), component, () => controllers(settings));
  const network = clusterFor(NETWORK);
  const openShift = operatorOf(OPENSHIFT_APISERVER, openShiftApiServerControllers);

  const byContainer: Record<string, Program> = {
    [CONTROLLER_MANAGER.deployment]: operatorOf(
      CONTROLLER_MANAGER,
      controllerManagerControllers,
      settings.operators['kube-controller-manager'],
    ),
    [KUBE_APISERVER.deployment]: operatorOf(
      KUBE_APISERVER,
      kubeApiServerControllers,
      settings.operators['kube-apiserver'],
    ),
    [OPENSHIFT_APISERVER.deployment]:
      settings.fault === 'operator-unauthorized' ? unauthorizedAfterFirstPod(openShift) : openShift,
    [CLUSTER_VERSION.deployment]: clusterVersionOperator(clusterFor(CLUSTER_VERSION), settings.fault),
    [NETWORK.deployment]: (run) => lead(network, NETWORK, run, () => untilAborted(run.signal)),
    [KUBE_APISERVER.name]: kubeApiServer(cluster),
  };

  return ({ metadata: { namespace = '' } }, container) => {
    const owner = [CONTROLLER_MANAGER, KUBE_APISERVER].find((one) => one.operandNamespace === namespace);
    if (owner && container === 'installer') return installer(installation, owner);
    const known = namespace.startsWith('openshift-') && Object.hasOwn(byContainer, container);
    return (known && byContainer[container]) || idle(container);
  };
}
