// Each fault stands beside the healthy state that looks most like it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judgePath } from '../../cli/commands/check-path.js';
import { Scrubber } from '../../core/history/scrubber.js';
import * as made from '../support/dumps.js';
import { scratch } from '../support/scratch.js';

const { announced, before, clusterOperator, condition, event, klog, listOf, pod, series } = made;
const { DAY, HOUR, MINUTE, SECOND, TIMESTAMP } = made;
const [HOME, KAS] = ['openshift-widget-operator', 'openshift-kube-apiserver'];
const widget = clusterOperator('widget', { namespaces: [HOME] });
const logOf = (namespace, lines) => ({
  [`namespaces/${namespace}/pods/p/c/c/logs/current.log`]: `${lines.join('\n')}\n`,
});

/** The first lines of the problems and of the warnings. */
async function judged(objects, files = {}) {
  const folder = scratch({ timestamp: TIMESTAMP, 'all.json': JSON.stringify(listOf(widget, ...objects)), ...files });
  const { judged: all, unreadable } = await judgePath(folder, {}, new Scrubber());
  assert.deepEqual([all.length, unreadable], [1, []]);
  const lines = (problems) => problems.map(({ check, message }) => `${check}: ${message.split('\n')[0]}`).join('\n');
  return { fails: lines(all[0].problems), warns: lines(all[0].warnings) };
}

function release(history, ...conditions) {
  const status = { history, conditions: [condition('Available', 'True'), ...conditions] };
  return { apiVersion: 'config.openshift.io/v1', kind: 'ClusterVersion', metadata: { name: 'version' }, status };
}

const upgrading = release([{ state: 'Partial', startedTime: before(3 * HOUR) }]);
const updated = (ago, more) =>
  event(HOME, 'ConfigMapUpdated', `Updated ConfigMap/a -n ${HOME}:\ncause by changes`, ago, more);
const folded = (count, lasting, ago = 0) => updated(ago, { count, firstTimestamp: before(ago + lasting) });
const rewritten = (metadata) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'a', namespace: HOME, ...metadata },
});
const managers = (...names) =>
  rewritten({ managedFields: names.map((manager) => ({ manager, time: before(MINUTE) })) });

function revisions(amount, every, reasonOf, until = 0) {
  const status = (ago, n) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name: `revision-status-${2000 + n}`, namespace: KAS, creationTimestamp: before(ago) },
    data: { reason: reasonOf(n) },
  });
  return series(amount, every, status, until);
}

const token = () => 'required secret/recovery-token has changed';
const varied = (n) => `required configmap/${['config', 'kube-apiserver-pod', 'etcd-serving-ca'][n % 3]} has changed`;
const ran = (from, to, exitCode = 1) => ({ terminated: { exitCode, startedAt: before(from), finishedAt: before(to) } });
const running = (ago) => ({ running: { startedAt: before(ago) } });
const restarted = (restartCount, lastState, state, ready = false) => [
  pod(HOME, 'p', { restartCount, lastState, state, ready }),
];
const silent = (created) => ({
  ...clusterOperator('olm'),
  metadata: { name: 'olm', creationTimestamp: before(created) },
  status: {},
});
const panic = (ago) => klog(ago, 'Observed a panic: nil map', 'E');
const burst = (until) =>
  series(30, SECOND, (ago) => klog(ago, announced('SecretUpdated', `Updated Secret/a -n ${HOME}`, HOME)), until);

const FAILS = {
  'a fight with the release, one Event every four minutes': [
    [
      ...series(12, 4 * MINUTE, (ago) => updated(ago)),
      rewritten({ annotations: { 'include.release.openshift.io/a': 'true' } }),
    ],
    /^no-hot-loop: ConfigMap \S+\/a was rewritten 12 times in 44 min, by widget-operator and cluster-version-operator in turn/,
  ],
  'a fight with a tool of the user': [
    [folded(45, 3 * HOUR), managers('argocd', 'widget-operator')],
    /by widget-operator and argocd in turn/,
  ],
  'a fight during an upgrade': [
    [folded(45, 3 * HOUR), upgrading, managers('cluster-version-operator', 'operator')],
    /cluster-version-operator/,
  ],
  'an object that is rewritten hourly for two days': [[folded(48, 2 * DAY, 50 * MINUTE)], /48 times in 48 h/],
  'an Event that counts in a series': [
    [
      {
        apiVersion: 'events.k8s.io/v1',
        kind: 'Event',
        metadata: { name: 'e', namespace: HOME },
        reason: 'SecretUpdated',
        note: 'Updated Secret/a -n b',
        eventTime: before(5 * HOUR),
        series: { count: 70, lastObservedTime: before(MINUTE) },
      },
    ],
    /Secret b\/a was rewritten 70 times/,
  ],
  'a slow loop that only the log shows': [
    [],
    /40 times/,
    logOf(
      HOME,
      series(40, 5 * MINUTE, (ago) => klog(ago, announced('SecretUpdated', 'Updated Secret/a -n b', HOME))),
    ),
  ],
  "a loop that only the cluster-version operator's log shows": [
    [],
    /CronJob b\/a was rewritten .* by cluster-version-operator/,
    logOf(
      'openshift-cluster-version',
      series(9, 3 * MINUTE, (ago) => klog(ago, 'Updating CronJob b/a due to diff:')),
    ),
  ],
  'a loop across New Year, dated by klog': [
    [],
    /30 times in 29 s/,
    {
      timestamp: '2026-01-01 00:00:10 +0000 UTC\n',
      ...logOf(HOME, burst(Date.parse('2025-03-10T12:00:00Z') - Date.parse('2025-01-01T00:00:10Z'))),
    },
  ],
  'an hourly storm of which five revisions are left': [
    revisions(5, HOUR, token, 20 * MINUTE),
    /^no-revision-storm: The kube-apiserver operator cut 5 revisions in 4 h.*secret\/recovery-token/,
  ],
  'a storm that another input interrupts': [
    revisions(18, 10 * MINUTE, (n) => (n === 9 ? varied(0) : token())),
    /secret\/recovery-token/,
  ],
  'a storm for a missing input': [revisions(24, 4 * MINUTE, (n) => `secret "key-${n}" not found`), /secret\/key/],
  'a day of hourly revisions for changing reasons': [revisions(24, HOUR, varied), /24 revisions in 23 h/],
  'a crash loop that has just restarted and has no probe': [
    restarted(30, ran(330 * SECOND, 310 * SECOND), running(10 * SECOND), true),
    /^no-crash-loop: .*30 restarts/,
  ],
  'an operator that never reported': [[silent(2 * HOUR)], /^operators-healthy: ClusterOperator olm has never reported/],
  'an install that has not finished': [
    [{ ...upgrading, status: { conditions: [condition('Available', 'False')] } }],
    /waiting for the install/,
  ],
  'panics that go on': [[], /^no-panic: /, logOf(HOME, series(5, MINUTE, panic))],
};

const WARNS = {
  'a slow loop that has stopped': [[folded(50, 200 * MINUTE, 2 * HOUR)], /it stopped at/],
  'a burst that ended hours ago': [[], /it stopped at/, logOf(HOME, burst(5 * HOUR))],
  'many updates during an upgrade': [[folded(30, 2 * HOUR), upgrading], /an upgrade or a rollout may explain/],
  'a storm that has stopped': [revisions(24, HOUR, token, 3 * DAY), /it stopped/],
  'panics of hours ago': [[], /^no-panic: /, logOf(HOME, series(5, MINUTE, panic, 5 * HOUR))],
  'one panic in an upgrade': [[upgrading], /^no-panic: /, logOf(HOME, [panic(20 * MINUTE)])],
  'an operator that is new in an upgrade': [[silent(HOUR), upgrading], /olm has never reported.*new in the upgrade/],
  'a Failing ClusterVersion': [
    [release([], condition('Failing', 'True', { message: 'no such image' }))],
    /has been Failing.*no such image/,
  ],
  'a node that is not Ready': [
    [
      {
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name: 'n' },
        status: { conditions: [condition('Ready', 'Unknown')] },
      },
    ],
    /Node n has been NotReady/,
  ],
};

const HEALTHY = {
  'a weekly rotation of one object, over a year': [folded(52, 364 * DAY)],
  'a rotation every six hours': [folded(120, 30 * DAY)],
  'three rollouts of eight updates each': [3 * HOUR, 2 * HOUR, MINUTE].flatMap((until) =>
    series(8, 5 * SECOND, (ago) => updated(ago), until),
  ),
  'an object that the release only creates': [
    ...series(12, 4 * MINUTE, (ago) => updated(ago)),
    rewritten({
      annotations: { 'include.release.openshift.io/a': 'true', 'release.openshift.io/create-only': 'true' },
    }),
  ],
  'a busy upgrade': [...revisions(14, 12 * MINUTE, () => varied(1)), upgrading],
  'fourteen revisions in two hours for changing reasons': revisions(14, 9 * MINUTE, varied),
  'a daily rotation': revisions(30, DAY, token),
  'an old pod that has just restarted once': restarted(41, ran(3 * DAY, MINUTE), running(50 * SECOND)),
  'an old pod that has just restarted twice, as its node came up': restarted(
    42,
    ran(40 * SECOND, 20 * SECOND),
    running(10 * SECOND),
  ),
  'a crash loop that has ended': restarted(30, ran(9 * MINUTE, 9 * MINUTE - 5 * SECOND), running(4 * MINUTE), true),
  "a user's pod in a crash loop": [pod('shop', 'p', made.BACKING_OFF)],
};

for (const [name, [objects, words, files]] of Object.entries(FAILS)) {
  test(`${name} fails`, async () => {
    const { fails } = await judged(objects, files);
    assert.match(fails, words);
    assert.ok(!fails.includes('\n'), fails);
  });
}

for (const [name, [objects, words, files]] of Object.entries(WARNS)) {
  test(`${name} is only a warning`, async () => {
    const { fails, warns } = await judged(objects, files);
    assert.equal(fails, '');
    assert.match(warns, words);
  });
}

for (const [name, objects] of Object.entries(HEALTHY))
  test(`${name} is healthy`, async () => assert.deepEqual(await judged(objects), { fails: '', warns: '' }));
