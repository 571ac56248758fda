import { rmSync } from 'node:fs';
import { Stop } from '../base/verdict.js';
import { sharedAbort } from '../base/pause.js';
import { connectToOwner, OWNER_VARIABLE } from '../scenario/worker/channel.js';
import { currentLayout } from './layout.js';

type Teardown = () => Promise<void> | void;

/** Under the command line, which owns the run. If that is killed, Playwright must not go on alone. */
async function followOwner(scratch: string): Promise<Teardown> {
  const { closed, close } = await connectToOwner();
  let isOver = false;
  void closed.then(() => {
    if (isOver) return;
    try {
      rmSync(scratch, { recursive: true, force: true, maxRetries: 2 });
    } finally {
      // The command line made this process the leader of its own group.
      process.kill(-process.pid, 'SIGKILL');
    }
  });
  return () => {
    isOver = true;
    close();
  };
}

/** Under `npx playwright test`. It uses the lab, unless OCP_RECOVERY_KUBECONFIG names a cluster. */
async function ownRun(out: string): Promise<Teardown> {
  const [{ loadCatalog }, { readConfig }, { Run }, { Terminal }] = await Promise.all([
    import('./catalog.js'),
    import('./config.js'),
    import('./run.js'),
    import('./terminal.js'),
  ]);
  const {
    OCP_RECOVERY_KUBECONFIG: kubeconfig,
    OCP_RECOVERY_CONFIRM: confirm,
    OCP_RECOVERY_IRREVERSIBLE,
    OCP_RECOVERY_CONFIG,
  } = process.env;
  const interrupted = sharedAbort();
  process.on('SIGINT', () => interrupted.abort(new Stop('inconclusive', 'The run was interrupted.')));
  // SIGINT is the one signal on which Playwright tears down, and a second one would cut that short.
  for (const name of ['SIGTERM', 'SIGHUP'])
    process.on(name, () => interrupted.signal.aborted || process.kill(process.pid, 'SIGINT'));

  const terminal = new Terminal();
  const { scenarios, deadlines, ignoreOperators, operators } = readConfig(OCP_RECOVERY_CONFIG);
  const definitions = await loadCatalog(scenarios);
  const lab = kubeconfig ? undefined : { progress: (line: string) => terminal.log(line) };
  const irreversible = !kubeconfig || OCP_RECOVERY_IRREVERSIBLE === 'true';
  const owned = new Run(
    { kubeconfig, confirm, lab, irreversible, deadlines, operators, ignoredOperators: ignoreOperators, out },
    terminal,
    interrupted.signal,
  );
  const finish = async (expected: typeof definitions, trouble?: unknown) => {
    const code = await owned.close(expected, { leftOut: [] }, trouble);
    if (code !== 0) throw new Error(`The run did not pass; "ocp-recovery run" would exit with ${code}.`);
  };
  try {
    process.env[OWNER_VARIABLE] = (await owned.open(definitions)).address;
  } catch (error) {
    await finish(definitions, error);
  }
  // Playwright does not say which tests its own filters chose, so only those that began are reported.
  return () => finish([]);
}

export default function globalSetup(): Promise<Teardown> {
  const { isOwned, out, scratch } = currentLayout();
  return isOwned ? followOwner(scratch) : ownRun(out);
}
