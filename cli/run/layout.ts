import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { LAYOUT_VARIABLE } from '../../helpers/worker/channel.js';
import { readConfig } from './config.js';

export const BUILT_IN = fileURLToPath(new URL('../../tests', import.meta.url));
/** What a spec gets for "ocp-recovery", even where that is installed globally and Node would not find it. */
export const PUBLIC_API = fileURLToPath(new URL('../../helpers/index.js', import.meta.url));
export const SPEC_FILE = /\.spec\.[cm]?[jt]s$/;
export const SCRIPT_FILE = /\.sh$/i;

/** The name of the project that `withRecovery` adds to a user's Playwright config. */
export const PROJECT = 'recovery';

/** How Playwright's global setup is to run scenarios. Each has an environment variable, which wins. */
export interface ProjectOptions {
  /** The cluster. Without it, a lab is started. */
  kubeconfig?: string | undefined;
  /** The name of that cluster, as for `--confirm`. */
  confirm?: string | undefined;
  irreversible?: boolean | undefined;
  /** A file as for `--config`. */
  config?: string | undefined;
  /** Where our own reports go. */
  out?: string | undefined;
}

export interface Layout {
  out: string;
  scratch: string;
  /** The user's own scenario folders, and single spec files. */
  folders: string[];
}

export function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
}

export function defaultOut(env = process.env): string {
  return resolve(env.ARTIFACT_DIR || 'reports');
}

/** As the command line gave it, or as `npx playwright test` implies. */
export function currentLayout(env = process.env): Layout & { isOwned: boolean } {
  const given = env[LAYOUT_VARIABLE];
  if (given) return { ...(JSON.parse(given) as Layout), isOwned: true };
  const out = defaultOut(env);
  return {
    out,
    scratch: join(out, '.playwright'),
    folders: readConfig(env.OCP_RECOVERY_CONFIG).scenarios,
    isOwned: false,
  };
}
