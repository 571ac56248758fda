// Compiles if a source has changed. dist/ is emptied first, so that a removed spec cannot go on running from there.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const sources = [
  'playwright.config.ts',
  'tsconfig.json',
  ...['cli', 'core', 'helpers', 'lab', 'tests'].flatMap(within),
];
const builtAt = modified('dist/playwright.config.js');

/**
 * The source of the suite `bugs`, importing the package as a user's spec does. A user's Playwright project runs its files
 * in the order of their names, so the copies are numbered, with the irreversible ones last.
 */
function copyExamples() {
  mkdirSync('dist/examples');
  const specs = within('tests')
    .filter((path) => path.endsWith('.spec.ts'))
    .sort((a, b) => a.localeCompare(b))
    .map((path) => ({ name: basename(path), source: readFileSync(path, 'utf8') }))
    .filter(({ source }) => !/forEachOperator|suite: 'operators'/.test(source));
  const isIrreversible = ({ source }) => /^\s+irreversible[:,]/m.test(source);
  specs.sort((a, b) => isIrreversible(a) - isIrreversible(b));
  for (const [index, { name, source }] of specs.entries()) {
    const number = String(index + 1).padStart(String(specs.length).length, '0');
    writeFileSync(`dist/examples/${number}-${name}`, source.replace("'../../helpers/index.js'", "'ocp-recovery'"));
  }
}

if (builtAt === 0 || sources.some((path) => modified(path) > builtAt)) {
  rmSync('dist', { recursive: true, force: true });
  const compiler = ['node_modules/typescript/bin/tsc', '--noEmitOnError'];
  process.exitCode = spawnSync(process.execPath, compiler, { stdio: 'inherit' }).status ?? 1;
  if (process.exitCode === 0) copyExamples();
}
