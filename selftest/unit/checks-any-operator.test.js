import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { ago, judge, KAS, KCM, MINUTE, SECOND, seen, tick } from '../support/history.js';

const scenario = (allow = {}) => ({ scenario: { id: 'x', operators: ['kube-apiserver'], readOnly: false, allow } });
const BASELINE = { t: 1, phase: 'baseline' };
const summary = (t, status, message) =>
  seen(t, 'clusteroperators', 'kube-apiserver', { status: { conditions: [{ type: 'Degraded', status, message }] } });

describe('operators-healthy', () => {
  const verdict = (entries, header = scenario()) =>
    judge([BASELINE, ...entries, tick(MINUTE)], header)['operators-healthy'].verdict;
  const expects = (t, ...symptoms) => ({ t, expects: { operator: 'kube-apiserver', symptoms } });

  test('an allowed condition excuses its own lines of a message, and no others', () => {
    const allowing = scenario({ conditions: ['RevisionControllerDegraded'] });
    const said = (...lines) => verdict([summary(5, 'True', lines.join('\n'))], allowing);
    assert.equal(said('RevisionControllerDegraded: no token', 'RevisionControllerDegraded: still none'), 'passed');
    assert.equal(said('RevisionControllerDegraded: no token', 'StaticPodsDegraded: crashing'), 'failed');
    assert.equal(said('StaticPodsDegraded: see RevisionControllerDegraded: x'), 'failed');
  });

  test('an expected symptom is allowed only meanwhile', () => {
    const meanwhile = [summary(5, 'True'), expects(6, 'Degraded'), summary(7, 'False'), expects(8)];
    assert.equal(verdict(meanwhile), 'passed');
    assert.equal(verdict([...meanwhile, summary(9, 'True')]), 'failed');
    assert.equal(verdict([summary(5, 'True'), expects(6, 'Degraded'), expects(8)]), 'failed');
  });

  test('a symptom that cleared during the preflight is no warning', () => {
    const warnings = (...more) =>
      judge([summary(0, 'True'), tick(0), ...more, { t: 9, phase: 'baseline' }], scenario()).warnings;
    assert.deepEqual([warnings().length, warnings(summary(5, 'False')).length], [1, 0]);
  });
});

test("a deadline does not pause for another operator's change of leader", () => {
  const config = (t, suffix, value) =>
    seen(t, 'secrets', `${KAS}/encryption-config${suffix}`, { data: { 'encryption-config': value } });
  const stalled = [config(0, '', 'a'), config(0, '-4', 'a'), config(SECOND, '', 'b')];
  const released = (namespace) =>
    seen(MINUTE, 'leases', `${namespace}-operator/${namespace.slice(10)}-operator-lock`, { spec: {} });
  const verdict = (namespace) =>
    judge([...stalled, released(namespace), tick(5 * MINUTE)])['encryption-progresses'].verdict;
  assert.deepEqual([verdict(KAS), verdict(KCM)], ['inconclusive', 'failed']);
});

describe('no-hot-loop', () => {
  const passes = (count) =>
    Array.from({ length: count }, (_, pass) => ({
      t: (pass + 1) * 3 * MINUTE,
      namespace: 'openshift-cluster-version',
      log: 'I0101 00:00:00.000000 1 rbac.go:43] Updating ClusterRole reader due to diff: &v1.ClusterRole{',
    }));
  test("finds a loop that only the cluster-version operator's log shows", () => {
    const found = (count) => judge([...passes(count), tick(20 * MINUTE)])['no-hot-loop'];
    assert.equal(found(2).verdict, 'passed');
    assert.match(found(5).message, /^ClusterRole reader was rewritten/);
  });

  test('holds nothing against an operator that follows a person, or our own writes', () => {
    const version = (t, path, manager) =>
      seen(t, 'configmaps', `${KCM}/${path}`, {
        metadata: { managedFields: [{ manager }] },
        data: { value: `${t % 2}` },
      });
    const flips = (cause) =>
      Array.from({ length: 12 }, (_, n) => [cause(n * 3001), version(n * 3001, 'copy', 'operator')]).flat();
    const verdict = (cause) => judge([...flips(cause), tick(MINUTE)])['no-hot-loop'].verdict;
    assert.notEqual(
      verdict((t) => version(t, 'source', 'kubectl-patch')),
      'failed',
    );
    assert.notEqual(
      verdict((t) => ({ t, write: { verb: 'patch', resource: 'secrets', kind: 'Secret', name: 'source' } })),
      'failed',
    );
    assert.equal(
      verdict(() => []),
      'failed',
    );
  });
});

describe('no-panic', () => {
  const source = { namespace: `${KAS}-operator`, pod: 'kube-apiserver-operator-1', from: 'main' };
  const line = (t, log) => ({ t, log, ...source });
  const started = (age) =>
    seen(0, 'pods', `${source.namespace}/${source.pod}`, {
      status: { containerStatuses: [{ name: 'main', restartCount: 0, state: { running: { startedAt: ago(age) } } }] },
    });
  const PANIC = 'E0101 00:00:00.000000 1 panic.go:262] "Observed a panic" panic="index out of range"';

  test('fails on a swallowed panic, and quotes its stack', () => {
    const found = judge([started(MINUTE), line(5, PANIC), line(6, 'goroutine 7 [running]:'), tick(9)])['no-panic'];
    assert.deepEqual([found.verdict, found.proof], ['failed', [PANIC, 'goroutine 7 [running]:']]);
    assert.match(found.message, /: "Observed a panic: index out of range"$/m);
  });
  test('one at start-up is a warning, unless it recurs or follows our write', () => {
    const once = [started(5 * SECOND), line(5, PANIC)];
    assert.match(judge([...once, tick(9)]).warnings.join(), /while it started/);
    assert.equal(judge([...once, line(7, PANIC), tick(9)])['no-panic'].verdict, 'failed');
    assert.equal(judge([once[0], BASELINE, once[1], tick(9)], scenario())['no-panic'].verdict, 'failed');
  });
});
