import type { Command } from 'commander';
import { plain } from '../../core/base/text.js';

/** By command: what an example does, and its arguments. */
const EXAMPLES: Record<string, [purpose: string, args: string][]> = {
  run: [
    ['Try the scenario of one bug in the lab', '1821690 --lab'],
    ['Run your own steps on a cluster', 'steps.sh --confirm ci-ln-7x2k'],
    ['Test that the dns operator conforms', '--suite operators --tag dns --confirm ci-ln-7x2k'],
  ],
  record: [['Type the steps of a bug by hand, and get a verdict and a script', '--confirm ci-ln-7x2k']],
  draft: [["Make a script from a bug report's text", 'report.txt > steps.sh']],
  sweep: [
    ['See which cases an operator has', 'dns --dry-run'],
    ['Try the cases of one object in the lab', 'kube-controller-manager --lab --only recycler-config'],
  ],
  check: [
    ['Check a must-gather', 'must-gather.tar.gz'],
    ['Watch the current cluster for ten minutes', '--watch 10m'],
  ],
  operators: [['List the operators in a must-gather', 'must-gather.tar.gz']],
  restore: [['Clean up after a run that was killed', '--confirm ci-ln-7x2k']],
  list: [
    ['List the built-in scenarios and your own', '--config recovery.yaml'],
    ['List the conformance tests for the cluster in a dump', '--suite operators --from must-gather.tar.gz'],
  ],
  report: [['Merge two shards', 'shard-1 shard-2 --out reports']],
  compare: [['Compare a run on the unfixed release with one on the fixed release', 'before after --out verified']],
  trend: [['Show the nightly runs in one folder', 'nightly/* --out trend']],
  'extension info': [['See the suites that openshift-tests would offer', '| jq .suites']],
  'extension list': [['Print the name of each test', '-o jsonl | jq -r .name']],
  'extension run-test': [['Run one test as openshift-tests would', '-n csr-signer-delete -o jsonl']],
  'extension images': [['Count the images that a mirror needs', '| jq length']],
  'lab up': [['Start a lab for oc to use', '--kubeconfig-out lab.kubeconfig']],
};

/** "ocp-recovery lab up". */
export function fullNameOf(command: Command): string {
  return command.parent ? `${fullNameOf(command.parent)} ${command.name()}` : command.name();
}

/** The commands that do something, without those that only group others. */
export function leafCommands(command: Command): Command[] {
  return command.commands.length === 0 ? [command] : command.commands.flatMap(leafCommands);
}

/** Lines for a shell: each example under a comment. */
export function examplesOf(command: Command): string[] {
  const name = fullNameOf(command);
  const examples = EXAMPLES[name.replace(/^\S+ /, '')] ?? [];
  return examples.flatMap(([purpose, args]) => [`# ${purpose}`, `${name} ${args}`]);
}

/** Gives each command's help its examples, and makes a mistyped call one line that says where the help is. */
export function addHelp(command: Command): Command {
  const examples = examplesOf(command);
  if (examples.length > 0) command.addHelpText('after', ['\nExamples:', ...examples].join('\n  '));
  const names = command.commands.map((child) => child.name());
  const advice = `${names.length > 0 ? `The commands are ${names.join(', ')}. ` : ''}See: ${fullNameOf(command)} --help`;
  command.configureOutput({
    outputError: (text, write) =>
      write(
        `${plain(text)
          .trim()
          .replaceAll('\n', ' ')
          .replace(/(?<![.)])$/, '.')} ${advice}\n`,
      ),
  });
  for (const child of command.commands) addHelp(child);
  return command;
}
