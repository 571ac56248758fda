// Lets `npm start` and `npm test` work in a fresh clone: installs if the lock file is newer, then builds.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  console.log('Installing the dependencies');
  const install = ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  process.exitCode = spawnSync('npm', install, { stdio: 'inherit' }).status ?? 1;
}
if (!process.exitCode) await import('./build.js');
