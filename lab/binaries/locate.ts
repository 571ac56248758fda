import { mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { InputError, messageOf } from '../../core/base/errors.js';
import { cacheFolder } from '../host/cache.js';
import { Sandbox } from '../host/sandbox.js';
import { CONDA_PACKAGES, findConda, installWithConda } from './conda.js';
import type { Releases } from './download.js';
import { binariesIn, KUBERNETES_MINOR, missingFrom, type Binaries } from './programs.js';

export interface LocateOptions {
  env?: NodeJS.ProcessEnv | undefined;
  releases?: Releases | undefined;
  progress?: ((line: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}

type BinarySource = [name: string, install: (scratch: Sandbox, into: string) => Promise<void>];

function sources({ env = process.env, releases, progress = () => undefined }: LocateOptions): BinarySource[] {
  const fromConda: BinarySource[1] = (scratch, into) => {
    const conda = findConda(env);
    if (!conda) throw new Error('none of micromamba, mamba and conda is on PATH');
    progress(`Installing ${CONDA_PACKAGES.join(' and ')} from conda-forge with ${basename(conda)} (only this once)`);
    return installWithConda(conda, env, scratch, into);
  };
  const fromReleases: BinarySource[1] = async (scratch, into) => {
    const { installFromReleases, RELEASES } = await import('./download.js');
    return installFromReleases(releases ?? RELEASES, scratch, into, progress);
  };
  return [
    ['conda-forge', fromConda],
    ["the projects' releases", fromReleases],
  ];
}

/** The folder appears whole or not at all. Of two labs that install at once, the first wins. */
async function publish(staged: string, folder: string): Promise<void> {
  try {
    await rename(staged, folder);
  } catch {
    if (missingFrom(folder).length === 0) return;
    await rm(folder, { recursive: true, force: true });
    await rename(staged, folder);
  }
}

async function install(cache: string, folder: string, options: LocateOptions): Promise<void> {
  const scratch = new Sandbox(cache);
  const abandon = () => void scratch.close();
  options.signal?.addEventListener('abort', abandon);
  const failures: string[] = [];
  try {
    for (const [name, fetchInto] of sources(options)) {
      try {
        const staged = await mkdtemp(join(scratch.folder, 'bin-'));
        await fetchInto(scratch, staged);
        return await publish(staged, folder);
      } catch (error) {
        options.signal?.throwIfAborted();
        failures.push(`  ${name}: ${messageOf(error).replaceAll('\n', '\n  ')}`);
      }
    }
  } finally {
    options.signal?.removeEventListener('abort', abandon);
    await scratch.close();
  }
  throw new InputError(
    [
      `The lab needs etcd, and kube-apiserver and kube-controller-manager ${KUBERNETES_MINOR}, and could not get them.`,
      ...failures,
      'Install micromamba and try again, or put the three programs in a folder and name it in OCP_RECOVERY_BINARIES.',
    ].join('\n'),
  );
}

/** From `OCP_RECOVERY_BINARIES`, else the cache, which is filled from conda-forge or the projects' own releases. */
export async function locateBinaries(options: LocateOptions = {}): Promise<Binaries> {
  options.signal?.throwIfAborted();
  const { env = process.env } = options;
  if (env.OCP_RECOVERY_BINARIES) {
    const named = resolve(env.OCP_RECOVERY_BINARIES);
    const missing = missingFrom(named);
    if (missing.length === 0) return binariesIn(named);
    throw new InputError(
      `OCP_RECOVERY_BINARIES names ${named}, which has no executable ${missing.join(', ')}. ` +
        `Install ${CONDA_PACKAGES.join(' and ')} from conda-forge there, or unset it and the lab will fetch them.`,
    );
  }
  const cache = cacheFolder(env);
  const folder = join(cache, `kubernetes-${KUBERNETES_MINOR}-${process.platform}-${process.arch}`);
  if (missingFrom(folder).length > 0) await install(cache, folder, options);
  return binariesIn(folder);
}
