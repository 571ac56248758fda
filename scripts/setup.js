// Lets a fresh clone work: installs if the lock file is newer, then builds.
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, realpathSync, statSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';

const { npm_lifecycle_event: event, npm_config_global_prefix: prefix = '' } = process.env;
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * To build from a git URL, npm runs `npm install` in a temporary clone. Under --global, that replaces the folder that
 * npm is about to unpack into with a link to the clone, which it then deletes. So the folder is put back. Its content
 * would be lost, which is why package.json bundles one small dependency: npm unpacks such a package before all others.
 */
function undoLinkToClone() {
  const installed = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/ocp-recovery');
  const isClone = /_cacache.tmp.git-clone/.test(process.cwd());
  if (!isClone || !existsSync(installed) || !lstatSync(installed).isSymbolicLink()) return;
  if (realpathSync(installed) !== process.cwd()) return;
  unlinkSync(installed);
  mkdirSync(installed);
}

// npm runs "prepare" after an install, which must not be repeated; but also, with none, for `pack` and a global install.
const needsInstall =
  event === 'prepare'
    ? !existsSync('node_modules/typescript')
    : modified('node_modules/.package-lock.json') < modified('package-lock.json');

undoLinkToClone();
if (needsInstall) {
  console.error('Installing the dependencies');
  // The npm that runs this script hands its own flags on.
  const here = ['--global=false', '--location=project', '--prefix=.', '--dry-run=false'];
  const install = ['ci', ...here, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'];
  process.exitCode = spawnSync('npm', install, { stdio: ['ignore', 2, 2] }).status ?? 1;
}
if (!process.exitCode) await import('./build.js');
