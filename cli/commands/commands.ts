import { resolve } from 'node:path';
import type { LabOptions } from '../../lab/options.js';
import { InputError } from '../../core/base/errors.js';
import { firstLine } from '../../core/base/text.js';
import type { Config } from '../run/config.js';
import { interruption } from '../run/signals.js';
import { shortest, Terminal } from '../run/terminal.js';
import type { Flags } from './options.js';

// Each command imports only what it needs, which keeps `check` and `--help` quick.

async function configOf(flags: Flags): Promise<Config> {
  if (flags.config === undefined)
    return { scenarios: [], deadlines: {}, ignoreOperators: [], operators: [], knownFailures: [], knownScenarios: [] };
  return (await import('../run/config.js')).readConfig(flags.config);
}

async function outOf({ out }: Flags): Promise<string> {
  return out === undefined ? (await import('../run/layout.js')).defaultOut() : resolve(out);
}

function labOf({ fault, topology, operator, real, inputs, auditLog }: Flags, terminal: Terminal): LabOptions {
  return {
    fault,
    topology,
    operators: operator,
    real,
    inputs,
    auditLog: auditLog && resolve(auditLog),
    progress: (line) => terminal.log(line),
  };
}

function refuseStrayLabFlags(flags: Flags): void {
  const stray = (['fault', 'operator', 'real', 'inputs', 'topology', 'workers'] as const).find(
    (flag) => flags[flag] !== undefined,
  );
  if (stray && !flags.lab) throw new InputError(`--${stray} describes the lab, so it needs --lab.`);
}

export async function run(names: string[], flags: Flags, terminal: Terminal): Promise<number> {
  const signal = interruption();
  refuseStrayLabFlags(flags);
  if (flags.execute && !flags.dryRun)
    throw new InputError('--execute runs a script for the plan, so it needs --dry-run.');
  const config = await configOf(flags);
  const [{ foldersAmong, loadCatalog, ownSpecsAmong, scriptsAmong }, { choose }] = await Promise.all([
    import('../run/catalog.js'),
    import('../run/choice.js'),
  ]);
  const irreversible = Boolean(flags.lab ?? flags.irreversible);
  const folders = [...new Set([...config.scenarios, ...foldersAmong(names), ...ownSpecsAmong(names)])];
  const scripts = { files: scriptsAmong(names), flags: { ...flags, irreversible } };
  const catalog = await loadCatalog(folders, true, scripts);
  const { exclude = [], suite, allowNodeFaults } = flags;
  const choice = choose(catalog, { names, exclude, suite, irreversible, allowNodeFaults }, flags.tag);
  const options = {
    ...flags,
    named: names,
    irreversible,
    lab: flags.lab ? labOf(flags, terminal) : undefined,
    deadlines: config.deadlines,
    operators: config.operators,
    junit: config.junit,
    knownScenarios: config.knownScenarios,
    folders,
    ignoredOperators: [...config.ignoreOperators, ...(flags.ignoreOperator ?? [])],
    out: await outOf(flags),
  };
  const command = flags.dryRun ? (await import('./dry-run.js')).dryRun : (await import('./run-command.js')).run;
  return command(options, choice, terminal, signal);
}

export async function record(flags: Flags, terminal: Terminal): Promise<number> {
  const signal = interruption();
  refuseStrayLabFlags(flags);
  const { deadlines, operators, ignoreOperators, junit } = await configOf(flags);
  const options = {
    ...flags,
    irreversible: Boolean(flags.lab ?? flags.irreversible),
    lab: flags.lab ? labOf(flags, terminal) : undefined,
    deadlines,
    operators,
    junit,
    ignoredOperators: [...ignoreOperators, ...(flags.ignoreOperator ?? [])],
    out: await outOf(flags),
  };
  return (await import('./record-command.js')).record(options, terminal, signal);
}

export async function draft(file: string, terminal: Terminal): Promise<number> {
  return (await import('./draft-command.js')).draft(file, terminal);
}

export async function sweep(names: string[], flags: Flags, terminal: Terminal): Promise<number> {
  const signal = interruption();
  refuseStrayLabFlags(flags);
  const stray = (['from', 'json'] as const).find((flag) => flags[flag] !== undefined);
  if (stray && !flags.dryRun) throw new InputError(`--${stray} is for the plan, so it needs --dry-run.`);
  if (flags.updateBaseline && flags.config === undefined)
    throw new InputError(
      '--update-baseline writes into a config file, so it needs --config FILE. An empty file will do.',
    );
  const { deadlines, operators, ignoreOperators, knownFailures, junit } = await configOf(flags);
  const options = {
    ...flags,
    names,
    only: flags.only ?? [],
    exclude: flags.exclude ?? [],
    irreversible: Boolean(flags.lab ?? flags.irreversible),
    lab: flags.lab ? labOf(flags, flags.json ? new Terminal(process.stderr) : terminal) : undefined,
    deadlines,
    operators,
    knownFailures,
    junit,
    ignoredOperators: [...ignoreOperators, ...(flags.ignoreOperator ?? [])],
    out: await outOf(flags),
  };
  if (flags.dryRun) return (await import('./sweep-plan-command.js')).printPlan(options, terminal, signal);
  return (await import('./sweep-command.js')).sweep(options, terminal, signal);
}

export async function check(path: string | undefined, flags: Flags, terminal: Terminal): Promise<number> {
  const stray = (['kubeconfig', 'context', 'watch'] as const).find((flag) => flags[flag] !== undefined);
  if (stray && path !== undefined) throw new InputError(`--${stray} is for a live cluster, and cannot go with a path.`);
  const { deadlines, operators, junit } = await configOf(flags);
  const options = { ...flags, lab: undefined, deadlines, operators, junit, out: flags.out && resolve(flags.out) };
  return (await import('./check-command.js')).check(path, options, terminal);
}

export async function operators(path: string | undefined, flags: Flags, terminal: Terminal): Promise<number> {
  const stray = (['kubeconfig', 'context'] as const).find((flag) => flags[flag] !== undefined);
  if (stray && path !== undefined) throw new InputError(`--${stray} is for a live cluster, and cannot go with a path.`);
  const options = { ...flags, lab: undefined, operators: (await configOf(flags)).operators };
  return (await import('./operators-command.js')).operators(path, options, terminal);
}

export async function restore(flags: Flags, terminal: Terminal): Promise<number> {
  const signal = interruption();
  const { deadlines } = await configOf(flags);
  return (await import('./restore-command.js')).restore({ ...flags, lab: undefined, deadlines }, terminal, signal);
}

export async function list(flags: Flags, terminal: Terminal): Promise<number> {
  return (await import('./list-command.js')).list(await configOf(flags), flags, terminal);
}

export async function report(dirs: string[], flags: Flags, terminal: Terminal): Promise<number> {
  const [{ mergeInto }, { exitCode, overall }, { describeTally }] = await Promise.all([
    import('../../core/report/merge/merge.js'),
    import('../../core/report/outcome.js'),
    import('../run/run-progress.js'),
  ]);
  const out = await outOf(flags);
  const results = await mergeInto(dirs, out);
  for (const { id, verdict, reason } of results.scenarios) terminal.verdict(verdict, id, firstLine(reason));
  terminal.say('');
  // Each scenario's reason has just been printed. Only a reason of the merge's own is news.
  const { verdict, reason, scenarios, interrupted } = results;
  const isNews = scenarios.length === 0 || reason !== overall(scenarios, interrupted).reason;
  terminal.verdict(verdict, '', isNews ? firstLine(reason) : describeTally(scenarios, interrupted));
  terminal.say(`Reports: ${shortest(out)}`);
  return exitCode(results);
}

export async function compare(before: string, after: string, flags: Flags, terminal: Terminal): Promise<number> {
  return (await import('./compare-command.js')).compareRuns(before, after, await outOf(flags), terminal);
}

export async function trend(dirs: string[], flags: Flags, terminal: Terminal): Promise<number> {
  return (await import('./trend-command.js')).trend(dirs, await outOf(flags), terminal);
}

export async function labUp(flags: Flags, terminal: Terminal): Promise<number> {
  const signal = interruption();
  return (await import('./lab-command.js')).labUp(
    resolve(flags.kubeconfigOut ?? ''),
    labOf(flags, terminal),
    terminal,
    signal,
  );
}
