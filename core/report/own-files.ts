import { readFileSync } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { constants, gunzipSync } from 'node:zlib';
import { InputError, messageOf } from '../base/errors.js';
import { plain } from '../base/text.js';
import { OUTPUT, replaceFile } from './output.js';

/** What every file of ours holds, by its extension. */
const SIGNATURES: Record<string, RegExp | undefined> = {
  '.json': /^\uFEFF?\{[^]*"(suiteVersion": ?"|source": "OCPRecovery"|table_name": "ocp_recovery_)/,
  '.xml': /^<\?xml[^>]*>\s*<testsuites name="ocp-recovery"/,
  '.md': /^# Control-plane recovery: /,
  '.html': /<title>\s*Control-plane recovery: |<meta name="generator" content="ocp-recovery">/,
  // Allure's history, in which we note the run of each point.
  '.jsonl': /"run":"\d{4}-/,
  '.ts': /^\/\/ Saved by ocp-recovery/,
  '.gz': /^\{.*"startedAt":"/,
};

function textOf(name: string, content: Buffer): string {
  if (extname(name) !== '.gz') return content.toString();
  try {
    return gunzipSync(content.subarray(0, 4096), { finishFlush: constants.Z_SYNC_FLUSH }).toString();
  } catch {
    return '';
  }
}

/** Whether a file is there that we did not write. */
function isForeign(out: string, name: string): boolean {
  try {
    const content = readFileSync(join(out, name));
    return content.length > 0 && !SIGNATURES[extname(name)]?.test(textOf(name, content));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EACCES';
  }
}

/** Call this before the work whose reports would go to these names in `out`. */
export function refuseForeignFiles(out: string, names: string[]): void {
  const foreign = names.filter((name) => isForeign(out, name));
  if (foreign.length === 0) return;
  throw new InputError(
    plain(
      `Refused: ${out} holds ${foreign.join(', ')}, which ocp-recovery did not write and would replace. Name another folder with --out.`,
    ),
  );
}

/** What only a run or a sweep writes. `check` names its two reports as they do, so that Prow shows them. */
const SIGNS_OF_RUN = {
  [OUTPUT.results]: /"suiteVersion": ?"/,
  [OUTPUT.junit]: /<property name="Pace"/,
  [OUTPUT.summary]: /<title>\s*(Run|Sweep): /,
};

/** A healthy cluster's `check` would otherwise turn a failed run's summary and JUnit into passing ones. */
export async function refuseReportsOfRun(out: string): Promise<void> {
  for (const [name, sign] of Object.entries(SIGNS_OF_RUN)) {
    if (!sign.test(await readFile(join(out, name), 'utf8').catch(() => ''))) continue;
    throw new InputError(
      plain(
        `Refused: ${out} holds the reports of a run, which check would replace. Name another folder, such as --out ${join(out, 'check')}.`,
      ),
    );
  }
}

/** Writes `files`, by name, to `out`, and returns their paths. */
export async function writeOwnFiles(out: string, files: Record<string, string>): Promise<string[]> {
  refuseForeignFiles(out, Object.keys(files));
  try {
    await mkdir(out, { recursive: true });
    for (const [name, content] of Object.entries(files)) await replaceFile(join(out, name), content);
  } catch (error) {
    throw new InputError(`Cannot write to ${out}: ${messageOf(error)}`);
  }
  return Object.keys(files).map((name) => join(out, name));
}
