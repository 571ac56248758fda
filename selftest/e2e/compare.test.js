import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { assertExit, cli, resultsIn, run } from '../support/cli.js';
import { passing, resultsOf } from '../support/sample-results.js';
import { scratch } from '../support/scratch.js';

const saved = (results) => scratch({ 'results.json': JSON.stringify(results) });

async function compared(before, after) {
  const out = scratch();
  const ended = await cli(['compare', before, after, '--out', out]);
  const [page, text] = readdirSync(out)
    .sort()
    .map((name) => readFileSync(join(out, name), 'utf8'));
  return { ...ended, page, text };
}

test('bug 1821690 is verified between a lab with the hot loop and one without', async () => {
  const lab = ['csr-signer-delete', '--lab', '--topology', 'single'];
  const [before, after] = [await run([...lab, '--fault', 'csr-signer-hot-loop']), await run(lab)];
  const verified = await compared(before.out, after.out);
  assertExit(verified, 0);
  for (const report of [verified.page, verified.text]) {
    for (const wanted of [
      'Verified',
      'id=1821690',
      'fault csr-signer-hot-loop',
      'no fault',
      'was rewritten',
      'oc delete secret csr-signer',
    ])
      assert.ok(report.includes(wanted), wanted);
    assert.ok(!report.includes('Caution'), verified.text);
  }
  assertExit(await compared(after.out, before.out), 1);
  assertExit(await compared(after.out, after.out), 3);
});

test('a folder without results is a bad call', async () => {
  const ended = await compared(scratch(), saved(resultsOf([passing()])));
  assertExit(ended, 2);
  assert.match(ended.stderr, /results.json does not exist/);
});

test('results.json of release 0.1.0 opens in report and in compare', async () => {
  const json = gunzipSync(readFileSync(new URL('../released/results.json.gz', import.meta.url)));
  const [old, out] = [scratch({ 'results.json': json }), scratch()];
  assertExit(await cli(['report', old, '--out', out]), 1);
  const withoutRecordings = ({ scenarios, ...rest }) => [
    rest,
    scenarios.map((each) => ({ ...each, recording: undefined })),
  ];
  assert.deepEqual(withoutRecordings(resultsIn(out)), withoutRecordings(resultsIn(old)));
  assert.match(readFileSync(join(out, 'recovery-summary.html'), 'utf8'), /SecretUpdated csr-signer/);
  const [failed] = resultsIn(old).scenarios;
  const steps = failed.steps.map((step) => ({ ...step, outcome: 'done' }));
  assertExit(await compared(join(old, 'results.json'), saved(resultsOf([passing(failed.id, { steps })]))), 0);
});
