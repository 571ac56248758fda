// The scripts in examples/, with the real `oc`: each passes on a healthy lab, and fails with its bug.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { assertExit, run } from '../support/cli.js';
import { needs, ROOT } from '../support/needs.js';
import { savedSpecs } from '../support/scripts.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

const FAULTS = {
  '1813512-token': [
    'token-snapshot-race',
    /localhost-recovery-client-token-\d+.* (had an empty token|is still of type kubernetes.io\/service-account-token)/,
  ],
  '1821690-csr-signer': ['csr-signer-hot-loop', /csr-signer was rewritten \d+ times .* with no change/],
  '1825036-namespace-wipe': ['operator-unauthorized', /openshift-apiserver-operator.* is crash-looping .*Unauthorized/],
  'encryption-debug': ['encryption-debug-stall', /kube-apiserver-operator-\S+ logged \d panics?/],
};
const pathOf = (id) => join(ROOT, 'examples', `${id}.sh`);

describe('the example scripts', needs('oc'), () => {
  let healthy;

  test('each passes on a healthy lab', async () => {
    const all = readdirSync(join(ROOT, 'examples')).filter((name) => name.endsWith('.sh'));
    const ended = await run([...all.map((name) => join(ROOT, 'examples', name)), '--lab']);
    assertExit(ended, 0);
    healthy = ended.of;
    assert.deepEqual(
      ended.results.scenarios.map(({ id, verdict }) => [id, verdict]),
      Object.keys(FAULTS).map((id) => [id, 'passed']),
    );
  });

  for (const [id, [fault, cause]] of Object.entries(FAULTS)) {
    test(`${fault} fails ${id}`, async (t) => {
      const lab = await testLab({ fault });
      t.after(() => lab.stop());
      const assertFails = async (steps) => {
        const ended = await run([steps, ...lab.flags, ...CONFIRM, '--irreversible']);
        assertExit(ended, 1);
        assert.match(ended.of[id].reason, cause);
      };
      await assertFails(pathOf(id));
      // The other faults leave the lab unfit for a second run.
      if (fault === 'csr-signer-hot-loop') await assertFails(...savedSpecs({ results: { scenarios: [healthy[id]] } }));
    });
  }
});
