import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { firstLine } from '../../core/base/text.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import { inRunningOrder, type Definition } from '../../core/engine/definition.js';
import { OUTPUT } from '../../core/report/output.js';
import { processState } from '../../helpers/process-state.js';
import { loadOutsideRunner } from '../../helpers/worker/groups.js';
import { defineScript, type ScriptFlags } from '../script/definition.js';
import { BUILT_IN, isFolder, PUBLIC_API, SCRIPT_FILE, SPEC_FILE } from './layout.js';

/** A script whose name begins with "_" is one that others source or call. */
const SCENARIO_SCRIPT = /^[^_.].*\.sh$/i;

/** A folder of reports is passed over, since the specs that a run has saved there have the ids of its scripts. */
function filesIn(folder: string, pattern: RegExp): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return pattern.test(entry.name) && isFile(path) ? [path] : [];
    const isPassedOver =
      entry.name === 'node_modules' || entry.name.startsWith('.') || existsSync(join(path, OUTPUT.results));
    return isPassedOver ? [] : filesIn(path, pattern);
  });
}

/** Also through a link, which is how a ConfigMap's files are mounted. */
function isFile(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

async function loadOwn(file: string): Promise<void> {
  const { createJiti } = await import('jiti');
  const options = {
    fsCache: false,
    moduleCache: false,
    alias: { 'ocp-recovery': PUBLIC_API },
    nativeModules: ['ocp-recovery'],
  };
  try {
    await createJiti(import.meta.url, options).import(file);
  } catch (error) {
    throw new InputError(`Cannot load ${file}: ${firstLine(messageOf(error))}`);
  }
}

/** The folders among the names that were given to `run`. A folder of reports may be named after a scenario, and is not meant. */
export function foldersAmong(names: string[]): string[] {
  return names
    .filter((name) => isFolder(name) && !existsSync(join(name, OUTPUT.results)))
    .map((name) => realpathSync(name));
}

/** The spec files of the user's own among the names that were given to `run`. */
export function ownSpecsAmong(names: string[]): string[] {
  const files = names.filter((name) => SPEC_FILE.test(name) && existsSync(name)).map((name) => realpathSync(name));
  const builtIn = [BUILT_IN, join(BUILT_IN, '../../tests'), join(BUILT_IN, '../examples')];
  return files.filter((file) => !builtIn.some((folder) => file.startsWith(join(folder, '/'))));
}

/** The scripts among them. */
export function scriptsAmong(names: string[]): string[] {
  const scripts = names.filter((name) => SCRIPT_FILE.test(name));
  const missing = scripts.find((name) => !existsSync(name));
  if (missing) throw new InputError(`There is no script ${missing}.`);
  return [...new Set(scripts.map((name) => resolve(name)))];
}

/**
 * Loads the built-in scenarios and those in `folders`, in running order, without declaring them as Playwright tests.
 * Only with `scripts` are the folders' scripts among them, since Playwright cannot run those.
 */
export async function loadCatalog(
  folders: string[],
  withBuiltIn = true,
  scripts?: { files: string[]; flags: ScriptFlags },
): Promise<Definition[]> {
  const definitions: Definition[] = [];
  const collectFrom = (file: string) =>
    (processState.collect = (definition) => void definitions.push({ ...(definition as Definition), file }));
  const files = withBuiltIn ? filesIn(BUILT_IN, SPEC_FILE) : [];
  const scriptFiles = [...(scripts?.files ?? [])];
  try {
    // The query keeps this out of the module cache, where it would hide the file from Playwright in the same process.
    for (const file of files) {
      collectFrom(file);
      await import(`${pathToFileURL(file).href}?catalog`);
    }
    for (const folder of folders) {
      const specs = SPEC_FILE.test(folder) ? [realpathSync(folder)] : filesIn(realpathSync(folder), SPEC_FILE);
      const ownScripts = isFolder(folder) ? filesIn(realpathSync(folder), SCENARIO_SCRIPT) : [];
      if (specs.length + ownScripts.length === 0)
        throw new InputError(`The folder ${folder} holds no *.sh, *.spec.ts or *.spec.js file.`);
      scriptFiles.push(...ownScripts);
      for (const file of specs.filter((each) => !files.includes(each))) {
        files.push(file);
        collectFrom(file);
        await loadOutsideRunner(() => loadOwn(file));
      }
    }
  } finally {
    processState.collect = undefined;
  }
  const distinct = new Map(scriptFiles.map((file) => [realpathSync(file), file]));
  if (scripts) for (const file of distinct.values()) definitions.push(defineScript(file, scripts.flags));
  const twice = definitions.find(({ id }, index) => definitions.findIndex((other) => other.id === id) !== index);
  if (twice)
    throw new InputError(
      `Two scenarios have the id "${twice.id}".${twice.script ? ' A script has its id from its file, so rename that.' : ''}`,
    );
  return inRunningOrder(definitions);
}
