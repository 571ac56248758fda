import { isolated, launch } from '../selftest/support/cli.js';
import { scratch } from '../selftest/support/scratch.js';
import { OPERAND } from '../selftest/support/test-lab.js';

/** Starts a script as QA would: with `oc` logged in to the lab, in the controller manager's project. */
export async function startShell(lab, script) {
  const env = isolated({ KUBECONFIG: lab.file, HOME: scratch() });
  // The second command fills the discovery cache, as any earlier one would have.
  await launch('bash', ['-c', `oc config set-context --current --namespace ${OPERAND} && oc get secrets`], { env })
    .done;
  return launch('bash', ['-c', script], { env });
}
