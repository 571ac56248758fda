// Histories in which a trend could look better or worse than it is.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { UNKNOWN_CLUSTER } from '../../core/openshift/identify.js';
import { findRuns } from '../../core/report/trend/runs.js';
import { tallyOfTrend, trendOf } from '../../core/report/trend/trend.js';
import { assertExit, cli } from '../support/cli.js';
import { nightOf, resultOf, save } from '../support/nightly-results.js';
import { notRun } from '../support/sample-results.js';
import { scratch } from '../support/scratch.js';

function folderOf(all) {
  const root = scratch();
  for (const [index, results] of all.entries()) save(join(root, `${index}`), results);
  return root;
}

/** One run a night of scenario `a`, with an outcome for each letter. A space is a night with no run. */
const nights = (outcomes, more, start = 0) =>
  Array.from(outcomes).flatMap((outcome, night) =>
    outcome === ' ' ? [] : nightOf(start + night, [resultOf('a', outcome)], more),
  );
const withB = (all, outcomes) =>
  all.map((run, night) => ({
    ...run,
    scenarios: [...run.scenarios, ...(outcomes[night] ? [resultOf('b', outcomes[night])] : [])],
  }));
const taking = (seconds) =>
  seconds.map((time, night) => nightOf(night, [{ ...notRun('a', 'passed'), recoveryMs: time * 1000 }]));
const [P, F, B] = ['P', 'F', 'B'].map((letter) => (amount) => letter.repeat(amount));
const GCP = { platform: 'GCP' };
const UNREACHED = { cluster: UNKNOWN_CLUSTER };

const HISTORIES = {
  'ten blocked nights after twenty passes': [nights(P(20) + B(10)), 'inconclusive', /not judged/],
  'ten nights in which nothing applied': [nights(P(20) + 'N'.repeat(10)), 'inconclusive', /^$/],
  'ten nights that never reached the cluster': [
    [...nights(P(20)), ...nights(B(10), UNREACHED, 20)],
    'inconclusive',
    /not judged/,
  ],
  'one such night, long ago': [[...nights('PP PP'), ...nights('  B', UNREACHED)], 'passed', /^$/],
  'one variant blocked for ten nights': [
    [...nights(P(30)), ...nights(P(20) + B(10), GCP)],
    'inconclusive',
    /not judged/,
  ],
  'one variant blocked for one night': [[...nights(P(30)), ...nights(P(29) + B(1), GCP)], 'passed', /not judged/],
  'one scenario blocked for ten nights': [withB(nights(P(30)), P(20) + B(10)), 'inconclusive', /not judged/],
  'a scenario that has stopped appearing': [withB(nights(P(30)), P(20)), 'passed', /^1 missing/],
  'a failure that has just stopped appearing': [
    withB(nights(P(30)), P(25) + F(1)),
    'failed',
    /newly failing, 1 missing/,
  ],
  'two jobs, of which the earlier fails': [
    [...nights(P(15) + F(15), { job: 'fips' }), ...nights(P(30), { job: 'plain' }, 0.2)],
    'failed',
    /^1 newly failing$/,
  ],
  'a job that gives its name only since it fails': [
    [...nights(P(5)), ...nights(F(5), { job: 'a' }, 5)],
    'failed',
    /^1 newly failing$/,
  ],
  'a variant that failed last, four weeks ago': [
    [...nights(P(38)), ...nights(P(9) + F(1), GCP)],
    'passed',
    /^1 no longer running$/,
  ],
  'a failure, and one lab run a month later': [
    [...nights(P(9) + F(1)), ...nights('P', { cluster: { ...nights('P')[0].cluster, lab: true } }, 40)],
    'failed',
    /^1 newly failing$/,
  ],
  'a weekly variant that failed nine days ago': [
    [...nights(P(24)), ...nights('P      P      F', GCP)],
    'failed',
    /^1 newly failing$/,
  ],
  'a scenario with no object that takes 40 times as long': [
    taking([...Array(20).fill(6), ...Array(10).fill(240)]),
    'failed',
    /^1 slowed$/,
  ],
};

for (const [name, [all, verdict, tally]] of Object.entries(HISTORIES)) {
  test(`${name}: ${verdict}`, async () => {
    const trend = trendOf((await findRuns([folderOf(all)])).runs, []);
    assert.equal(trend.verdict, verdict, trend.reason);
    assert.match(tallyOfTrend(trend), tally);
  });
}

test('the terminal, the page and the JSON name what is missing and what has stopped', async () => {
  const out = scratch();
  const all = [...withB(nights(P(30) + B(10), { job: 'nightly' }), P(20)), ...nights('PF', GCP)];
  const ended = await cli(['trend', folderOf(all), '--out', out]);
  assertExit(ended, 3);
  assert.match(ended.stdout, /4\.20 GCP last ran[^]*b on 4\.20 AWS, nightly was last[^]*CANNOT TELL/);
  assert.match(readFileSync(join(out, 'trend-summary.html'), 'utf8'), /Missing from[^]*<code>b<[^]*4\.20 GCP last ran/);
  const { missing, stopped } = JSON.parse(readFileSync(join(out, 'trend.json'), 'utf8'));
  assert.deepEqual([missing[0].id, missing[0].job, stopped[0].variant], ['b', 'nightly', '4.20 GCP']);
});

test('four times as many runs of one cluster take far less than sixteen times the work', async () => {
  const [{ cluster }] = nights('P');
  const all = taking(Array.from({ length: 4000 }, (_, night) => 2 + (night % 7))).map((run) => ({ ...run, cluster }));
  const work = [];
  for (const root of [all.slice(0, 1000), all].map(folderOf)) {
    const before = process.cpuUsage();
    assert.equal(trendOf((await findRuns([root])).runs, []).verdict, 'passed');
    work.push(process.cpuUsage(before).user);
  }
  assert.ok(work[1] < 8 * work[0], `${work.join(' and ')} µs of CPU`);
});
