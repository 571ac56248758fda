import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { OUTPUT } from './output.js';
import { writeOwnFiles } from './own-files.js';
import type { Results } from './results.js';

const NOTICE = '// Saved by ocp-recovery. Each run of the script replaces this file, so copy it before you edit it.\n';

/** From the output folder. */
export const specPath = (id: string): string => `${OUTPUT.steps}/${id}.spec.ts`;

/** Writes the steps of each script as a spec, and those of `record` as a script too. No later run removes them. */
export async function saveSteps({ scenarios }: Results, out: string): Promise<string[]> {
  const folder = join(out, OUTPUT.steps);
  const paths: string[] = [];
  for (const { id, spec, script, disturbance } of scenarios) {
    if (spec === undefined || disturbance !== undefined) continue;
    paths.push(...(await writeOwnFiles(folder, { [`${id}.spec.ts`]: NOTICE + spec })));
    if (script === undefined) continue;
    const path = join(folder, `${id}.sh`);
    await writeFile(path, script, { flag: 'wx' });
    paths.push(path);
  }
  return paths;
}
