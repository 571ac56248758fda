import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { describe, test } from 'node:test';
import { CHECKS } from '../../core/checks/all.js';
import { parsesAsSigningKey } from '../../core/openshift/signing-key.js';
import { ago, judge, KAS, KCM, MINUTE, nodes, SECOND, seen, tick, updateLine } from '../support/history.js';

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).flat();
const verdictOf = (id) => (entries, header) => judge(entries, header)[id].verdict;
const SCENARIO = { scenario: { id: 'x', operators: ['kube-controller-manager'], readOnly: false, allow: {} } };

describe('no-hot-loop', () => {
  const verdict = verdictOf('no-hot-loop');
  const signer = (t, value) => seen(t, 'secrets', `${KCM}/csr-signer`, { data: { value } });
  const update = (t, ...names) => ({ t, log: updateLine(...names) });
  const event = (t, count) =>
    seen(t, 'events', `${KCM}-operator/e`, {
      reason: 'SecretUpdated',
      message: `Updated Secret/csr-signer -n ${KCM} because it changed`,
      count,
    });
  const history = (each) => [signer(0, 'a'), ...times(8, (n) => each(n * 10 * SECOND, n)), tick(2 * MINUTE)];

  test('fails on updates that change nothing, by log or by Events', () => {
    assert.equal(verdict(history((t) => update(t))), 'failed');
    assert.equal(verdict(history((t, n) => event(t, n))), 'failed');
  });
  test('fails on a value that flips back and forth', () =>
    assert.match(
      judge(history((t, n) => [signer(t, 'ab'[n % 2]), update(t)]))['no-hot-loop'].message,
      /between the same values/,
    ));
  const gone = (t) => ({ ...signer(t, 'c'), type: 'DELETED' });
  const builtUp = (from) => ['a', 'b', 'c', 'd', 'e'].map((value, n) => signer(from + n * SECOND, value));
  const rebuilt = (n) => [gone(n * 10 * SECOND - 1), ...builtUp(n * 10 * SECOND)];
  test('passes an object that is made anew and passes through the same stages, unless that goes on', () =>
    assert.deepEqual(
      [1, 4].map((count) => verdict([update(0), ...builtUp(0), ...times(count, rebuilt), tick(2 * MINUTE)])),
      ['passed', 'failed'],
    ));
  test('counts afresh after a fault in the lab, which is a reason to write', () => {
    const restart = { t: 35 * SECOND, labFault: 'Restart the operator on an API server that lags' };
    const updates = (count) => times(count, (n) => [update(n * 10 * SECOND), ...(n === 3 ? [restart] : [])]);
    assert.deepEqual(
      [4, 7].map((count) => verdict([signer(0, 'a'), ...updates(count), tick(2 * MINUTE)])),
      ['passed', 'failed'],
    );
  });
  test('passes real changes', () =>
    assert.equal(verdict(history((t, n) => [signer(t, `v${n}`), update(t)])), 'passed'));
  test('passes real changes that a slow watch shows late', () =>
    assert.equal(
      verdict([signer(0, 'a'), ...times(8, (n) => update(n * SECOND)), signer(9 * SECOND, 'b'), tick(10 * SECOND)]),
      'passed',
    ));
  test('passes leader locks', () =>
    assert.equal(verdict(times(40, (n) => [update(n * SECOND, 'operator-lock'), tick(n * SECOND)])), 'passed'));
  test('finds a loop in the log of the last minutes, if the object was last changed before it', () => {
    const found = (changedAt) =>
      seen(0, 'secrets', `${KCM}/csr-signer`, { metadata: { managedFields: [{ time: ago(changedAt) }] } });
    const backlog = times(8, (n) => ({ t: 0, at: (n - 9) * 10 * SECOND, log: updateLine() }));
    assert.deepEqual(
      [5 * MINUTE, 10 * SECOND].map((changedAt) => verdict([found(changedAt), ...backlog, tick(1)])),
      ['failed', 'passed'],
    );
  });
  test('passes an old count', () =>
    assert.equal(verdict([signer(0, 'a'), event(0, 90), event(SECOND, 91), tick(MINUTE)]), 'passed'));
  test('does not add the log to the Events', () =>
    assert.equal(
      verdict([signer(0, 'a'), ...times(3, (n) => [update(n * SECOND), event(n * SECOND, n)]), tick(MINUTE)]),
      'passed',
    ));
  test('in a scenario, a loop from before is a warning unless its object is under test', () => {
    const write = {
      t: 2,
      write: { verb: 'delete', resource: 'secrets', kind: 'Secret', namespace: KCM, name: 'csr-signer' },
    };
    const entries = (...more) => [event(0, 24), { t: 1, phase: 'baseline' }, ...more, ...history((t) => update(t))];
    assert.match(judge(entries(), SCENARIO).warnings.join(), /csr-signer was rewritten/);
    assert.deepEqual([verdict(entries(), SCENARIO), verdict(entries(write), SCENARIO)], ['passed', 'failed']);
  });

  describe('in a scenario, a loop that was not yet known at the baseline', () => {
    const BASELINE = 5 * MINUTE;
    const inOwnWords = (t) => ({ t, log: `updated secret ${KCM}/csr-signer`, namespace: `${KCM}-operator` });
    const upTo = (end, count, gap) => times(count, (n) => end - (count - n) * gap);
    const outcome = (report, before, gap, ...more) => {
      const after = times(100, (n) => BASELINE + n * gap).flatMap((t) => [report(t), tick(t)].flat());
      const baseline = { t: BASELINE, phase: 'baseline' };
      const found = judge([signer(0, 'a'), ...before.flatMap((t) => report(t)), baseline, ...more, ...after], SCENARIO);
      return /was rewritten/.test(found.warnings.join()) ? 'warning' : found['no-hot-loop'].verdict;
    };
    const justBefore = (count, gap) => upTo(BASELINE - 1, count, gap);

    test('is a warning if it had the same pace before', () => {
      for (const count of [4, 39, 50]) assert.equal(outcome(inOwnWords, justBefore(count, 100), 100), 'warning');
      assert.equal(outcome(update, justBefore(5, 10 * SECOND), 10 * SECOND), 'warning');
    });
    test('fails if it was slower before, had ended, or had hardly shown', () => {
      assert.equal(outcome(inOwnWords, justBefore(15, 19 * SECOND), SECOND), 'failed');
      assert.equal(outcome(inOwnWords, upTo(BASELINE - MINUTE, 20, 100), 10 * SECOND), 'failed');
      assert.equal(outcome(inOwnWords, justBefore(3, 100), 100), 'failed');
    });
    test('fails if only a burst crossed the baseline', () =>
      assert.equal(outcome(inOwnWords, justBefore(5, 100), 10 * SECOND, inOwnWords(BASELINE + 100)), 'failed'));
    test('fails if the updates before it were real changes', () => {
      const report = (t) => (t < BASELINE ? [signer(t, `v${t}`), update(t)] : update(t));
      assert.equal(outcome(report, justBefore(5, 10 * SECOND), 10 * SECOND), 'failed');
    });
    test('fails if its object is under test', () => {
      const write = { verb: 'delete', resource: 'secrets', kind: 'Secret', namespace: KCM, name: 'csr-signer' };
      assert.equal(outcome(inOwnWords, justBefore(39, 100), 100, { t: BASELINE, write }), 'failed');
    });
  });
});

describe('token-copies-filled', () => {
  const verdict = verdictOf('token-copies-filled');
  const token = (t, suffix, value, extra) =>
    seen(t, 'secrets', `${KCM}/localhost-recovery-client-token${suffix}`, { data: { token: value } }, extra);

  test('fails on a copy that was empty for an instant', () =>
    assert.equal(verdict([token(5, '-2', ''), token(6, '-2', 'x')]), 'failed'));
  test('ignores the source, and tokens with a random suffix', () =>
    assert.equal(
      verdict([token(0, '-1', 'x'), token(1, '', ''), token(1, '-b2xjv', ''), token(1, '-24679', '')]),
      'passed',
    ));
  test('is inconclusive if a copy came during a gap, and a failure outranks that', () => {
    const gap = token(5, '-2', 'x', { afterGap: true });
    assert.deepEqual([verdict([gap]), verdict([gap, token(6, '-3', '')])], ['inconclusive', 'failed']);
  });
  test("in a scenario, another operator's copy is a warning, and cleanup is not judged", () => {
    const elsewhere = seen(5, 'secrets', `${KAS}/localhost-recovery-client-token-2`, { data: {} });
    const found = judge(
      [{ t: 1, phase: 'baseline' }, elsewhere, { t: 6, phase: 'evidence' }, token(7, '-2', '')],
      SCENARIO,
    );
    assert.deepEqual([found['token-copies-filled'].verdict, found.warnings.length], ['passed', 1]);
  });
});

test('token-copies-inert judges only revisions in use', () => {
  const live = seen(0, 'secrets', `${KCM}/localhost-recovery-client-token-3`, {
    type: 'kubernetes.io/service-account-token',
  });
  const inert = seen(0, 'secrets', `${KCM}/localhost-recovery-client-token-4`, { type: 'Opaque' });
  const verdict = (...revisions) =>
    verdictOf('token-copies-inert')([live, inert, nodes(0, 'kubecontrollermanagers', 4, ...revisions)]);
  assert.deepEqual([verdict(4, 4), verdict(4, 3)], ['passed', 'failed']);
});

test('no-revision-storm tells caused revisions from uncaused and from endless ones', () => {
  const input = (t) => seen(t, 'configmaps', `${KCM}/config`);
  const cut = (n) => nodes(n * 20 * SECOND, 'kubecontrollermanagers', n + 1);
  const verdict = (count, each) =>
    verdictOf('no-revision-storm')([input(0), cut(0), ...times(count, each), tick(count * MINUTE)]);
  const caused = (n) => [input(n * 20 * SECOND), cut(n)];
  assert.deepEqual(
    [verdict(4, cut), verdict(5, cut), verdict(20, caused), verdict(40, caused)],
    ['passed', 'failed', 'passed', 'failed'],
  );
  const nudged = (n) => [seen(n * 20 * SECOND, 'configmaps', `${KCM}/ocp-recovery-probe`), cut(n)];
  assert.equal(verdict(5, nudged), 'failed', 'our own nudge is no input');
});

test('no-revision-storm quotes the whole of the reason that the operator gives', () => {
  const announced = (n, age) =>
    seen(0, 'events', `${KCM}-operator/revision-${n}`, {
      message: `new revision ${n} triggered by ${JSON.stringify('configmap "config" not found')}`,
      firstTimestamp: ago(age),
    });
  const { message } = judge([announced(8, 20 * MINUTE), announced(108, MINUTE), tick(0)])['no-revision-storm'];
  assert.match(message, /it blames "configmap "config" not found"$/);
});

describe('encryption-progresses', () => {
  const verdict = verdictOf('encryption-progresses');
  const config = (t, suffix, value) =>
    seen(t, 'secrets', `${KAS}/encryption-config${suffix}`, { data: { 'encryption-config': value } });
  const changed = [config(0, '', 'a'), config(0, '-4', 'a'), config(SECOND, '', 'b')];

  test('needs a copy of the new content', () => {
    assert.equal(verdict([...changed, config(MINUTE, '-5', 'b'), tick(5 * MINUTE)]), 'passed');
    assert.equal(verdict([...changed, config(MINUTE, '-5', 'a'), tick(5 * MINUTE)]), 'failed');
  });
  test('does not fail without a tick to show that the view is whole', () =>
    assert.equal(verdict([...changed, { t: 5 * MINUTE, mark: '' }]), 'inconclusive'));
  test('pauses while the API is down', () => {
    const outage = [
      { t: MINUTE, outage: true },
      { t: 4 * MINUTE, outage: false },
    ];
    assert.deepEqual(
      [4.5, 5.5].map((minutes) => verdict([...changed, ...outage, tick(minutes * MINUTE)])),
      ['inconclusive', 'failed'],
    );
  });
  test('pauses while the operator changes leader, but not for good', () => {
    const released = seen(MINUTE, 'leases', `${KAS}-operator/kube-apiserver-operator-lock`, { spec: {} });
    assert.deepEqual(
      [5, 10].map((minutes) => verdict([...changed, released, tick(minutes * MINUTE)])),
      ['inconclusive', 'failed'],
    );
  });
});

test('rollout-progresses gives each node its time, and no more', () => {
  const rollout = [
    nodes(0, 'kubeapiservers', 4, 4, 4),
    nodes(MINUTE, 'kubeapiservers', 5, [4, 5], 4),
    nodes(20 * MINUTE, 'kubeapiservers', 5, 5, [4, 5]),
  ];
  assert.equal(verdictOf('rollout-progresses')([...rollout, tick(40 * MINUTE)]), 'passed');
  assert.match(
    judge([...rollout, tick(44 * MINUTE)])['rollout-progresses'].message,
    /^Node node-1 has stayed on kube-apiserver revision 4/,
  );
});

test('one look at a live cluster finds a storm and a stuck rollout that began before it', () => {
  const cut = (n, age) =>
    seen(0, 'configmaps', `${KCM}/revision-status-${n}`, { metadata: { creationTimestamp: ago(age) } });
  const found = judge([
    cut(8, 70 * MINUTE),
    cut(158, 40 * MINUTE),
    nodes(0, 'kubecontrollermanagers', 158, [8, 158], 8),
    tick(0),
  ]);
  assert.deepEqual([found['no-revision-storm'].verdict, found['rollout-progresses'].verdict], ['failed', 'failed']);
});

test('signing-key-order goes by the order of the writes, and not by that of the watches', () => {
  const keys = (suffix, ...values) =>
    seen(0, 'configmaps', `${KAS}/bound-sa-token-signing-certs${suffix}`, {
      data: Object.fromEntries(values.map((value) => [`${value}.pub`, `redacted:${value} (a valid signing key)`])),
    });
  const active = (t, key, resourceVersion) =>
    seen(t, 'secrets', `${KAS}/bound-service-account-signing-key`, {
      metadata: { resourceVersion },
      data: { 'service-account.pub': `redacted:${key}` },
    });
  const rolled = (t, resourceVersion, ...revisions) => {
    const entry = nodes(t, 'kubeapiservers', 5, ...revisions);
    entry.object.metadata.resourceVersion = resourceVersion;
    return entry;
  };
  const start = [keys('', 'old', 'new'), keys('-4', 'old'), keys('-5', 'old', 'new'), active(0, 'old', '1')];
  const verdict = (...entries) => verdictOf('signing-key-order')([...start, rolled(0, '2', 5, 4), ...entries, tick(9)]);
  assert.equal(verdict(active(1, 'new', '10'), rolled(2, '9', 5, 5)), 'passed');
  assert.equal(verdict(rolled(1, '10', 5, 5), active(2, 'new', '9')), 'failed');
  assert.equal(verdict(rolled(1, '10', 5, 5)), 'not-applicable');

  const garbled = active(1, 'junk', '10');
  garbled.object.metadata.managedFields = [{ manager: 'ocp-recovery', time: '2026-01-01T00:00:00Z' }];
  assert.equal(verdict(garbled), 'not-applicable', 'our own write is no promotion');
});

test('a signing key parses as kube-apiserver parses it', () => {
  const [rsa, ec, ed] = [['rsa', { modulusLength: 2048 }], ['ec', { namedCurve: 'P-256' }], ['ed25519']].map((args) =>
    generateKeyPairSync(...args),
  );
  const pem = (key, type = 'spki') => key.export({ type, format: 'pem' });
  const spki = pem(rsa.publicKey);
  const starts = [
    spki,
    spki.replaceAll('PUBLIC', 'RSA PUBLIC'),
    pem(ec.publicKey),
    pem(rsa.privateKey, 'pkcs1'),
    pem(ed.publicKey) + spki,
  ];
  const exits = ['', '\n', 'text', spki.slice(0, 200), pem(ed.publicKey), pem(rsa.publicKey, 'pkcs1')];
  assert.deepEqual([...starts, ...exits].map(parsesAsSigningKey), [
    ...starts.map(() => true),
    ...exits.map(() => false),
  ]);
});

test('no-crash-loop allows a clean exit in each repetition of a repair, but no crash', () => {
  const pod = (t, restartCount, exitCode, reason) => {
    const status = { restartCount, state: { waiting: reason && { reason } }, lastState: { terminated: { exitCode } } };
    return seen(t, 'pods', `${KCM}/p`, { status: { containerStatuses: [{ name: 'c', ...status }] } });
  };
  const repeated = (exitCode) => [
    pod(0, 0),
    { t: 1, phase: 'baseline' },
    ...[1, 2, 3].flatMap((round) => [
      { t: round * MINUTE, repetition: 'kube-controller-manager' },
      pod(round * MINUTE + SECOND, round - 1, exitCode, 'CrashLoopBackOff'),
      pod(round * MINUTE + 2 * SECOND, round, exitCode),
    ]),
  ];
  const verdict = verdictOf('no-crash-loop');
  assert.deepEqual([verdict(repeated(0)), verdict(repeated(1))], ['passed', 'failed']);
});

test('no-crash-loop allows two exits and what the scenario allows', () => {
  const pod = (t, restartCount, reason) =>
    seen(t, 'pods', `${KCM}/p`, {
      status: { containerStatuses: [{ name: 'c', restartCount, state: { waiting: reason && { reason } } }] },
    });
  const twice = [
    pod(0, 3),
    { t: 1, phase: 'baseline' },
    pod(SECOND, 4, 'CrashLoopBackOff'),
    pod(11 * SECOND, 5),
    tick(MINUTE),
  ];
  const thrice = [...twice, pod(MINUTE, 5, 'CrashLoopBackOff')];
  const allowing = { scenario: { ...SCENARIO.scenario, allow: { restartsOf: ['c'] } } };
  const verdict = verdictOf('no-crash-loop');
  assert.deepEqual(
    [verdict(twice), verdict(thrice), verdict(thrice, allowing)],
    ['passed', 'failed', 'not-applicable'],
  );
});

describe('controller-manager-up', () => {
  const verdict = verdictOf('controller-manager-up');
  const pod = (t, n, main, sidecar = main) =>
    seen(t, 'pods', `${KCM}/kube-controller-manager-${n}`, {
      metadata: { labels: { app: 'kube-controller-manager' } },
      status: {
        conditions: [{ type: 'Ready', status: main && sidecar ? 'True' : 'False' }],
        containerStatuses: [
          { name: 'kube-controller-manager', ready: main, restartCount: 0 },
          { name: 'sidecar', ready: sidecar, restartCount: 0 },
        ],
      },
    });
  const start = (...revisions) => [
    nodes(0, 'kubecontrollermanagers', 1, ...revisions),
    ...revisions.map((_, n) => pod(0, n, true)),
    tick(0),
  ];

  test('fails when all are down at once, but not for their sidecars', () => {
    assert.equal(verdict([...start(1, 1), pod(1, 0, false), pod(2, 1, false), pod(3, 0, true)]), 'failed');
    assert.equal(verdict([...start(1, 1), pod(1, 0, true, false), pod(2, 1, true, false)]), 'passed');
  });
  test('gives a single node time to roll', () => {
    assert.deepEqual(
      [2, 6].map((minutes) => verdict([...start(1), pod(1, 0, false), tick(minutes * MINUTE)])),
      ['passed', 'failed'],
    );
  });
});

describe('operators-healthy', () => {
  const verdict = verdictOf('operators-healthy');
  const unavailable = seen(2 * SECOND, 'clusteroperators', 'openshift-apiserver', {
    status: { conditions: [{ type: 'Available', status: 'False' }] },
  });
  const own = (t, status) =>
    seen(t, 'kubeapiservers', 'cluster', { status: { conditions: [{ type: 'RevisionControllerDegraded', status }] } });

  test("on a single node, the rollout may be openshift-apiserver's own, and may be seen late; but there must be one", () => {
    const progressing = seen(3 * SECOND, 'openshiftapiservers', 'cluster', {
      status: { conditions: [{ type: 'APIServerDeploymentProgressing', status: 'True' }] },
    });
    const history = (...more) => [nodes(0, 'kubeapiservers', 1, 1), unavailable, ...more, tick(MINUTE)];
    assert.deepEqual([verdict(history(progressing)), verdict(history())], ['passed', 'failed']);
  });
  test("lets an operator's own condition flicker, but not last", () => {
    assert.equal(verdict([own(SECOND, 'True'), own(15 * SECOND, 'False'), tick(5 * MINUTE)]), 'passed');
    assert.equal(verdict([own(SECOND, 'True'), tick(2 * MINUTE + SECOND)]), 'failed');
  });
  test('fails an unavailable operator at once, after a moment of a rollout, or after the grace of a single node that rolls', () => {
    assert.equal(verdict([unavailable, tick(unavailable.t)]), 'failed');
    assert.equal(verdict([nodes(SECOND, 'kubeapiservers', 2, [1, 2], 1, 1), unavailable, tick(MINUTE)]), 'failed');
    assert.deepEqual(
      [2, 6].map((minutes) =>
        verdict([nodes(SECOND, 'kubeapiservers', 2, [1, 2]), unavailable, tick(minutes * MINUTE)]),
      ),
      ['passed', 'failed'],
    );
  });
});

test('an empty history passes nothing', () => {
  const { warnings: _, ...findings } = judge([tick(MINUTE)]);
  assert.deepEqual(
    Object.values(findings).map(({ verdict }) => verdict),
    Array(CHECKS.length).fill('not-applicable'),
  );
});
