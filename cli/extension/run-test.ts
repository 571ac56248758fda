import { join } from 'node:path';
import { InputError, messageOf } from '../../core/base/errors.js';
import type { Definition } from '../../core/engine/definition.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { OUTPUT } from '../../core/report/output.js';
import { readResults } from '../../core/report/read.js';
import type { Results } from '../../core/report/results.js';
import { run } from '../commands/run-command.js';
import { choose } from '../run/choice.js';
import { Terminal } from '../run/terminal.js';
import { outcomeOf, type TestOutcome } from './outcome.js';
import type { ExtensionSettings } from './settings.js';
import { idIn, loadScenarios } from './tests.js';

/**
 * openshift-tests writes the job's JUnit and intervals, and Prow and Sippy would take ours for more of them. An Allure
 * page for each test would be megabytes. `ocp-recovery report` can make all three afterwards.
 */
const OMITTED_REPORTS = [OUTPUT.junit, OUTPUT.intervals, OUTPUT.allure];

/** One line of `run-test`. */
export interface TestResult extends TestOutcome {
  name: string;
  lifecycle: ExtensionSettings['lifecycle'];
  /** In milliseconds. */
  duration: number;
  startTime: string;
  endTime: string;
  output: string;
}

/** "2027-01-02 15:04:05.000000 UTC". openshift-tests discards a result that has its times in any other form. */
const formatTime = (time: Date) => time.toISOString().replace('T', ' ').replace('Z', '000 UTC');

/** A refusal names flags of `run`, which no one can give here. */
function adviseOnConsent({ cluster, scenarios }: Results, settings: ExtensionSettings): string {
  const tags = scenarios.flatMap((scenario) => scenario.tags ?? []);
  const missing = [
    !tags.includes('read-only') && settings.confirm === undefined && `OCP_RECOVERY_CONFIRM=${cluster.name}`,
    tags.includes('irreversible') && !settings.irreversible && 'OCP_RECOVERY_IRREVERSIBLE=true',
  ].filter(Boolean);
  return missing.length > 0 ? `\nThe extension takes consent from its environment. Set: ${missing.join(' ')}` : '';
}

async function runScenario(
  id: string,
  catalog: Definition[],
  settings: ExtensionSettings,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<TestOutcome> {
  const { confirm, irreversible, config, artifacts, job } = settings;
  // openshift-tests may retry a test that failed, and the retry must not replace the reports of the failure.
  const out = join(artifacts, `${id.replace(/[^\w.-]/g, '_')}_${new Date().toISOString().replace(/[-:.]/g, '')}`);
  const choice = choose(catalog, { names: [id], exclude: [], irreversible });
  // No `named`: openshift-tests names every test, which is not a person's consent to a hazardous one.
  const options = {
    confirm,
    irreversible,
    job,
    out,
    omittedReports: OMITTED_REPORTS,
    deadlines: config.deadlines,
    operators: config.operators,
    junit: config.junit,
    knownScenarios: config.knownScenarios,
    folders: config.scenarios,
    ignoredOperators: config.ignoreOperators,
  };
  await run(options, choice, terminal, signal);
  const results = await readResults(out);
  const outcome = outcomeOf(results);
  if (results.verdict !== 'blocked') return outcome;
  return { ...outcome, error: `${outcome.error}${adviseOnConsent(results, settings)}` };
}

/** Runs the tests in turn. Each name gets a result, whatever goes wrong. A scenario's id serves as its name too. */
export async function runTests(
  names: string[],
  settings: ExtensionSettings,
  signal: AbortSignal,
): Promise<TestResult[]> {
  let loading: Promise<Definition[]> | undefined;
  const runNamed = async (name: string, terminal: Terminal) => {
    const catalog = await (loading ??= loadScenarios(settings));
    const id = idIn(name);
    if (!catalog.some((one) => one.id === id || (one.instanceFor && id.startsWith(`${one.id}.`))))
      throw new InputError(`There is no test "${name}". The extension's "list" prints the names.`);
    return runScenario(id, catalog, settings, terminal, signal);
  };

  const results: TestResult[] = [];
  for (const name of new Set(names)) {
    let output = '';
    const terminal = new Terminal({
      write(text) {
        output += text;
        process.stderr.write(text);
      },
    });
    const start = new Date();
    const outcome = await runNamed(name, terminal).catch((error: unknown): TestOutcome => ({
      result: 'failed',
      error: new Scrubber().scrub(messageOf(error)),
    }));
    const end = new Date();
    results.push({
      name,
      lifecycle: settings.lifecycle,
      duration: end.getTime() - start.getTime(),
      startTime: formatTime(start),
      endTime: formatTime(end),
      ...outcome,
      output,
    });
  }
  return results;
}
