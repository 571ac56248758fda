import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import fc from 'fast-check';
import { killAfterWrite, plantBystanders } from '../support/kill-sweep.js';
import { testLab } from '../support/test-lab.js';

const SEED = 1813512;
/** The writes to draw from. The first two of every run make our namespace and the Lease. */
const RANGES = {
  'token-blank-loop': [3, 60],
  'token-held-empty': [4, 4],
  'csr-signer-delete': [4, 16],
  'operator-namespace-wipe': [6, 14],
  'operator-scaled-to-zero': [3, 4],
};

let lab;
before(async () => plantBystanders((lab = await testLab())));
after(() => lab.stop());

for (const [id, [min, max]] of Object.entries(RANGES)) {
  const [n] = fc.sample(fc.noBias(fc.integer({ min, max })), { seed: SEED, numRuns: 1 });
  test(`restore mends a SIGKILL after write ${n} of ${id}`, async () => {
    assert.ok(await killAfterWrite(lab, id, n), 'the run was killed');
  });
}
