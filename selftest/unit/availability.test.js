import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Availability } from '../../core/checks/availability.js';
import { describeDowntime } from '../../core/openshift/downtime.js';
import { allowedDowntime } from '../../core/openshift/backends.js';
import { compare } from '../../core/report/compare/comparison.js';
import { comparisonText } from '../../core/report/compare/text.js';
import { assertExit, cli } from '../support/cli.js';
import { nightOf, save } from '../support/nightly-results.js';
import { failing, passing, resultsOf } from '../support/sample-results.js';
import { scratch } from '../support/scratch.js';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const API = 'kube-api-new-connections';
const ANSWERS = { '.': {}, x: { error: 'ECONNREFUSED' }, '?': { error: 'EAI_AGAIN', isOurs: true } };

/** One sample a second: "." is a good one, "x" has failed, and "?" could not be sent. */
function after(samples, ...entries) {
  const availability = new Availability();
  for (const entry of [{ sampling: { allowance: 3 } }, ...entries]) availability.observe({ t: 0, ...entry });
  for (const [second, sign] of samples.split('').entries())
    availability.observe({
      t: second * 1000 + 10,
      sample: { backend: API, at: second * 1000, ms: 10, ...ANSWERS[sign] },
    });
  return availability;
}

for (const [samples, seconds] of [
  ['....', 0],
  ['.x..', 1],
  ['.xx.xxx.', 5],
  ['.??.', 0],
  ['..x', 1],
  ['x', undefined],
  ['', undefined],
])
  test(`the samples "${samples}" show ${seconds ?? 'no measured'} seconds of downtime`, () => {
    assert.equal(after(samples).figures().downtime?.[0].seconds, seconds);
  });

test('the seconds count every outage, though only the first hundred are listed', () => {
  const { downtime, outages } = after('.xx'.repeat(150) + '.').figures();
  assert.deepEqual([downtime[0].seconds, outages.length, outages[99].to - outages[99].from], [300, 100, 2000]);
});

for (const { samples, backends, verdict } of [
  { samples: '.xx.' },
  { samples: '.xxx.', verdict: 'failed' },
  { samples: '.x??.', verdict: 'inconclusive' },
  { samples: 'x', verdict: 'inconclusive' },
  { samples: '....', backends: ['kube-api', 'oauth-api'], verdict: 'inconclusive' },
])
  test(`"${samples}" under a limit of 2 s for ${backends?.join() ?? 'all'} is ${verdict ?? 'no objection'}`, () => {
    assert.equal(after(samples, { availabilityLimit: { seconds: 2, backends } }).objection()?.verdict, verdict);
  });

test("downtime beyond origin's allowance is a warning, unless the scenario has a limit of its own", () => {
  assert.equal(after('....').remark(), undefined);
  assert.equal(after('.xxx.').remark().isWarning, false);
  assert.equal(after('.xxxx.').remark().isWarning, true);
  assert.equal(after('.xxxx.', { availabilityLimit: { seconds: 9 } }).remark().isWarning, false);
  assert.match(after('.xx').remark().text, /had not ended/);
});

test("origin's allowance follows the platform and the topology", () => {
  const allowed = (platform, topology = 'HighlyAvailable') => allowedDowntime({ platform, topology });
  assert.deepEqual(
    [
      allowed('GCP'),
      allowed('AWS'),
      allowed('BareMetal'),
      allowed('AWS', 'SingleReplica'),
      allowed('None', 'DualReplica'),
    ],
    [6, 8, 17, 864, 865],
  );
});

test('a backend is described by the worse of its two kinds of connection', () => {
  const others = ['a', 'b', 'c'].map((name) => ({ backend: `${name}-new-connections`, seconds: 0 }));
  const downtime = [{ backend: API, seconds: 92 }, { backend: 'kube-api-reused-connections', seconds: 90 }, ...others];
  assert.equal(describeDowntime(downtime), '92 s on kube-api, 0 s on 3 other backends');
});

const downFor = (seconds) => ({ downtime: [{ backend: API, seconds }] });

test('compare shows the downtime of both runs, and says when it has grown', () => {
  const comparison = compare(resultsOf([failing('a', downFor(1))]), resultsOf([passing('a', downFor(30))]));
  assert.deepEqual(comparison.slowdowns, ['a: The downtime of kube-api grew from 1 s to 30 s.']);
  assert.match(comparisonText(comparison), /Before: 1 s on kube-api\n- After: 30 s on kube-api/);
});

test('trend shows the downtime of the runs that measured it', async () => {
  const [runs, out] = [scratch(), scratch()];
  for (const [night, more] of [{}, downFor(4), downFor(40), downFor(5)].entries())
    save(join(runs, String(night)), nightOf(night, [passing('a', more)]));
  assertExit(await cli(['trend', runs, '--out', out]), 0);
  const [{ downtime }] = JSON.parse(readFileSync(join(out, 'trend.json'), 'utf8')).matrix;
  assert.deepEqual(
    downtime.map(({ backends }) => backends[0].seconds),
    [4, 40, 5],
  );
  assert.match(readFileSync(join(out, 'trend-summary.html'), 'utf8'), /5 s on kube-api[^]*40 s, on /);
});
