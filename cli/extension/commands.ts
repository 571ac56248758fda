// The interface of openshift-eng/openshift-tests-extension, version 1.1, as openshift/origin calls it.
import { Option, type Command } from 'commander';
import { InputError } from '../../core/base/errors.js';
import { interruption } from '../run/signals.js';

/** openshift-tests describes the cluster to `list` with these flags too. No scenario depends on them. */
const IGNORED_FLAGS = [
  'api-group',
  'architecture',
  'external-connectivity',
  'fact',
  'feature-gate',
  'network',
  'network-stack',
  'optional-capability',
  'platform',
  'upgrade',
  'version',
];

type Format = 'json' | 'jsonl';

const formatOption = () =>
  new Option('-o, --output <format>', 'print one JSON array, which is the default, or a line for each test')
    .choices(['json', 'jsonl'])
    .default('json');

/** Every line ends in a newline, since openshift-tests drops a last one that does not. */
function printJson(value: unknown, indent?: number): void {
  process.stdout.write(`${JSON.stringify(value, undefined, indent)}\n`);
}

function printAll(items: unknown[], format: Format): void {
  if (format === 'json') printJson(items, 2);
  else for (const item of items) printJson(item);
}

async function list({ output, topology }: { output: Format; topology?: string }): Promise<void> {
  const settings = (await import('./settings.js')).readSettings();
  const { appliesToTopology, describeTest, listTests } = await import('./tests.js');
  const scenarios = (await listTests(settings, interruption())).filter((scenario) =>
    appliesToTopology(scenario, topology),
  );
  printAll(
    scenarios.map((scenario) => describeTest(scenario, settings)),
    output,
  );
}

/** The results come last and together, because openshift-tests reads them backwards from the end of the output. */
async function runTest(names: string[], format: Format): Promise<number> {
  const signal = interruption();
  if (names.length === 0) throw new InputError('Name a test, with: -n NAME');
  const settings = (await import('./settings.js')).readSettings();
  const results = await (await import('./run-test.js')).runTests(names, settings, signal);
  printAll(results, format);
  return results.some(({ result }) => result === 'failed') ? 1 : 0;
}

export function addExtensionCommands(program: Command, finish: (code: number) => void): void {
  const extension = program.command('extension').description("answer OpenShift's test runner, openshift-tests");
  extension
    .command('info')
    .description('describe this tests extension and its suites')
    .action(async () => printJson((await import('./info.js')).describeExtension(), 2));

  const listCommand = extension
    .command('list')
    .description('list the scenarios as tests of openshift-tests')
    .addOption(formatOption())
    .option('--topology <topology>', "the cluster's control-plane topology, such as External for a hosted one")
    .action(list);
  for (const flag of IGNORED_FLAGS) listCommand.addOption(new Option(`--${flag} <value>`).hideHelp());

  extension
    .command('run-test [name]')
    .description('run tests on the cluster of $KUBECONFIG, which $OCP_RECOVERY_CONFIRM must name')
    .option(
      '-n, --names <name>',
      "a test's name or a scenario's id; repeat it for several",
      (name: string, earlier: string[] | undefined) => [...(earlier ?? []), name],
    )
    .addOption(formatOption())
    .action(async (name: string | undefined, { names = [], output }: { names?: string[]; output: Format }) =>
      finish(await runTest(name === undefined ? names : [...names, name], output)),
    );

  extension
    .command('images')
    .description('list the container images that the tests pull, which are none')
    .action(() => printJson([]));
}
