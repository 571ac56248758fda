import { Command, CommanderError } from 'commander';
import { Scrubber } from '../../core/history/scrubber.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import * as commands from './commands.js';
import { addHelp } from './help.js';
import { recordInvocation } from './invocation.js';
import { FLAGS, type Flags } from './options.js';
import { addExtensionCommands } from '../extension/commands.js';
import { INTERRUPTED, wasInterrupted } from '../run/signals.js';
import { Terminal } from '../run/terminal.js';
import { VERSION } from '../../core/base/version.js';

const BAD_CALL = 2;
const UNJUDGED = 3;

const EXIT_CODES = `
Exit codes, the first that holds: 2 bad call or unreadable input; 4 cleanup failed;
130 interrupted; 1 something failed; 3 inconclusive, blocked, or nothing passed; 0 passed.`;

/** Which cluster or lab a command disturbs, and what it may do there. */
const TARGET_FLAGS = [
  'kubeconfig',
  'context',
  'confirm',
  'irreversible',
  'allowManaged',
  'dryRun',
  'ignoreOperator',
  'lab',
  'fault',
  'operator',
  'real',
  'inputs',
  'topology',
  'job',
] as const;

export function createProgram(terminal: Terminal, finish: (code: number) => void): Command {
  const program = new Command('ocp-recovery')
    .description('Performs the QA steps of OpenShift control-plane bugs, and asserts recovery.')
    .version(VERSION)
    // `extension list` has a --version of its own, which is the cluster's.
    .enablePositionalOptions()
    .addHelpText('after', EXIT_CODES)
    .exitOverride();
  const add = (parent: Command, usage: string, description: string, flags: (keyof typeof FLAGS)[]) =>
    recordInvocation(
      flags.reduce((command, flag) => command.addOption(FLAGS[flag]()), parent.command(usage).description(description)),
    );

  add(program, 'run [id-bug-file-or-folder...]', 'run scenarios or shell scripts on a cluster, or on the lab', [
    ...TARGET_FLAGS,
    'allowExec',
    'allowNodeFaults',
    'execute',
    'publishOutput',
    'suite',
    'exclude',
    'tag',
    'repeat',
    'keepGoing',
    'out',
    'pace',
    'config',
    'shard',
  ]).action(async (names: string[], flags: Flags) => finish(await commands.run(names, flags, terminal)));
  add(program, 'record', 'open a shell, judge what is done in it, and save the steps as a script and a spec', [
    ...TARGET_FLAGS.filter((flag) => flag !== 'dryRun'),
    'allowExec',
    'out',
    'pace',
    'config',
  ]).action(async (flags: Flags) => finish(await commands.record(flags, terminal)));
  add(program, 'draft <file>', 'print a script made from the text of a bug report ("-" is standard input)', []).action(
    async (file: string) => finish(await commands.draft(file, terminal)),
  );
  add(
    program,
    'sweep <operator...>',
    "delete or damage each of an operator's objects in turn, and check that the operator recovers",
    [
      ...TARGET_FLAGS,
      'only',
      'exclude',
      'quick',
      'workers',
      'updateBaseline',
      'from',
      'json',
      'out',
      'pace',
      'config',
      'shard',
    ],
  ).action(async (names: string[], flags: Flags) => finish(await commands.sweep(names, flags, terminal)));
  add(
    program,
    'check [path]',
    'run the read-only checks on a live cluster, a recording or a dump ("-" is standard input)',
    ['kubeconfig', 'context', 'watch', 'checkOut', 'pace', 'config', 'json'],
  ).action(async (path: string | undefined, flags: Flags) => finish(await commands.check(path, flags, terminal)));
  add(program, 'operators [path]', 'list the operators of a live cluster, a recording or a dump', [
    'kubeconfig',
    'context',
    'config',
    'json',
  ]).action(async (path: string | undefined, flags: Flags) => finish(await commands.operators(path, flags, terminal)));
  add(program, 'restore', 'undo the writes of a run that was killed, or whose cleanup failed', [
    'kubeconfig',
    'context',
    'confirm',
    'abandon',
    'pace',
    'config',
  ]).action(async (flags: Flags) => finish(await commands.restore(flags, terminal)));
  add(program, 'list', 'list the scenarios', [
    'suite',
    'listFrom',
    'listKubeconfig',
    'context',
    'config',
    'json',
  ]).action(async (flags: Flags) => finish(await commands.list(flags, terminal)));
  add(program, 'report <dir...>', 'merge the results of shards into one report', ['out']).action(
    async (dirs: string[], flags: Flags) => finish(await commands.report(dirs, flags, terminal)),
  );
  add(program, 'compare <before> <after>', 'verify a fix: what failed in one run or sweep must pass in the other', [
    'out',
  ]).action(async (before: string, after: string, flags: Flags) =>
    finish(await commands.compare(before, after, flags, terminal)),
  );
  add(program, 'trend <dir...>', 'show pass rates, flakes, new failures and recovery times over many runs', [
    'out',
  ]).action(async (dirs: string[], flags: Flags) => finish(await commands.trend(dirs, flags, terminal)));
  add(
    program.command('lab').description('manage the local test cluster'),
    'up',
    'start a local test cluster, and keep it until Ctrl-C',
    ['kubeconfigOut', 'fault', 'operator', 'real', 'inputs', 'topology', 'auditLog'],
  ).action(async (flags: Flags) => finish(await commands.labUp(flags, terminal)));
  addExtensionCommands(program, finish);
  return addHelp(program);
}

/** Runs the command line, and returns its exit code. An error is one message, with no stack trace. */
export async function main(argv: string[]): Promise<number> {
  // After SIGHUP, or under `| head`, nobody is listening; undo and the reports must go on all the same.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  let code = 0;
  try {
    await createProgram(new Terminal(), (result) => (code = result)).parseAsync(argv, { from: 'user' });
    return code;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : BAD_CALL;
    new Terminal(process.stderr).say(new Scrubber().scrub(messageOf(error)));
    if (error instanceof InputError) return BAD_CALL;
    return wasInterrupted() ? INTERRUPTED : UNJUDGED;
  }
}
