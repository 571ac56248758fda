import assert from 'node:assert/strict';
import { test } from 'node:test';
import { axisOf } from '../../core/report/timeline/axis.js';
import { drawTimeline } from '../../core/report/timeline/svg.js';
import { totalOf } from '../../core/report/timeline/track.js';
import { change, failing, logged, passing, signerHistory, timelineOf } from '../support/sample-results.js';

const rowOf = (timeline, label) => timeline.rows.find((row) => row.label === label);
const labelsOf = (entries) => timelineOf(entries).rows.map(({ label }) => label);

function operator(t, latest, current, conditions = []) {
  const status = {
    latestAvailableRevision: latest,
    nodeStatuses: [{ nodeName: 'a', currentRevision: current }],
    conditions,
  };
  return change(t, t ? 'MODIFIED' : 'ADDED', 'kubeapiservers', 'cluster', {
    kind: 'KubeAPIServer',
    status,
    metadata: { generation: 1, namespace: undefined },
  });
}

test('an object has a lifetime, with our write on it', () => {
  const { spans, marks } = rowOf(timelineOf(signerHistory(0)), 'Secret csr-signer');
  assert.deepEqual(spans, [
    [0, 5020, 'steady', ''],
    [5020, 6100, 'absent', 'gone'],
    [6100, 41_000, 'steady', ''],
  ]);
  assert.deepEqual(marks.write, [[5000, 5000, 1]]);
});

test('a hot loop that only the log shows is drawn, counted and pointed at', () => {
  const { source } = drawTimeline(failing());
  assert.match(source, /class="blamed"[^>]*>SecretUpdated csr-signer/);
  assert.match(source, />7 in log, 0 Events</);
  assert.match(source, />no-hot-loop failed at 16 s</);
  assert.doesNotMatch(drawTimeline(passing()).source, /class="(blamed|flag)"/);
});

test('only what happened during the scenario is counted', () => {
  const event = (t, type, count) => change(t, type, 'events', 'one', { reason: 'BackOff', count });
  const { marks } = rowOf(
    timelineOf([
      { ...event(40, 'ADDED', 20), initial: true },
      { ...logged(50, 'BackOff', 'long ago'), at: -60_000 },
      event(100, 'MODIFIED', 23),
      event(200, 'MODIFIED', 23),
      event(300, 'DELETED', 23),
    ]),
    'BackOff',
  );
  assert.deepEqual(marks, { event: [[100, 100, 3]] });
});

test('a stall is a stretch without a copy', () => {
  const timeline = timelineOf([
    change(10_000, 'ADDED', 'secrets', 'encryption-config'),
    change(190_000, 'ADDED', 'secrets', 'encryption-config-3'),
    { t: 200_000, tick: 200_000 },
  ]);
  assert.deepEqual(rowOf(timeline, 'Secret encryption-config-N').spans, [
    [10_000, 190_000, 'busy', 'not copied into a revision'],
  ]);
  assert.match(drawTimeline(passing('a', { timeline })).source, /not copied into a revision for 3 min/);
});

test('a pod that was already crash-looping is drawn, although it never changes', () => {
  const status = { containerStatuses: [{ restartCount: 9, state: { waiting: { reason: 'CrashLoopBackOff' } } }] };
  const timeline = timelineOf([change(0, 'ADDED', 'pods', 'api', { status }), { t: 50, tick: 50 }]);
  assert.deepEqual(rowOf(timeline, 'Pod api').spans, [[0, 50, 'bad', 'CrashLoopBackOff']]);
});

test('noise is left out, and numbered copies are folded', () => {
  const token = (t, type, name, value) => change(t, type, 'secrets', name, { data: { token: value } });
  const entries = [
    token(0, 'ADDED', 'untouched', 'a'),
    token(0, 'ADDED', 'token', 'a'),
    change(1, 'MODIFIED', 'leases', 'operator'),
    change(2, 'MODIFIED', 'configmaps', 'operator-lock', {
      metadata: { annotations: { 'control-plane.alpha.kubernetes.io/leader': '{}' } },
    }),
    change(3, 'ADDED', 'pods', 'installer-4-master-0'),
    change(4, 'ADDED', 'pods', 'revision-pruner-4-master-0'),
    token(5, 'MODIFIED', 'token', ''),
    token(6, 'ADDED', 'token-4', ''),
    token(7, 'ADDED', 'token-5', 'a'),
  ];
  assert.deepEqual(labelsOf(entries), ['Secret token', 'Secret token-N']);
  assert.deepEqual(rowOf(timelineOf(entries), 'Secret token-N').marks.fault, [[6, 6, 1]]);
});

test('revisions, unusual conditions, outages and gaps are stretches', () => {
  const usual = { type: 'StaticPodsAvailable', status: 'True' };
  const timeline = timelineOf([
    operator(0, 3, 3, [usual]),
    operator(10, 4, 3, [usual, { type: 'NodeDegraded', status: 'True' }]),
    { t: 12, outage: true },
    { t: 15, outage: false },
    { t: 16, gap: { resource: 'pods', from: 12 } },
    operator(20, 4, 4, [usual]),
  ]);
  assert.deepEqual(
    Object.fromEntries(timeline.rows.map(({ label, spans }) => [label, spans.map((span) => span.join(' '))])),
    {
      latest: ['0 10 steady 3', '10 20 steady 4'],
      'node a': ['0 10 steady 3', '10 20 busy 3, behind', '20 20 steady 4'],
      'KubeAPIServer NodeDegraded': ['10 20 bad True'],
      'API not answering': ['12 15 bad down'],
      'changes may have been missed': ['12 16 unseen pods'],
    },
  );
});

test("a storm's revisions are marked, under any operator's name", () => {
  const config = { resource: { id: 'widgets.example.test' }, name: 'cluster' };
  const operators = ['widget', 'idle'].map((name) => ({
    name,
    namespaces: [],
    encrypts: [],
    config: name === 'widget' ? config : undefined,
  }));
  const header = { t: 0, startedAt: '2026-01-31T14:05:00Z', operators, scenario: { operators: [] } };
  const cut = (t, latest) => ({ ...operator(t, latest, latest), resource: config.resource.id });
  assert.deepEqual(labelsOf([header, cut(0, 1)]), []);
  assert.deepEqual(labelsOf([header, cut(0, 1), { t: 1, involve: 'widget' }]), ['latest, and every node']);

  const timeline = timelineOf([header, cut(0, 1), cut(10, 2), cut(20, 4)]);
  const findings = [{ check: 'no-revision-storm', verdict: 'failed', message: 'The widget operator cut 3 revisions.' }];
  assert.match(drawTimeline(failing('a', { timeline, findings })).source, /class="blamed"[^>]*>3 new revisions</);
});

test('encryption keeps its rows among many conditions, and its long steps among many short ones', () => {
  const noisy = Array.from({ length: 9 }, (_, index) => ({ type: `C${index}Degraded`, status: 'True' }));
  const migrating = { type: 'EncryptionMigrationControllerProgressing', status: 'True', reason: 'Migrating' };
  const encrypted = { type: 'Encrypted', status: 'True', reason: 'EncryptionCompleted' };
  const timeline = timelineOf([
    operator(0, 1, 1, noisy),
    operator(90, 1, 1, [...noisy, migrating]),
    operator(91, 1, 1, [...noisy, encrypted]),
  ]);
  const short = Array.from({ length: 20 }, (_, start) => ({
    kind: 'action',
    outcome: 'done',
    title: 'Short',
    start,
    end: start + 1,
  }));
  const title = 'Expect the operator of a part with a name that goes on and on and on and on to finish the migration';
  const steps = [...short, { kind: 'wait', outcome: 'stopped', title, start: 20, end: 90 }];
  const shown = drawTimeline(passing('a', { timeline, steps })).source.replace(/<title>.*?<\/title>|<[^>]*>/g, '');
  for (const wanted of [
    'KubeAPIServer Encrypted',
    'EncryptionMigrationControllerProgressing',
    'steps 8 to 20',
    'finish the migration',
    'stopped after',
  ])
    assert.ok(shown.includes(wanted), wanted);
  assert.ok(!shown.includes('failed'));
});

test('a long preflight or cleanup does not squash the rest', () => {
  const phases = [
    { phase: 'disturbance', at: 3_000_000 },
    { phase: 'cleanup', at: 3_060_000 },
  ];
  const { x, squeezed } = axisOf(phases, 4_000_000, 0, 100);
  assert.deepEqual([0, 3_000_000, 3_060_000, 4_000_000].map(x), [0, 12, 88, 100]);
  assert.equal(squeezed.length, 2);
});

test('a scenario that ended at once is still drawn', () => {
  const timeline = timelineOf([
    { t: 0, phase: 'disturbance' },
    { t: 0, phase: 'cleanup' },
  ]);
  assert.doesNotMatch(drawTimeline(passing('a', { timeline, steps: [] })).source, /NaN|Infinity/);
});

test('two hours and 500,000 entries make a small timeline with exact counts', () => {
  function* history() {
    for (let index = 1; index <= 500_000; index++) {
      const t = index * 14.4;
      const round = Math.floor(index / 8);
      const degraded = { type: `C${round % 500}Degraded`, status: 'True' };
      yield [
        () => logged(t, 'SecretUpdated', 'Updated Secret/csr-signer -n x because it changed'),
        () => change(t, 'ADDED', 'events', `event${index}`, { reason: `Reason${round % 1000}` }),
        () => change(t, 'ADDED', 'secrets', `secret${index}`),
        () => change(t, round % 2 ? 'ADDED' : 'DELETED', 'configmaps', `map${round % 15}`),
        () => operator(t, round, round - 1, [degraded]),
        () => ({ t, outage: round % 2 === 0 }),
        () => ({ t, gap: { resource: 'pods', from: t - 5 } }),
        () => ({ t, write: { verb: 'patch', resource: 'secrets', kind: 'Secret', name: `ours${round % 12}` } }),
      ][index % 8]();
    }
  }
  const timeline = timelineOf(history());
  assert.equal(totalOf(rowOf(timeline, 'SecretUpdated csr-signer').marks.logged), 62_500);
  assert.ok(timeline.rows.length <= 45, `${timeline.rows.length} rows`);
  assert.ok(JSON.stringify(timeline).length < 64_000, `${JSON.stringify(timeline).length} bytes`);
  assert.ok(drawTimeline(passing('a', { timeline })).source.length < 250_000);
});
