import { createReadStream } from 'node:fs';
import { mkdir, mkdtemp, realpath, rm, stat } from 'node:fs/promises';
import { join, resolve, sep } from 'node:path';
import { plain } from '../../base/text.js';
import { InputError, messageOf } from '../../base/errors.js';
import { combine, type MergeInput } from './combine.js';
import { OUTPUT, replaceFile } from '../output.js';
import { readResults } from '../read.js';
import type { Results } from '../results.js';
import { refuseForeignFiles } from '../own-files.js';
import { saveSteps } from '../saved-steps.js';
import { REPORT_FILES, writeReports } from '../write.js';

/** Results may come from anywhere, so neither an id nor a recording's path may lead out of its folder. */
async function copyRecording(
  id: string,
  recording: string | undefined,
  dir: string,
  out: string,
): Promise<string | undefined> {
  const source = recording && (await realpath(resolve(dir, recording)).catch(() => undefined));
  if (!source || !source.startsWith((await realpath(dir)) + sep) || !(await stat(source)).isFile()) return undefined;
  const name = `${OUTPUT.recordings}/${encodeURIComponent(plain(id))}.jsonl.gz`;
  await mkdir(join(out, OUTPUT.recordings), { recursive: true });
  await replaceFile(join(out, name), createReadStream(source));
  return name;
}

/** Merges the output folders of several runs, or shards of one, and writes every report. `out` may be one of them. */
export async function mergeInto(dirs: string[], out: string): Promise<Results> {
  const runs: MergeInput[] = [];
  for (const dir of dirs) runs.push({ dir, results: await readResults(dir) });
  const { results, origins } = combine(runs);
  refuseForeignFiles(out, REPORT_FILES);

  const scratch = await mkdir(out, { recursive: true })
    .then(() => mkdtemp(join(out, '.merge-')))
    .catch((error: unknown) => {
      throw new InputError(`Cannot write to ${out}: ${messageOf(error)}`);
    });
  try {
    for (const scenario of results.scenarios) {
      const dir = origins.get(scenario.id);
      if (dir === undefined) continue;
      const { id, recording, rounds = [] } = scenario;
      const shown = rounds.find((round) => round.recording === recording);
      for (const [index, round] of rounds.entries())
        round.recording = await copyRecording(`${id}.round-${index + 1}`, round.recording, dir, out);
      scenario.recording = shown ? shown.recording : await copyRecording(id, recording, dir, out);
    }
    // The summary links to each script's spec.
    const saved = results.scenarios
      .filter(({ id }) => /^\w[\w.-]*$/.test(id))
      .map((one) => ({ ...one, script: undefined }));
    await saveSteps({ ...results, scenarios: saved }, out);
    await writeReports(results, { out, allureResults: dirs.map((dir) => join(dir, OUTPUT.allureResults)), scratch });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return results;
}
