import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { compare } from '../../dist/helpers/report/compare/comparison.js';
import { comparisonPage } from '../../dist/helpers/report/compare/page.js';
import { comparisonText } from '../../dist/helpers/report/compare/text.js';
import { assertExit, cli, resultsIn, run } from '../support/cli.js';
import { failing, HOSTILE, notRun, passing, resultsHolding, resultsOf } from '../support/sample-results.js';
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

const [FAILS, PASSES] = [failing('a'), passing('a')];
const CASES = {
  'a failure that blocked the rest is fixed': [[FAILS, notRun('b', 'blocked')], [PASSES, passing('b')], 'passed'],
  'only what failed is run again': [[FAILS, passing('b')], [PASSES], 'passed'],
  'one of two still fails': [[FAILS, failing('b')], [PASSES, failing('b')], 'failed'],
  'another fails after': [[FAILS], [PASSES, failing('b')], 'failed'],
  'nothing failed before': [[PASSES], [PASSES], 'inconclusive'],
  'the run before was inconclusive': [[notRun('a', 'inconclusive')], [PASSES], 'inconclusive'],
  'one of two failures is not run again': [[FAILS, failing('b')], [PASSES], 'inconclusive'],
  'the failure does not apply after': [[FAILS], [notRun('a', 'not-applicable'), passing('b')], 'inconclusive'],
  'another is inconclusive after': [[FAILS], [PASSES, notRun('b', 'inconclusive')], 'inconclusive'],
  'cleanup failed after': [[FAILS], [passing('a', { cleanup: 'failed' })], 'inconclusive'],
};

for (const [name, [before, after, verdict]] of Object.entries(CASES)) {
  test(name, () => {
    const comparison = compare(resultsOf(before), resultsOf(after));
    assert.equal(comparison.verdict, verdict, comparison.reason);
    for (const report of [comparisonPage(comparison, []), comparisonText(comparison)])
      assert.equal(/verified/i.test(report), verdict === 'passed');
  });
}

test("a sweep's cases are paired by object and disturbance", () => {
  const [deleted, blanked] = ['delete', 'blank'].map((disturbance) => ({ object: 'Secret a/b', disturbance }));
  const before = resultsOf([failing('case-1', deleted), passing('case-2', blanked)]);
  const changes = (...after) => compare(before, resultsOf(after)).pairs.map(({ change }) => change);
  assert.deepEqual(changes(passing('case-1', blanked), passing('case-2', deleted)), ['fixed', 'no failure']);
  assert.deepEqual(changes(passing('case-1', blanked)), ['not judged after', 'no failure']);
});

test('runs that are not alike get a caution', () => {
  const rounds = ['passed', 'failed'].map((verdict) => ({ verdict, reason: '', durationMs: 1 }));
  const { cautions } = compare(
    resultsOf([failing('a', { rounds })]),
    resultsOf([passing('a', { steps: [] })], { pace: 'cluster' }),
  );
  assert.match(cautions.join('\n'), /same version and build.*\n.*paces.*\n.*every step.*\n.*fewer rounds/);
});

test('hostile text stays text', () => {
  const comparison = compare(resultsHolding(HOSTILE), resultsHolding(HOSTILE));
  const [page, text] = [comparisonPage(comparison, []), comparisonText(comparison)];
  assert.ok(page.includes('planted') && !/<img|<\/script/.test(page));
  for (const raw of ['\u001b', '\u202e', '\u0000']) assert.ok(!(page + text).includes(raw));
});

test('a folder without results is a bad call', async () => {
  const ended = await compared(scratch(), saved(resultsOf([PASSES])));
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
  assertExit(await compared(join(old, 'results.json'), saved(resultsOf([passing()]))), 0);
});
