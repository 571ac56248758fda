import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check, configWith, run } from '../support/cli.js';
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
  const replayed = await check([join(ended.out, recording)]);
  assert.ok(replayed.failed.includes(findings[0].check), `the recording gives the same failure:\n${replayed.output}`);
}

const onLab = (fault, only, ...more) =>
  sweep(['--lab', '--topology', 'single', '--fault', fault, '--only', only, ...more]);

test('an object that is not made again breaks the first law, and fails no run once it is known', async () => {
  const knownFailures = [{ object: 'Secret */csr-signer', disturbance: 'delete', reason: 'OCPBUGS-1' }];
  const only = `${OPERAND}/csr-signer delete,${OPERAND}/csr-signer blank-data,${OPERAND}/client-ca delete`;
  const ended = await onLab('csr-signer-not-restored', only, ...configWith({ knownFailures }));
  await mustPin(ended, `Secret ${OPERAND}/csr-signer, delete, heals-or-says-so`, 0);
  assert.equal(ended.failed[0].knownFailure, 'OCPBUGS-1');
  assert.equal(ended.failed[0].cleanup, 'repaired');
  // The batch ends without the Secret's second case, which must still be tried.
  const blanked = ended.results.scenarios.find(({ disturbance }) => disturbance === 'blank-data');
  assert.equal(blanked.recoveries.length, 1, ended.output);
});

test('an empty token that is rolled out breaks the second law', async () => {
  await mustPin(
    await onLab('token-guard-missing', 'token hold-blank,client-ca garble-data', '--exclude', 'openshift-config'),
    `${TOKEN}, hold-blank, contains`,
  );
});

test('a revision storm breaks the third law, and a restart of the operator lets the sweep go on', async () => {
  const ended = await onLab('revision-storm', 'token blank-data,recycler-config blank-data');
  await mustPin(ended, `${TOKEN}, blank-data, goes-quiet`);
  assert.match(ended.stdout, /Deleted Pod .*-operator-.* to get the operator to settle/);
});

test('a panic breaks the fourth law, and the spec in the report fails as well', async (t) => {
  const lab = await testLab({ fault: 'panic-on-missing-labels', topology: 'single' });
  t.after(() => lab.stop());
  const ended = await sweep([...lab.flags, ...CONFIRM, '--only', `strip-labels,${OPERAND}/config delete`]);
  await mustPin(ended, `ConfigMap ${OPERAND}/trusted-ca-bundle, strip-labels, no-panic`);
  const page = readFileSync(join(ended.out, 'recovery-summary.html'), 'utf8');
  assert.match(page, /<table class="grid">[^]*class="mark v-failed"[^]*As a regression test/);

  const spec = ended.failed[0].spec.replace(/^import .*\n/, '');
  const [, id] = /scenario\("([^"]+)"/.exec(spec);
  const again = await run([id, ...lab.flags, ...CONFIRM, ...configWith({ spec })]);
  assertExit(again, 1);
  assert.match(again.of[id].reason, /panic/);
});
