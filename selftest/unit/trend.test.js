import assert from 'node:assert/strict';
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { combine } from '../../core/report/merge/combine.js';
import { findRuns } from '../../core/report/trend/runs.js';
import { tallyOfTrend, trendOf } from '../../core/report/trend/trend.js';
import { embedAsProw, needsChromium, withPage } from '../support/browser.js';
import { assertExit, cli } from '../support/cli.js';
import { assertNothingClipped, measureColours } from '../support/layout.js';
import { ROOT } from '../support/needs.js';
import { nightOf, resultOf, save, saveNightlies } from '../support/nightly-results.js';
import { HOSTILE, resultsHolding } from '../support/sample-results.js';
import { scratch } from '../support/scratch.js';

function folderOf(all) {
  const root = scratch();
  // Folders are named against the order of time.
  for (const [index, results] of all.entries()) save(join(root, `${999 - index}`), results);
  return root;
}
const nightsOf = (outcomes) => Array.from(outcomes).map((outcome, night) => nightOf(night, [resultOf('a', outcome)]));
const trendIn = async (all) => trendOf((await findRuns([folderOf(all)])).runs, []);
const times = (amount, seconds) => Array.from({ length: amount }, () => seconds);

/** The outcomes of successive nights, what the trend says, and the night on which a regression began. */
const HISTORIES = [
  ['PPPP', ''],
  ['PPPF', '1 newly failing', 3],
  ['PPBFIFF', '1 newly failing', 3],
  ['PPFB', '1 newly failing, 1 not judged in the latest run', 2],
  ['F', '1 newly failing', 0],
  ['FFFF', '1 failing throughout'],
  ['PPFFFPP', ''],
  ['FFPP', ''],
  ['PPFPP', '1 flaky'],
  ['PFFPPFFPP', '1 flaky'],
  ['PFPPF', '1 newly failing, 1 flaky', 4],
  ['PBPIPNP', ''],
  [[2, 110], '1 slowed', 1],
  [[...times(20, 2), 110], '1 slowed', 20],
  [[...times(5, 2), ...times(25, 110)], '1 slowed', 5],
  [[2, 2, 115, ...times(12, 2), 110], '1 slowed', 15],
  [[...times(10, 110), ...times(12, 2), 110, 110, 110], '1 slowed', 22],
  [Array.from({ length: 30 }, (_, night) => 2 + night * 3.7), '1 slowed', 14],
  [[2, 2, 2, 110, 'B'], '1 slowed, 1 not judged in the latest run', 3],
  [[2, 2, 110, 110, 2], ''],
  [[2, 95, 3, 2, 110, 2, 100, 3, 2, 110], ''],
  [[0.1, ...times(20, 20)], ''],
  [[0.04, 0.03, 0.05, 1.5], ''],
  [[60, 62, 58, 100], ''],
];

for (const [outcomes, tally, firstNight] of HISTORIES) {
  test(`nights of ${Array.from(outcomes).join(' ').slice(0, 60)}: ${tally || 'nothing to tell'}`, async () => {
    const trend = await trendIn(nightsOf(outcomes));
    assert.equal(tallyOfTrend(trend), tally);
    assert.equal(trend.verdict, firstNight === undefined ? 'passed' : 'failed');
    const [regression] = [...trend.newFailures, ...trend.slowdowns];
    assert.equal(regression?.first.run.cluster.name, firstNight === undefined ? undefined : `ci-${firstNight}`);
  });
}

test('rounds that disagree are a flake', async () => {
  const rounds = ['passed', 'failed'].map((verdict) => ({ verdict, reason: '', durationMs: 1 }));
  assert.equal((await trendIn([nightOf(0, [{ ...resultOf('a', 'F'), rounds }])])).flaky.length, 1);
});

test('a lab, a single node and another platform are no baseline for a cluster', async () => {
  const [fast, slow] = nightsOf([2, 110]);
  for (const other of [{ lab: true }, { topology: 'SingleReplica' }, { platform: 'GCP' }, { version: '4.2.0' }])
    assert.deepEqual((await trendIn([{ ...fast, cluster: { ...fast.cluster, ...other } }, slow])).slowdowns, []);
});

test('a run counts once beside its copy and its merge, and under its own platform within a merge', async () => {
  const of = ['a', 'b'].map((id) => ({ id, title: '', bugs: [] }));
  const shards = [
    nightOf(0, [resultOf('a', 'P')], { shard: { index: 1, total: 2, of } }),
    nightOf(0.01, [resultOf('b', 'B')], { shard: { index: 2, total: 2, of }, platform: 'GCP' }),
  ];
  const merged = combine(shards.map((results) => ({ dir: '', results }))).results;
  for (const all of [[merged], [merged, merged], [merged, ...shards, shards[0]]]) {
    const { series } = await trendIn(all);
    assert.deepEqual(
      series.map(({ id, variant, samples }) => `${id} ${variant.name} ${samples.length}`),
      ['a 4.20 AWS 1', 'b 4.20 GCP 1'],
    );
  }
});

test('exit codes, and files that are not ours', async () => {
  const run = (dir, out = scratch()) => cli(['trend', dir, '--out', out]);
  const [quiet, out] = [folderOf(nightsOf('PP')), scratch()];
  assertExit(await run(quiet, out), 0);
  assertExit(await run(folderOf(nightsOf('BI')), out), 3);
  assertExit(await run(folderOf(['{'])), 2);
  assertExit(await run(join(quiet, 'absent')), 2);
  assertExit(await run(quiet, scratch({ 'trend.json': '{"mine":1}' })), 2);
});

describe('1,000 runs, with damaged and older files among them', () => {
  const [root, out] = [join(scratch(), 'night lies'), scratch()];
  const file = join(out, 'trend-summary.html');
  const firstFailure = join(root, '4.21-AWS/34/artifacts');

  test('give exactly the planted regressions', async () => {
    saveNightlies(root);
    const whole = JSON.stringify(nightOf(50, [resultOf('a', 'P')]));
    const damaged = {
      cut: whole.slice(0, 500),
      empty: '',
      foreign: '{"suites":[]}',
      html: '<html>503</html>',
      newer: whole.replace('"format":1', '"format":2'),
      undated: whole.replace(/"startedAt":"[^"]*"/g, '"startedAt":"soon"'),
    };
    for (const [name, content] of Object.entries(damaged)) save(join(root, 'bad', name), content);
    save(join(root, 'released'), `\uFEFF${gunzipSync(readFileSync(join(ROOT, 'selftest/released/results.json.gz')))}`);
    cpSync(firstFailure, join(root, 'copy'), { recursive: true });
    symlinkSync(root, join(root, 'bad/loop'));
    writeFileSync(join(firstFailure, 'recovery-summary.html'), '');

    assertExit(await cli(['trend', root, '--out', out]), 1);
    const json = JSON.parse(readFileSync(join(out, 'trend.json'), 'utf8'));
    const names = (list) =>
      list.filter(({ variant }) => !variant.includes('lab')).map(({ id, variant }) => `${id} ${variant}`);
    assert.equal(json.runs, 1001);
    assert.deepEqual(
      json.skipped.map(({ path }) => path),
      Object.keys(damaged).map((name) => `night lies/bad/${name}/results.json`),
    );
    assert.deepEqual([json.newFailures, json.slowed, json.flaky, json.oldFailures].map(names), [
      ['csr-signer-delete 4.21 AWS'],
      ['leader-lease-delete 4.20 GCP'],
      ['token-blank-loop 4.19 Azure'],
      ['config-drift 4.9 BareMetal'],
    ]);
    assert.equal(json.newFailures[0].firstRun.path, 'night lies/4.21-AWS/34/artifacts');
    assert.deepEqual([json.slowed[0].toMs, json.slowed[0].firstRun.startedAt], [110_000, '2026-04-01T02:00:00.000Z']);
    const cellOf = (id, variant) => json.matrix.find((cell) => cell.id === id && cell.variant === variant);
    assert.equal(cellOf('csr-signer-delete', '4.21 AWS').passRate, 34 / 40);
    const { passed, unjudged } = cellOf('config-drift', '4.21 BareMetal');
    assert.deepEqual([passed, unjudged], [36, 4]);
    assert.ok(!(readFileSync(file, 'utf8') + JSON.stringify(json.skipped)).includes(` ${root}`));
  });

  test('make a page that links to the first failure, and reads well in every view', needsChromium, () =>
    withPage([file], async (page) => {
      await page.goto(pathToFileURL(file).href);
      const link = await page.getByRole('link', { name: '2026-04-04' }).evaluate(({ href }) => href);
      assert.equal(fileURLToPath(link), join(firstFailure, 'recovery-summary.html'));
      assert.equal(await page.locator('.grid td', { hasText: '85% ✕' }).count(), 1);
      await assertNothingClipped(page);
      for (const colorScheme of ['dark', 'light']) {
        await page.emulateMedia({ colorScheme });
        assert.ok((await page.evaluate(measureColours)).contrast >= 4.5, colorScheme);
      }
    }),
  );
});

test("a cluster's text stays text, in the terminal and in Prow", needsChromium, async () => {
  const out = scratch();
  const { output } = await cli(['trend', folderOf([resultsHolding(HOSTILE), HOSTILE]), '--out', out]);
  assert.ok(!output.includes('\u001b'));
  await withPage([], async (page) => {
    const frame = await embedAsProw(page, readFileSync(join(out, 'trend-summary.html'), 'utf8'));
    assert.equal(await frame.locator('#planted, main script').count(), 0);
    assert.match(await frame.locator('.grid thead').innerText(), /<img src=x/);
  });
});
