import { imageOf, RELEASE } from '../api/names.js';
import { KUBERNETES_VERSION } from '../binaries/programs.js';
import { flags } from '../control-plane/launch.js';
import { LOOPBACK } from '../host/ports.js';
import type { Sandbox } from '../host/sandbox.js';
import { ContainerExit, type Program } from '../node/container.js';
import { userOf, type Component } from './component.js';
import { OPERATOR_CONFIG } from './manifests.js';

/** Time to release its leader lock. */
const GRACE = 10_000;

export interface HostBinarySetup {
  sandbox: Sandbox;
  binary: string;
  kubeconfigOf: (user: string) => string;
  /** Called each time that it exits unasked, before its container restarts. */
  exited: (description: string) => void;
}

/** The user's own build of an operator, without its manifests: it runs on the host, as the stand-in's container. */
export function hostBinary(component: Component, setup: HostBinarySetup): Program {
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
    if (code !== 0) throw new ContainerExit(code);
  };
}
