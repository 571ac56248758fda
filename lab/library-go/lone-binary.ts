import { KUBERNETES_VERSION } from '../binaries/programs.js';
import { imageOf, RELEASE, userOf, type Component } from '../api/names.js';
import { OPERATOR_CONFIG } from '../payload/stand-in-manifests.js';
import { flags } from '../control-plane/launch.js';
import { LOOPBACK } from '../host/ports.js';
import type { Sandbox } from '../host/sandbox.js';
import type { Program } from '../node/container.js';

/** Time to release its leader lock. */
const GRACE = 10_000;

export interface RealOperatorSetup {
  sandbox: Sandbox;
  binary: string;
  kubeconfigOf: (user: string) => string;
  /** Called each time that it exits unasked, before its container restarts. */
  exited: (description: string) => void;
}

/** The user's own build of an operator, run as the pod's container. */
export function realOperator(component: Component, setup: RealOperatorSetup): Program {
  const { sandbox, binary, exited } = setup;
  const { name, namespace, deployment } = component;
  const kubeconfig = setup.kubeconfigOf(userOf(component));
  return async ({ pod, log, signal }) => {
    const args = flags({
      config: sandbox.write(`${deployment}.yaml`, OPERATOR_CONFIG),
      kubeconfig: sandbox.write(`${deployment}.kubeconfig`, kubeconfig),
      namespace,
      listen: `${LOOPBACK}:${await sandbox.port()}`,
      v: 2,
    });
    const env = {
      POD_NAME: pod.metadata.name,
      IMAGE: imageOf(name),
      OPERATOR_IMAGE: imageOf(deployment),
      CLUSTER_POLICY_CONTROLLER_IMAGE: imageOf('cluster-policy-controller'),
      TOOLS_IMAGE: imageOf('tools'),
      OPERATOR_IMAGE_VERSION: RELEASE,
      OPERAND_IMAGE_VERSION: KUBERNETES_VERSION,
    };
    if (signal.aborted) return;
    const child = sandbox.spawn(binary, ['operator', ...args], { env, online: (line) => log.write(line) });
    const stop = () => void child.kill(GRACE);
    signal.addEventListener('abort', stop);
    const code = await child.exited;
    signal.removeEventListener('abort', stop);
    if (signal.aborted) return;
    if (!child.lostItsPort) exited(child.describe());
    // Its last words are in the log already.
    if (code !== 0) throw new Error('');
  };
}
