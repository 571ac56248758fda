import { existsSync, lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { startLab, type Lab } from '../../lab/index.js';
import type { LabOptions } from '../../lab/options.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import { aborted, INTERRUPTED } from '../run/signals.js';
import type { Terminal } from '../run/terminal.js';

const LAB_NAME = 'ocp-recovery-lab';
const MARK = '# Written by "ocp-recovery lab up", and removed when that lab stops.\n';

/** A slip such as `--kubeconfig-out ~/.kube/config` must not cost the user their credentials. */
function refuseToOverwrite(file: string): void {
  const found = lstatSync(file, { throwIfNoEntry: false });
  if (found && !(found.isFile() && (found.size === 0 || readFileSync(file, 'utf8').startsWith(MARK)))) {
    throw new InputError(`${file} exists and is not a lab's kubeconfig. Give --kubeconfig-out another name.`);
  }
}

export async function labUp(
  file: string,
  options: LabOptions,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<number> {
  const draft = `${file}.${process.pid}`;
  try {
    refuseToOverwrite(file);
    mkdirSync(dirname(file), { recursive: true });
    // Whoever waits for the file must not find an earlier lab's.
    rmSync(file, { force: true });
  } catch (error) {
    throw error instanceof InputError ? error : new InputError(`Cannot write ${file}: ${messageOf(error)}`);
  }
  let content: string | undefined;
  const write = (kubeconfig: string) => {
    content = MARK + kubeconfig;
    writeFileSync(draft, content, { mode: 0o600, flag: 'wx' });
    renameSync(draft, file);
  };
  const reachable = (kubeconfig: string) => {
    // Stand-ins settle within moments, and for them the file can be the sign of it.
    if (!options.real?.length && !Object.values(options.operators ?? {}).some(Boolean)) return;
    write(kubeconfig);
    terminal.log(`Starting the operators. To watch them: oc --kubeconfig ${file} get pods -A`);
  };
  let lab: Lab | undefined;
  try {
    lab = await startLab({ ...options, reachable, signal });
    if (!content) write(lab.kubeconfig);
    terminal.log(`The lab is up. Stop it with Ctrl-C. In another terminal:`);
    terminal.say(
      `  oc --kubeconfig ${file} get clusteroperators\n  ocp-recovery run --kubeconfig ${file} --confirm ${LAB_NAME}`,
    );
    const crash = await Promise.race([lab.crashed, aborted(signal)]);
    if (crash) throw crash;
    return INTERRUPTED;
  } finally {
    if (existsSync(file) && readFileSync(file, 'utf8') === content) rmSync(file);
    await lab?.stop();
  }
}
