import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** Recordings of the real operators and dumps of real clusters. They are not part of this repository. */
export const SHARED = join(ROOT, '..', 'shared');

export const needsShared = { skip: existsSync(join(SHARED, 'recordings')) ? false : 'there is no ../shared folder' };

/** Options for a test that runs these programs. */
export function needs(...programs) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const missing = programs.filter((program) => !folders.some((folder) => existsSync(join(folder, program))));
  return { skip: missing.length > 0 ? `there is no ${missing.join(' or ')} on PATH` : false };
}
