// Runs self-tests: the quick tier, the `--slow` rest, `--all`, or those whose path holds one of the arguments.
import { readdirSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { run } from 'node:test';
import { spec } from 'node:test/reporters';
import { parseArgs } from 'node:util';
import { locateBinaries } from '../dist/lab/binaries/locate.js';

/** These take minutes each. They start first, so that none is left to run alone at the end. */
const LONGEST =
  /\/(all-scenarios|any-operator|bad-network|faults-|gateway|guides|installs|operator-suite|own-scenarios|real-node|script|smoke|sweep[.-](?!plan|worker|operand|schemas)|undo)/;
const isQuick = (name) => name.startsWith('unit/') || name === 'lab/smoke.test.js';

const { values, positionals: words } = parseArgs({
  options: { slow: { type: 'boolean' }, all: { type: 'boolean' } },
  allowPositionals: true,
});
function isWanted(name) {
  if (words.length > 0) return words.some((word) => name.includes(word));
  return values.all || isQuick(name) !== Boolean(values.slow);
}

const files = readdirSync('selftest', { recursive: true })
  .filter((name) => name.endsWith('.test.js') && isWanted(name))
  .sort((a, b) => LONGEST.test(b) - LONGEST.test(a))
  .map((name) => join('selftest', name));
if (files.length === 0) {
  console.error(`No file in selftest/ has ${words.join(' or ')} in its name.`);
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
