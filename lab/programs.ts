import {
  CLUSTER_VERSION,
  CONTROLLER_MANAGER,
  KUBE_APISERVER,
  NETWORK,
  OPENSHIFT_APISERVER,
} from './cluster/components.js';
import type { Cluster } from './cluster/cluster.js';
import type { Component, Deployed } from './cluster/components.js';
import { untilAborted, type Program } from './node/container.js';
import { installer, type Installation } from './node/installer.js';
import { idle, kubeApiServer } from './node/operands.js';
import type { ProgramFor } from './node/pod-worker.js';
import { realOperator, type RealOperatorSetup } from './node/real-operator.js';
import { lead } from './operators/leader.js';
import { operator, type Controller } from './operators/operator.js';
import type { Plan } from './plan.js';
import { clusterVersionOperator } from './stand-ins/cluster-version-operator.js';
import { controllerManagerControllers } from './stand-ins/controller-manager-operator.js';
import { kubeApiServerControllers } from './stand-ins/kube-apiserver-operator.js';
import { openShiftApiServerControllers, unauthorizedAfterFirstPod } from './stand-ins/openshift-apiserver-operator.js';

/** What each container runs. The lab has no images, so it goes by the container's name. */
export function programs(
  plan: Plan,
  installation: Installation,
  real: Omit<RealOperatorSetup, 'binary'>,
  clusterFor: (operator: Deployed) => Cluster,
): ProgramFor {
  const { cluster } = installation;
  const operatorOf = (component: Component, controllers: (plan: Plan) => Controller[], binary?: string) =>
    binary
      ? realOperator(component, { ...real, binary })
      : operator(clusterFor(component), component, () => controllers(plan));
  const network = clusterFor(NETWORK);
  const openShift = operatorOf(OPENSHIFT_APISERVER, openShiftApiServerControllers);

  const byContainer: Record<string, Program> = {
    [CONTROLLER_MANAGER.deployment]: operatorOf(
      CONTROLLER_MANAGER,
      controllerManagerControllers,
      plan.operators['kube-controller-manager'],
    ),
    [KUBE_APISERVER.deployment]: operatorOf(KUBE_APISERVER, kubeApiServerControllers, plan.operators['kube-apiserver']),
    [OPENSHIFT_APISERVER.deployment]:
      plan.fault === 'operator-unauthorized' ? unauthorizedAfterFirstPod(openShift) : openShift,
    [CLUSTER_VERSION.deployment]: clusterVersionOperator(clusterFor(CLUSTER_VERSION), plan.fault),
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
