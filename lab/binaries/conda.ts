import { existsSync } from 'node:fs';
import { realpath, rename } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { isExecutable } from '../host/executable.js';
import type { Sandbox } from '../host/sandbox.js';
import { KUBERNETES_MINOR, PROGRAMS } from './programs.js';

export const CONDA_PACKAGES = [`kubernetes-server=${KUBERNETES_MINOR}`, 'etcd'];

export function findConda(env: NodeJS.ProcessEnv): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter(Boolean);
  return ['micromamba', 'mamba', 'conda']
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find(isExecutable);
}

/** The user's mirrors, proxies and logins still apply once HOME has moved. */
function settingsIn(home = homedir()): NodeJS.ProcessEnv {
  const first = (...names: string[]) => names.map((name) => join(home, name)).find(existsSync);
  return {
    CONDARC: first('.condarc', '.conda/.condarc', '.config/conda/.condarc'),
    MAMBARC: first('.mambarc', '.config/mamba/.mambarc'),
    NETRC: first('.netrc'),
  };
}

/** Keeps only the three programs, which need nothing else from the environment. */
export async function installWithConda(
  conda: string,
  env: NodeJS.ProcessEnv,
  scratch: Sandbox,
  into: string,
): Promise<void> {
  const prefix = join(scratch.folder, 'environment');
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const child = scratch.spawn(conda, [...args, ...CONDA_PACKAGES], {
    env: {
      ...settingsIn(env.HOME),
      ...env,
      // micromamba lists each environment in ~/.conda, and has no setting against that.
      HOME: scratch.folder,
      TMPDIR: scratch.folder,
      XDG_CACHE_HOME: join(scratch.folder, 'cache'),
      MAMBA_ROOT_PREFIX: join(scratch.folder, 'root'),
      CONDA_PKGS_DIRS: join(scratch.folder, 'packages'),
      CONDA_REGISTER_ENVS: 'false',
    },
  });
  if ((await child.exited) !== 0) throw new Error(child.describe());
  for (const name of PROGRAMS) await rename(await realpath(join(prefix, 'bin', name)), join(into, name));
}
