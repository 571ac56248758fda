import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertPages, needsChromium } from '../support/browser.js';
import { assertExit, run } from '../support/cli.js';
import { mustFail } from '../support/faults.js';

const EMPTY_COPY = /Secret \S+\/localhost-recovery-client-token-\d+ had an empty token/;

mustFail(
  'token-snapshot-race',
  ['token-blank-loop'],
  /localhost-recovery-client-token-\d+.* (had an empty token|is still of type kubernetes.io\/service-account-token)/,
);
mustFail('token-snapshot-race', ['token-held-empty'], EMPTY_COPY);
mustFail('token-guard-missing', ['token-held-empty'], EMPTY_COPY, ({ of }) =>
  assert.equal(of['token-held-empty'].cleanup, 'repaired'),
);
mustFail(
  'revision-storm',
  ['token-blank-loop'],
  /kube-controller-manager operator cut \d+ revisions .* none of its inputs changed/,
);
mustFail(
  'csr-signer-hot-loop',
  ['csr-signer-delete'],
  /Secret openshift-kube-controller-manager\/csr-signer was rewritten \d+ times .* with no change/,
  async ({ out, results, of }, t) => {
    assert.ok(of['csr-signer-delete'].evidence.some(({ text }) => text.includes("reason: 'SecretUpdated'")));
    await t.test('both pages show it', needsChromium, () => assertPages(out, results));
  },
);
mustFail(
  'owned-config-not-restored',
  ['owned-objects-return'],
  /ConfigMap \S+\/recycler-config to be recreated .* still missing/,
);
mustFail(
  'leader-lease-not-restored',
  ['leader-lease-delete'],
  /Lease kube-system\/kube-controller-manager to be recreated .* still missing/,
);

test('csr-signer-not-restored fails csr-signer-delete, which is repaired and blocks what would disturb further', async () => {
  const ended = await run(['1821689', '1825036', 'signing-keys-valid', '--lab', '--fault', 'csr-signer-not-restored']);
  assertExit(ended, 1);
  assert.deepEqual(
    ended.results.scenarios.map(({ id, verdict, cleanup }) => [id, verdict, cleanup]),
    [
      ['csr-signer-delete', 'failed', 'repaired'],
      ['operator-namespace-wipe', 'blocked', 'clean'],
      ['signing-keys-valid', 'passed', 'clean'],
    ],
  );
  assert.match(
    ended.of['csr-signer-delete'].reason,
    /^Expected Secret \S+\/csr-signer to be recreated .* still missing/,
  );
});
