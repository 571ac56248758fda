import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertExit, check } from './support/cli.js';
import { sweep } from './support/sweep.js';
import { OPERAND } from './support/test-lab.js';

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
