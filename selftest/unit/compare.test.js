import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { compare } from '../../core/report/compare/comparison.js';
import { comparisonPage } from '../../core/report/compare/page.js';
import { SCRIPT } from '../../core/report/summary/script.js';
import { comparisonText } from '../../core/report/compare/text.js';
import { failing, HOSTILE, notRun, passing, resultsHolding, resultsOf } from '../support/sample-results.js';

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

const [deletion, wait, ...rest] = PASSES.steps;
const withWait = (more) => ({ steps: [deletion, { ...wait, ...more }, ...rest] });
const LATE = failing('a', { findings: [], ...withWait({ outcome: 'failed', title: 'It changes at most 2 times' }) });
const again = (more) => passing('a', withWait({ title: 'It changes at most 2 times', ...more }));
const UNHEALED = failing('a', { law: 'heals-or-says-so' });
const REASSERTIONS = {
  'the same assertion holds': [LATE, again(), /passes after/],
  'it holds within the old limit, under a longer one': [LATE, again({ limit: '1 h 40 min' }), /passes after/],
  'it holds only under a longer limit': [LATE, again({ limit: '20 min', measured: '9 min' }), /took 9 min.*2 min/],
  'the assertion is gone': [LATE, passing('a', { steps: [deletion, ...rest] }), /at most 2 times" was not taken/],
  'the assertion is weaker': [LATE, again({ title: 'It changes at most 200 times' }), /was not taken again/],
  'the disturbance is gone': [FAILS, passing('a', { steps: [wait, ...rest] }), /"Delete csr-signer" was not taken/],
  'the check is gone': [FAILS, passing('a', { findings: [] }), /no-hot-loop was not judged again/],
  'the check lacks data': [
    FAILS,
    passing('a', { findings: [{ check: 'no-hot-loop', verdict: 'inconclusive', message: '' }] }),
    /no-hot-loop was not judged again/,
  ],
  'nothing says what failed': [failing('a', { findings: [] }), PASSES, /neither a step nor a check/],
  'a case heals': [UNHEALED, passing('a', { healing: 'by itself', findings: [] }), /passes after/],
  'a case no longer has to heal': [UNHEALED, passing('a', { healing: 'not needed' }), /did not have to heal/],
};

for (const [name, [before, after, reason]] of Object.entries(REASSERTIONS)) {
  test(`a failure passes after, and ${name}`, () => {
    const comparison = compare(resultsOf([before]), resultsOf([after]));
    assert.match(comparison.reason, reason);
    assert.equal(comparison.verdict, reason.source === 'passes after' ? 'passed' : 'inconclusive');
  });
}

const DELETION = { kind: 'damage', object: 'Secret a/b', verb: 'delete', shown: 'Secret a/b stayed away.', at: 1 };
const withFaults = (make, ...faults) => make('a', { findings: [], steps: [], faults });
const RESOLVED = { ...DELETION, outcome: 'resolved' };
const NEVER_BACK = withFaults(failing, { ...DELETION, outcome: 'failed' });
const pod = (name, outcome) => ({ ...DELETION, object: `Pod a/${name}`, outcome });
const ACCOUNTS = {
  'the same damage is resolved': [NEVER_BACK, withFaults(passing, RESOLVED), /passes after/],
  'another object was damaged': [
    NEVER_BACK,
    withFaults(passing, { ...RESOLVED, object: 'Secret a/c' }),
    /did not disturb Secret a\/b/,
  ],
  'the damage was taken back': [
    NEVER_BACK,
    withFaults(passing, { ...DELETION, outcome: 'set-up' }),
    /In the run after/,
  ],
  'the deleted pod has another generated name': [
    withFaults(failing, pod('web-5dd9575566-jp4jx', 'failed')),
    withFaults(passing, pod('web-7c9f8b6d4f-x2x7q', 'resolved')),
    /passes after/,
  ],
  'it failed ahead of its first fault': [
    withFaults(failing),
    withFaults(passing, RESOLVED),
    /ahead of the scenario's first fault/,
  ],
};

for (const [name, [before, after, reason]] of Object.entries(ACCOUNTS))
  test(`with no step to go by, a failure passes after, and ${name}`, () =>
    assert.match(compare(resultsOf([before]), resultsOf([after])).reason, reason));

test('a failure that an older release stored is verified by a pass of the same spec', () => {
  const [before, after] = ['before', 'after'].map((side) =>
    JSON.parse(readFileSync(new URL(`../cases/compare-old/${side}/results.json`, import.meta.url), 'utf8')),
  );
  assert.equal(compare(before, after).verdict, 'passed');
});

test('a scenario that ran on neither side is counted as not run', () => {
  const neither = notRun('b', 'not-applicable');
  const page = comparisonPage(compare(resultsOf([FAILS, neither]), resultsOf([PASSES, neither])), []);
  assert.match(page, /1 fixed, 1 not run/);
  assert.doesNotMatch(page, /no failure/);
});

test("a sweep's cases are paired by object and disturbance", () => {
  const [deleted, blanked] = ['delete', 'blank'].map((disturbance) => ({ object: 'Secret a/b', disturbance }));
  const before = resultsOf([failing('case-1', deleted), passing('case-2', blanked)]);
  const changes = (...after) => compare(before, resultsOf(after)).pairs.map(({ change }) => change);
  assert.deepEqual(changes(passing('case-1', blanked), passing('case-2', deleted)), ['fixed', 'no failure']);
  assert.deepEqual(changes(passing('case-1', blanked)), ['not judged after', 'no failure']);
});

test('what passed before and was left out after is not said to have no failure', () => {
  const others = ['b', 'c'].map((id) => passing(id));
  const comparison = compare(resultsOf([FAILS, ...others]), resultsOf([PASSES]));
  assert.deepEqual(
    comparison.pairs.map(({ change }) => change),
    ['fixed', 'not run again', 'not run again'],
  );
  assert.doesNotMatch(comparisonPage(comparison, []), /no failure/);
});

test('a whole recovery that has slowed is flagged once, and a result without one still compares', () => {
  const taking = (recoveryMs, ms) =>
    resultsOf([passing('a', { recoveryMs, recoveries: [{ object: 'Secret a/b', ms, limitMs: 1 }] })]);
  const slowed = (before, after) =>
    compare(before, after).slowdowns.map((text) => /recovery of (.*) slowed/.exec(text)[1]);
  assert.deepEqual(slowed(taking(6000, 154), taking(240_000, 154)), ['the cluster']);
  assert.deepEqual(slowed(taking(6000, 154), taking(240_000, 200_000)), ['the cluster']);
  assert.deepEqual(slowed(taking(undefined, 154), taking(240_000, 154)), []);
  assert.deepEqual(slowed(taking(undefined, 154), taking(240_000, 200_000)), ['Secret a/b']);
});

test('runs that are not alike get a caution', () => {
  const rounds = ['passed', 'failed'].map((verdict) => ({ verdict, reason: '', durationMs: 1 }));
  const { cautions } = compare(resultsOf([failing('a', { rounds })]), resultsOf([PASSES], { pace: 'cluster' }));
  assert.match(cautions.join('\n'), /same version and build.*\n.*paces.*\n.*fewer rounds/);
});

test('hostile text stays text', () => {
  const comparison = compare(resultsHolding(HOSTILE), resultsHolding(HOSTILE));
  const [page, text] = [comparisonPage(comparison, []), comparisonText(comparison)];
  assert.ok(page.includes('planted') && !/<img|<\/script/.test(page.replace(SCRIPT.source, '')));
  for (const raw of ['\u001b', '\u202e', '\u0000']) assert.ok(!(page + text).includes(raw));
});

test('a recovery that has slowed is flagged, whatever the verdicts, and leaves the outcome alone', () => {
  const taking = (make, ms) => resultsOf([make('a', { recoveries: [{ object: 'Secret a/b', ms, limitMs: 120_000 }] })]);
  for (const [make, verdict] of [
    [failing, 'passed'],
    [passing, 'inconclusive'],
  ]) {
    const comparison = compare(taking(make, 2000), taking(passing, 110_000));
    assert.equal(comparison.verdict, verdict);
    for (const report of [comparisonPage(comparison, []), comparisonText(comparison)])
      assert.match(report, /Secret a\/b slowed from 2 s to 110 s/);
  }
  assert.deepEqual(compare(taking(failing, 40), taking(passing, 900)).slowdowns, []);
  assert.deepEqual(compare(taking(failing, 110_000), taking(passing, 2000)).slowdowns, []);
});
