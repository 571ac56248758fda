// Compiles if a source has changed. dist/ is emptied first, so that a removed spec cannot go on running from there.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) => [folder, ...readdirSync(folder, { recursive: true }).map((name) => join(folder, name))];
const sources = ['playwright.config.ts', 'tsconfig.json', ...['helpers', 'lab', 'tests'].flatMap(within)];
const builtAt = modified('dist/playwright.config.js');

if (builtAt === 0 || sources.some((path) => modified(path) > builtAt)) {
  rmSync('dist', { recursive: true, force: true });
  const compiler = ['node_modules/typescript/bin/tsc', '--noEmitOnError'];
  process.exitCode = spawnSync(process.execPath, compiler, { stdio: 'inherit' }).status ?? 1;
}
