import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { FAULTS, REAL_OPERATORS, TOPOLOGIES, type LabOptions, type RealBuild } from '../../lab/options.js';
import { messageOf } from '../../core/base/errors.js';
import { PACES } from '../../core/openshift/deadlines.js';
import { parseDuration } from '../../core/base/durations.js';
import { SUITES, type Suite } from '../../core/engine/definition.js';
import type { Shard } from '../run/shards.js';
import type { Invocation } from '../../core/report/results.js';

/** Repeat the flag, or separate the values by commas. */
function collect(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((each) => each.trim())
      .filter(Boolean),
  ];
}

function operator(value: string, earlier: LabOptions['operators'] = {}): LabOptions['operators'] {
  const [, name = '', binary = ''] = /^([^=]*)=(.+)$/.exec(value) ?? [];
  if (!REAL_OPERATORS.some((each) => each === name))
    throw new InvalidArgumentError(`The choices are ${REAL_OPERATORS.map((each) => `${each}=BINARY`).join(', ')}.`);
  return { ...earlier, [name]: resolve(binary) };
}

function real(value: string, earlier: RealBuild[] = []): RealBuild[] {
  // Either path may hold an equals sign, so prefer the split whose left side is a folder.
  const splits = [...value.matchAll(/=/g)].map(({ index }) => ({
    checkout: value.slice(0, index),
    binary: value.slice(index + 1),
  }));
  const split = splits.find(({ checkout }) => existsSync(checkout)) ?? splits[0];
  if (!split?.checkout || !split.binary)
    throw new InvalidArgumentError("Write it as CHECKOUT=BINARY: an operator's source folder, and a build of it.");
  return [...earlier, { checkout: resolve(split.checkout), binary: resolve(split.binary) }];
}

function folders(value: string, earlier: string[] = []): string[] {
  return [...earlier, resolve(value)];
}

function shard(value: string): Shard {
  const [index = 0, total = 0] = /^(\d{1,4})\/(\d{1,4})$/.exec(value)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > total) throw new InvalidArgumentError('Write it as I/N with I from 1 to N, such as 1/3.');
  return { index, total };
}

function rounds(value: string): number {
  if (!/^[1-9]\d{0,2}$/.test(value)) throw new InvalidArgumentError('It must be a whole number from 1 to 999.');
  return Number(value);
}

function duration(value: string): number {
  try {
    return parseDuration(value);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** Each flag once, for the commands that share it. */
export const FLAGS = {
  kubeconfig: () => new Option('--kubeconfig <file>', 'the kubeconfig of the cluster (default: as for oc)'),
  context: () => new Option('--context <name>', "the kubeconfig's context to use (default: its current one)"),
  confirm: () =>
    new Option('--confirm <cluster>', 'allow writes to the cluster that has this infrastructure name or cluster id'),
  irreversible: () => new Option('--irreversible', 'also allow the scenarios and steps that cannot be undone'),
  allowExec: () => new Option('--allow-exec', 'also allow exec, debug, cp and port forwarding, as --irreversible does'),
  allowNodeFaults: () =>
    new Option('--allow-node-faults', 'also allow killing containers, and stopping static pods and kubelets, on nodes'),
  allowManaged: () =>
    new Option('--allow-managed', 'also disturb a cluster of ROSA, OSD or ARO, whose provider may be paged'),
  abandon: () => new Option('--abandon', 'give up the undos that the cluster refuses, and delete their backups'),
  dryRun: () => new Option('--dry-run', 'print each step as its oc command, and write nothing'),
  execute: () => new Option('--execute', "with --dry-run: run a script, with its writes as the server's dry runs"),
  publishOutput: () =>
    new Option('--publish-output', "put a script's output in the reports even if it has read or written a Secret"),
  ignoreOperator: () =>
    new Option('--ignore-operator <name>', 'start although this unrelated ClusterOperator is unhealthy').argParser(
      collect,
    ),
  exclude: () =>
    new Option('--exclude <id>', "leave out this scenario or bug, or a sweep's cases that match").argParser(collect),
  tag: () =>
    new Option(
      '--tag <tag>',
      'run only the scenarios that have this tag, or disturb the operator of this name',
    ).argParser(collect),
  suite: () =>
    new Option('--suite <name>', 'which scenarios to take when none is named (default: bugs)').choices([
      ...SUITES,
      'all',
    ]),
  listFrom: () =>
    new Option('--from <dump>', 'list the scenarios for the cluster in this must-gather or other dump').conflicts([
      'kubeconfig',
      'context',
    ]),
  listKubeconfig: () => new Option('--kubeconfig <file>', 'list the scenarios for the cluster of this kubeconfig'),
  only: () =>
    new Option('--only <pattern>', 'run only the cases whose object or disturbance matches').argParser(collect),
  quick: () => new Option('--quick', 'run only one case of each kind of object and disturbance'),
  updateBaseline: () => new Option('--update-baseline', 'write the failures into the knownFailures of the config file'),
  workers: () =>
    new Option(
      '--workers <n>',
      'with --lab: how many labs run side by side (default: what fits the machine)',
    ).argParser(rounds),
  from: () =>
    new Option('--from <dump>', 'with --dry-run: plan for the cluster in this must-gather or other dump').conflicts([
      'lab',
      'kubeconfig',
      'context',
    ]),
  keepGoing: () => new Option('--keep-going', 'go on after a failed scenario, if the cluster is healthy again'),
  repeat: () =>
    new Option('--repeat <n>', 'run each scenario this many times, and report how often it passed').argParser(rounds),
  out: () => new Option('--out <dir>', 'where the reports go (default: $ARTIFACT_DIR, else reports)'),
  job: () =>
    new Option('--job <name>', 'the CI job that this run belongs to, which trend keeps apart from others').env(
      'JOB_NAME',
    ),
  checkOut: () => new Option('--out <dir>', 'also write the HTML summary and JUnit to this folder'),
  pace: () => new Option('--pace <pace>', 'which of the two sets of deadlines applies').choices(PACES),
  config: () =>
    new Option('--config <file>', 'a YAML or JSON file of settings, such as your own scenario folders and deadlines'),
  shard: () =>
    new Option('--shard <i/n>', 'run only the i-th of n shares, so that n clusters can split the work').argParser(
      shard,
    ),
  lab: () =>
    new Option('--lab', 'start a local test cluster and run on that, irreversible scenarios included').conflicts([
      'kubeconfig',
      'context',
    ]),
  fault: () =>
    new Option('--fault <name>', "a bug for the lab's stand-in operators to have").choices(Object.keys(FAULTS)),
  operator: () =>
    new Option(
      '--operator <name=binary>',
      'run your build of a control-plane operator in the lab, in place of its stand-in',
    ).argParser(operator),
  real: () =>
    new Option(
      '--real <checkout=binary>',
      'run any operator in the lab, from the manifests in its checkout; repeat it for several',
    ).argParser(real),
  inputs: () =>
    new Option(
      '--inputs <dir>',
      'with --real: a folder of manifests for what absent operators would have supplied',
    ).argParser(folders),
  topology: () =>
    new Option('--topology <topology>', 'whether the lab has three control-plane nodes or one').choices(TOPOLOGIES),
  kubeconfigOut: () =>
    new Option('--kubeconfig-out <file>', "where to write the lab's kubeconfig").makeOptionMandatory(),
  auditLog: () => new Option('--audit-log <file>', "have the lab's API server log each request to this file"),
  watch: () =>
    new Option('--watch <duration>', 'keep watching a live cluster for this long, such as 10m').argParser(duration),
  json: () => new Option('--json', 'print JSON'),
};

/** What commander makes of them. */
export interface Flags extends Pick<LabOptions, 'fault' | 'topology' | 'auditLog' | 'real' | 'inputs'> {
  kubeconfig?: string;
  context?: string;
  confirm?: string;
  irreversible?: boolean;
  allowExec?: boolean;
  allowNodeFaults?: boolean;
  allowManaged?: boolean;
  abandon?: boolean;
  dryRun?: boolean;
  execute?: boolean;
  publishOutput?: boolean;
  ignoreOperator?: string[];
  exclude?: string[];
  tag?: string[];
  suite?: Suite | 'all';
  repeat?: number;
  keepGoing?: boolean;
  only?: string[];
  from?: string;
  workers?: number;
  quick?: boolean;
  updateBaseline?: boolean;
  out?: string;
  job?: string;
  pace?: (typeof PACES)[number];
  config?: string;
  shard?: Shard;
  lab?: boolean;
  operator?: LabOptions['operators'];
  kubeconfigOut?: string;
  watch?: number;
  json?: boolean;
  invocation?: Invocation;
}
