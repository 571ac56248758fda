import { join } from 'node:path';
import { isExecutable } from '../host/executable.js';

export const PROGRAMS = ['etcd', 'kube-apiserver', 'kube-controller-manager'] as const;

/** The path of each program. */
export type Binaries = Record<(typeof PROGRAMS)[number], string>;

export const KUBERNETES_MINOR = '1.34';
export const KUBERNETES_VERSION = `${KUBERNETES_MINOR}.3`;
export const ETCD_VERSION = '3.6.5';

export function binariesIn(folder: string): Binaries {
  return Object.fromEntries(PROGRAMS.map((name) => [name, join(folder, name)])) as Binaries;
}

export function missingFrom(folder: string): string[] {
  return PROGRAMS.filter((name) => !isExecutable(join(folder, name)));
}
