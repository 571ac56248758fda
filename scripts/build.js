// Compiles if a source has changed. dist/ is emptied first, so that a removed spec cannot go on running from there.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const sources = [
  'playwright.config.ts',
  'tsconfig.json',
  ...['cli', 'core', 'helpers', 'lab', 'tests'].flatMap(within),
];
const builtAt = modified('dist/playwright.config.js');

/** The built-in specs' source, importing the package as a user's spec does. */
function copyExamples() {
  mkdirSync('dist/examples');
  for (const name of readdirSync('tests')) {
    const source = readFileSync(join('tests', name), 'utf8');
    writeFileSync(join('dist/examples', name), source.replace("'../helpers/index.js'", "'ocp-recovery'"));
  }
}

if (builtAt === 0 || sources.some((path) => modified(path) > builtAt)) {
  rmSync('dist', { recursive: true, force: true });
  const compiler = ['node_modules/typescript/bin/tsc', '--noEmitOnError'];
  process.exitCode = spawnSync(process.execPath, compiler, { stdio: 'inherit' }).status ?? 1;
  if (process.exitCode === 0) copyExamples();
}
