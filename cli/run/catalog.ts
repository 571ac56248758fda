import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { firstLine } from '../../core/base/text.js';
import { InputError, messageOf } from '../../core/base/errors.js';
import { stageOf, STAGES, type Definition } from '../../core/engine/definition.js';
import { processState } from '../../helpers/process-state.js';
import { loadOutsideRunner } from '../../helpers/worker/groups.js';
import { defineScript, type ScriptFile } from '../script/definition.js';
import { BUILT_IN, SCRIPT_FILE, SPEC_FILE } from './layout.js';

function specsIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => a.name.localeCompare(b.name));
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return entry.name === 'node_modules' || entry.name.startsWith('.') ? [] : specsIn(path);
    return entry.isFile() && SPEC_FILE.test(entry.name) ? [path] : [];
  });
}

async function loadOwn(file: string): Promise<void> {
  const { createJiti } = await import('jiti');
  try {
    await createJiti(import.meta.url, { fsCache: false, moduleCache: false, nativeModules: ['ocp-recovery'] }).import(
      file,
    );
  } catch (error) {
    const advice = /find (module|package) 'ocp-recovery'/.test(messageOf(error))
      ? ' Install ocp-recovery in the project that holds it.'
      : '';
    throw new InputError(`Cannot load ${file}: ${firstLine(messageOf(error))}${advice}`);
  }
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

/** Loads the built-in scenarios and those in `folders`, in running order, without declaring them as Playwright tests. */
export async function loadCatalog(
  folders: string[],
  withBuiltIn = true,
  scripts: ScriptFile[] = [],
): Promise<Definition[]> {
  const definitions: Definition[] = [];
  const collectFrom = (file: string) =>
    (processState.collect = (definition) => void definitions.push({ ...(definition as Definition), file }));
  const files = withBuiltIn ? specsIn(BUILT_IN) : [];
  try {
    // The query keeps this out of the module cache, where it would hide the file from Playwright in the same process.
    for (const file of files) {
      collectFrom(file);
      await import(`${pathToFileURL(file).href}?catalog`);
    }
    for (const folder of folders) {
      const specs = SPEC_FILE.test(folder) ? [realpathSync(folder)] : specsIn(realpathSync(folder));
      if (specs.length === 0)
        throw new InputError(`"scenarios" names ${folder}, which holds no *.spec.ts or *.spec.js file.`);
      for (const file of specs.filter((each) => !files.includes(each))) {
        files.push(file);
        collectFrom(file);
        await loadOutsideRunner(() => loadOwn(file));
      }
    }
  } finally {
    processState.collect = undefined;
  }
  definitions.push(...scripts.map(defineScript));
  const twice = definitions.find(({ id }, index) => definitions.findIndex((other) => other.id === id) !== index);
  if (twice)
    throw new InputError(
      `Two scenarios have the id "${twice.id}".${twice.script ? ' A script has its id from its file, so rename that.' : ''}`,
    );
  return STAGES.flatMap((stage) => definitions.filter((definition) => stageOf(definition) === stage));
}
