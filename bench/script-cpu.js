import assert from 'node:assert/strict';
import { join } from 'node:path';
import { assertExit, isolated, launch } from '../selftest/support/cli.js';
import { ROOT } from '../selftest/support/needs.js';
import { scratch } from '../selftest/support/scratch.js';
import { CONFIRM } from '../selftest/support/test-lab.js';
import { commandIn, RELEASED } from './released.js';
import { mediansOf } from './timing.js';

/** The CPU seconds of the command and of every process that it has waited for: Playwright's, bash, oc and Allure. */
async function cpuSecondsOf(checkout, lab) {
  const script = join(checkout, 'examples/1821690-csr-signer.sh');
  const command = [commandIn(checkout), 'run', script, ...lab.flags, ...CONFIRM, '--out', scratch()];
  const timed = ['-c', 'TIMEFORMAT="cpu %U %S"; time "$@"', 'bash', process.execPath, ...command];
  const ended = await launch('bash', timed, { env: isolated({ LC_ALL: 'C' }) }).done;
  assertExit(ended, 0);
  const [, user, system] = /^cpu (\S+) (\S+)$/m.exec(ended.stderr) ?? assert.fail(ended.stderr);
  return Number(user) + Number(system);
}

/** The csr-signer script on a lab that is already up, against version 0.2.0 on the same lab. */
export async function measureScriptCpu(lab) {
  const [value, baseline] = await mediansOf(
    3,
    () => cpuSecondsOf(ROOT, lab),
    () => cpuSecondsOf(RELEASED, lab),
  );
  return { scriptCpu: { value, baseline } };
}
