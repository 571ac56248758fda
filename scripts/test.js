// Runs the self-tests, or those whose file name holds one of the arguments.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { locateBinaries } from '../dist/lab/binaries/locate.js';

/** These take minutes each. They start first, so that none is left to run alone at the end. */
const SLOW = /\/(all-scenarios|any-operator|bad-network|faults-|installs|own-scenarios|sweep\.|sweep-any|undo)/;

const wanted = process.argv.slice(2);
const files = readdirSync('selftest', { recursive: true })
  .filter((name) => name.endsWith('.test.js') && (wanted.length === 0 || wanted.some((word) => name.includes(word))))
  .sort((a, b) => SLOW.test(b) - SLOW.test(a))
  .map((name) => `selftest/${name}`);
if (files.length === 0) {
  console.error(`No file in selftest/ has ${wanted.join(' or ')} in its name.`);
  process.exit(2);
}

// Once and in plain sight, not by whichever test comes first.
await locateBinaries({ progress: console.log });

// The labs share the cores, so more threads in a server would only spend CPU time on waking each other.
process.env.GOMAXPROCS ??= '1';

// A lab often waits, so one more file than there are cores can run. With more, labs miss their deadlines.
const tests = run({ files, concurrency: Math.min(availableParallelism() + 1, 8) });
tests.on('test:fail', () => (process.exitCode = 1));
tests.compose(new spec()).pipe(process.stdout);
