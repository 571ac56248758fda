import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { RecordingWriter } from '../dist/core/history/recording/writer.js';
import { assertExit, cli, launch, run } from '../selftest/support/cli.js';
import { scratch } from '../selftest/support/scratch.js';
import { CONFIRM } from '../selftest/support/test-lab.js';
import { mediansOf, secondsFor } from './timing.js';

const PARSE_ONLY = fileURLToPath(new URL('parse-only.js', import.meta.url));

/** The entries of a real run, over and over on a running clock, with nothing to tell the checks to stop. */
function stretch([header, ...entries], lines) {
  const path = join(scratch(), 'recording.jsonl.gz');
  const writer = new RecordingWriter(path, { ...header, scenario: undefined });
  const judged = entries.filter((entry) => !('phase' in entry));
  for (let n = 0; n < lines - 1; n++) {
    const entry = judged[n % judged.length];
    const shift = Math.floor(n / judged.length) * judged.at(-1).t;
    const shifted = ['t', 'at', 'tick'].filter((key) => key in entry).map((key) => [key, entry[key] + shift]);
    writer.observe({ ...entry, ...Object.fromEntries(shifted) });
  }
  writer.close();
  return path;
}

export async function measureCheck(lab) {
  const ended = await run(['token-blank-loop', ...lab.flags, ...CONFIRM]);
  assertExit(ended, 0);
  await lab.stop();
  const text = gunzipSync(readFileSync(join(ended.out, ended.of['token-blank-loop'].recording))).toString();
  const entries = text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const [large, small] = [500_000, 50_000].map((lines) => stretch(entries, lines));

  const checking = (path) => () =>
    secondsFor(async () => {
      const { stdout, output } = await cli(['check', path, '--json']);
      if (!stdout.includes('"findings"')) throw new Error(output);
    });
  const parsing = () => secondsFor(async () => assertExit(await launch(process.execPath, [PARSE_ONLY, large]).done, 0));
  const [value, parsed, tenth] = await mediansOf(3, checking(large), parsing, checking(small));
  return { checkTime: { value, baseline: parsed }, checkGrowth: { value, baseline: tenth } };
}
