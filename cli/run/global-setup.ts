import { spawn } from 'node:child_process';
import { dirname, resolve } from 'node:path';
import type { FullConfig } from '@playwright/test';
import { InputError } from '../../core/base/errors.js';
import { Stop } from '../../core/base/verdict.js';
import { sharedAbort } from '../../core/base/pause.js';
import { connectToOwner, OWNER_VARIABLE } from '../../helpers/worker/channel.js';
import { serveOwner } from './channel.js';
import { currentLayout, defaultOut, PROJECT, type ProjectOptions } from './layout.js';

type Teardown = () => Promise<void> | void;

/** Under the command line, which owns the run. If that is killed, Playwright must not go on alone. */
async function followOwner(scratch: string): Promise<Teardown> {
  const { closed, close } = await connectToOwner();
  let isOver = false;
  void closed.then(() => {
    if (isOver) return;
    // The command line made this process the leader of its own group. A worker that lives could write to the folder again.
    const script = 'kill -s KILL -- "-$1"; rm -rf -- "$2"';
    spawn('/bin/sh', ['-c', script, 'sh', String(process.pid), scratch], { detached: true, stdio: 'ignore' });
  });
  return () => {
    isOver = true;
    close();
  };
}

/** Starts the run that Playwright's global setup owns. It uses the lab, unless a kubeconfig names a cluster. */
async function openRun(options: ProjectOptions, ownFolder: string | undefined) {
  const [{ loadCatalog }, { readConfig }, { Run }, { Terminal }] = await Promise.all([
    import('./catalog.js'),
    import('./config.js'),
    import('./run.js'),
    import('./terminal.js'),
  ]);
  const { env } = process;
  const kubeconfig = env.OCP_RECOVERY_KUBECONFIG || options.kubeconfig;
  const confirm = env.OCP_RECOVERY_CONFIRM || options.confirm;
  const irreversible = !kubeconfig || (env.OCP_RECOVERY_IRREVERSIBLE ?? String(options.irreversible)) === 'true';
  const interrupted = sharedAbort();
  process.on('SIGINT', () => interrupted.abort(new Stop('inconclusive', 'The run was interrupted.')));
  // SIGINT is the one signal on which Playwright tears down, and a second one would cut that short.
  for (const name of ['SIGTERM', 'SIGHUP'])
    process.on(name, () => interrupted.signal.aborted || process.kill(process.pid, 'SIGINT'));

  // Playwright's reporters redraw their own lines, so ours are only appended.
  const terminal = new Terminal({ write: (text) => process.stdout.write(text) });
  const { scenarios, deadlines, ignoreOperators, operators, junit } = readConfig(
    env.OCP_RECOVERY_CONFIG || options.config,
  );
  const catalog = await (ownFolder ? loadCatalog([ownFolder], false) : loadCatalog(scenarios));
  const definitions = catalog.filter(({ suite = 'bugs', instanceFor }) =>
    ownFolder ? !instanceFor : suite === 'bugs',
  );
  const lab = kubeconfig ? undefined : { progress: (line: string) => terminal.log(line) };
  const out = options.out ?? defaultOut();
  const run = new Run(
    {
      kubeconfig,
      confirm,
      lab,
      irreversible,
      allowNodeFaults: env.OCP_RECOVERY_ALLOW_NODE_FAULTS === 'true',
      deadlines,
      operators,
      ignoredOperators: ignoreOperators,
      junit,
      mayRunFewer: true,
      out,
    },
    terminal,
    interrupted.signal,
  );
  const finish = async (expected: typeof definitions, trouble?: unknown) => {
    const code = await run.close(expected, { leftOut: [] }, trouble);
    if (code !== 0) throw new Error(`The run did not pass; "ocp-recovery run" would exit with ${code}.`);
  };
  try {
    // Playwright does not say which tests its own filters chose, so only those that began are reported.
    return { coordinator: await run.open(definitions), finish: () => finish([]) };
  } catch (error) {
    await finish(definitions, error);
    throw error;
  }
}

/** Under `npx playwright test`. Nothing starts unless one of the chosen tests is a scenario. */
async function ownRun({ projects, workers, configFile = '' }: FullConfig): Promise<Teardown> {
  const project = projects.find(({ name, metadata }) => name === PROJECT && 'ocpRecovery' in metadata);
  // The project of withRecovery keeps its one worker, however many the user's other projects get.
  if (!project && workers > 1)
    throw new InputError("Refused: two scenarios at once would spoil each other's verdict. Leave out --workers.");
  const options = { ...(project?.metadata.ocpRecovery as ProjectOptions | undefined) };
  for (const key of ['kubeconfig', 'config', 'out'] as const)
    if (options[key]) options[key] = resolve(dirname(configFile), options[key]);
  let opening: ReturnType<typeof openRun> | undefined;
  const open = () => {
    // Playwright applies this flag after the global setup.
    if (((project ?? projects[0])?.repeatEach ?? 1) > 1)
      throw new InputError('Refused: --repeat-each cannot repeat a scenario. Use: ocp-recovery run --repeat N');
    return (opening ??= openRun(options, project?.testDir));
  };
  const { address, close } = await serveOwner(async () => (await open()).coordinator);
  process.env[OWNER_VARIABLE] = address;
  return async () => {
    close();
    await (await opening)?.finish();
  };
}

export default function globalSetup(config: FullConfig): Promise<Teardown> {
  const { isOwned, scratch } = currentLayout();
  return isOwned ? followOwner(scratch) : ownRun(config);
}
