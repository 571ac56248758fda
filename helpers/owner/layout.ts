import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { readConfig } from './config.js';

export const BUILT_IN = fileURLToPath(new URL('../../tests', import.meta.url));
export const SPEC_FILE = /\.spec\.[cm]?[jt]s$/;

/** How the command line tells playwright.config where things are. */
export const LAYOUT_VARIABLE = 'OCP_RECOVERY_LAYOUT';

export interface Layout {
  out: string;
  scratch: string;
  /** The user's own scenario folders. */
  folders: string[];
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
