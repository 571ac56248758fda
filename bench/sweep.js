import assert from 'node:assert/strict';
import { sweep } from '../selftest/support/sweep.js';
import { OPERAND } from '../selftest/support/test-lab.js';
import { secondsFor } from './timing.js';

const CASES = ['--lab', '--fault', 'csr-signer-not-restored', '--only', `${OPERAND}/`];
/** One lab takes longer than a self-test may. */
const HOUR = 3_600_000;

/** The same cases on labs side by side and on one, with a fault for them to find. */
export async function measureSweep() {
  const found = [];
  const timed = (more) => secondsFor(async () => found.push(await sweep([...CASES, ...more], { timeout: HOUR })));
  const value = await timed([]);
  const baseline = await timed(['--workers', '1']);
  const [sideBySide, oneByOne] = found.map(({ results }) =>
    results.scenarios.map(({ id, verdict, law }) => [id, verdict, law]),
  );
  assert.deepEqual(sideBySide, oneByOne, 'both ways give the same verdicts');
  assert.ok(found[0].failures.length > 0, 'both ways find the fault');
  console.log(`Both sweeps ran ${sideBySide.length} cases, and found: ${found[0].failures.join('; ')}`);
  return { sweepTime: { value, baseline } };
}
