import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check, configWith } from '../support/cli.js';
import { collectSecrets } from '../support/leaks.js';
import { sweep } from '../support/sweep.js';
import { CONFIRM, OPERAND, testLab } from '../support/test-lab.js';

const TOKEN = `Secret ${OPERAND}/localhost-recovery-client-token`;

/** Among several cases, the sweep must blame that one alone, and go on to pass the others. */
async function mustPin(ended, failure, code = 1) {
  assertExit(ended, code);
  assert.deepEqual(ended.failures, [failure], ended.output);
  const others = ended.results.scenarios.filter(({ law }) => !law);
  assert.deepEqual(new Set(others.map(({ verdict }) => verdict)), new Set(['passed']), ended.output);

  const [{ recording, findings, steps, timeline }] = ended.failed;
  assert.match(steps[0].command, /^oc (delete|patch) /);
  assert.ok(timeline.rows.length > 0);
  const failed = findings.filter(({ verdict }) => verdict === 'failed').map((finding) => finding.check);
  assert.ok(failed.length > 0);
  assert.deepEqual((await check([join(ended.out, recording)])).failed, failed, 'the recording gives the same failure');
}

const onLab = (fault, only, ...more) =>
  sweep(['--lab', '--topology', 'single', '--fault', fault, '--only', only, ...more]);

test('an object that is not recreated breaks the first law on two labs, and fails no run once it is in the baseline', async () => {
  const only = `${OPERAND}/csr-signer delete,${OPERAND}/client-ca delete`;
  const config = configWith({ deadlines: { heal: '8s' } });
  const updated = await onLab('csr-signer-not-restored', only, '--workers', '2', '--update-baseline', ...config);
  await mustPin(updated, `Secret ${OPERAND}/csr-signer, delete, heals-or-says-so`, 0);
  assert.equal(updated.failed[0].severity, 'breaks the operand');

  const again = await onLab('csr-signer-not-restored', only, ...config);
  assertExit(again, 0);
  assert.match(again.failed[0].knownFailure, /does not recreate a deleted Secret/);
  assert.ok(again.failed[0].reason.includes('Known failure'));
});

test('an empty token that is rolled out breaks the second law', async () => {
  await mustPin(
    await onLab('token-guard-missing', `token hold-blank,${OPERAND}/client-ca garble-data`),
    `${TOKEN}, hold-blank, contains`,
  );
});

test('a revision storm breaks the third law, and a restart of the operator lets the sweep go on', async (t) => {
  const lab = await testLab({ fault: 'revision-storm', topology: 'single' });
  t.after(() => lab.stop());
  const ended = await sweep([
    ...lab.flags,
    ...CONFIRM,
    '--irreversible',
    '--only',
    'token blank-data,recycler-config blank-data',
  ]);
  await mustPin(ended, `${TOKEN}, blank-data, goes-quiet`);
  assert.match(ended.stdout, /Restarting the operator/);
});

test('a panic breaks the fourth law, and no key is in the evidence', async (t) => {
  // Only the lab's own audit log shows that a stand-in has made an object.
  const lab = await testLab({ fault: 'panic-on-missing-labels', topology: 'single', auditLog: undefined });
  const leaks = await collectSecrets(lab);
  t.after(() => {
    leaks.stop();
    return lab.stop();
  });
  const ended = await sweep([
    ...lab.flags,
    ...CONFIRM,
    '--irreversible',
    '--only',
    `strip-labels,${OPERAND}/csr-signer delete`,
  ]);
  await mustPin(ended, `ConfigMap ${OPERAND}/trusted-ca-bundle, strip-labels, no-panic`);
  assert.match(
    readFileSync(join(ended.out, 'recovery-summary.html'), 'utf8'),
    /class="mark v-failed"[^]*As a regression test/,
  );
  await leaks.assertAbsentFrom(ended);
});
