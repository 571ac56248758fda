// Runs the self-tests, or those whose file name holds one of the arguments.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { locateBinaries } from '../dist/lab/binaries/locate.js';

const wanted = process.argv.slice(2);
const files = readdirSync('selftest')
  .filter((name) => name.endsWith('.test.js') && (wanted.length === 0 || wanted.some((word) => name.includes(word))))
  .map((name) => `selftest/${name}`);
if (files.length === 0) {
  console.error(`No file in selftest/ has ${wanted.join(' or ')} in its name.`);
  process.exit(2);
}

// Once and in plain sight, not by whichever test comes first.
await locateBinaries({ progress: console.log });

// A lab mostly waits, so more files than cores can run at once.
const concurrency = Math.min(availableParallelism() + 1, 8);
const { status } = spawnSync(
  process.execPath,
  ['--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`, ...files],
  { stdio: 'inherit' },
);
process.exitCode = status ?? 1;
