import assert from 'node:assert/strict';
import { test } from 'node:test';
import { compare } from '../../core/report/compare/comparison.js';
import { comparisonPage } from '../../core/report/compare/page.js';
import { summaryPage } from '../../core/report/summary/page.js';
import { verificationText } from '../../core/report/verification.js';
import { failing, passing, resultsOf, signerHistory, timelineOf } from '../support/sample-results.js';

const pageOf = (scenario, more) => summaryPage(resultsOf([scenario], more));

test('a pass with a gap in the watch says why the gap does not matter, and only a pass does', () => {
  const timeline = timelineOf([...signerHistory(0), { t: 41_000, gap: { resource: 'pods', from: 30_000 } }]);
  const page = pageOf(passing('a', { timeline }));
  assert.match(page, /changes may have been missed[^]*gaps in the watch leave the verdict standing/);
  assert.doesNotMatch(page, /evidence is whole/);
  const findings = [{ check: 'token-copies-filled', verdict: 'inconclusive', message: 'It changed in a gap.' }];
  for (const other of [
    passing('a'),
    passing('a', { timeline, verdict: 'inconclusive' }),
    passing('a', { timeline, findings }),
  ])
    assert.doesNotMatch(pageOf(other), /leave the verdict standing/);
});

test("a timeline's totals say how they differ from a failed check's figure", () => {
  const loop = failing('a', { timeline: timelineOf(signerHistory(9)) });
  for (const page of [pageOf(loop), comparisonPage(compare(resultsOf([loop]), resultsOf([passing('a')])), [])])
    assert.match(page, /7 times[^]*9 in log[^]*total counts the whole recording/);
});

test('a step has one figure, in the timeline as in the table', () => {
  const steps = [{ kind: 'wait', title: 'It heals', outcome: 'done', start: 9000, end: 9013, measured: '4.6 s' }];
  const page = pageOf(passing('a', { steps }));
  assert.match(page, />4\.6 s<\/text>/);
  assert.doesNotMatch(page, /13 ms/);
});

test("the overview gives the time of a whole recovery, and never one object's in its place", () => {
  assert.match(pageOf(passing('a', { recoveryMs: 6000 })), /data-label="Recovery">6 s</);
  assert.match(pageOf(passing()), /data-label="Recovery"></);
  assert.match(pageOf(failing()), /data-label="Recovery"></);
});

test('the reports give the commands that repeat the run and one scenario', () => {
  const invocation = { command: 'run', names: [], filters: ['--tag', 'a b'], flags: ['--lab'] };
  assert.match(
    pageOf(failing('a'), { invocation }),
    /ocp-recovery run --tag 'a b' --lab<[^]*ocp-recovery run a --lab</,
  );
  assert.match(verificationText(resultsOf([failing('a')], { invocation })), /ocp-recovery run --tag 'a b' --lab/);
});
