import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { ago, judge, KAS, KCM, MINUTE, nodes, SECOND, seen, tick } from '../support/history.js';
import { needsShared, SHARED } from '../support/needs.js';

const NAME = 'kube-controller-manager';
const LOST = 'E1229 11:08:21.190761       1 controllermanager.go:373] "leaderelection lost"\n';
const BACK_OFF = { waiting: { reason: 'CrashLoopBackOff' } };

function manager(t, restartCount, state, exitedAt, extra, message = LOST) {
  const lastState = restartCount + Number(state === BACK_OFF) > 0 && {
    terminated: { exitCode: 1, startedAt: ago(MINUTE - exitedAt), finishedAt: ago(-exitedAt), message },
  };
  const ready = state !== BACK_OFF;
  const status = {
    conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
    containerStatuses: [{ name: NAME, restartCount, ready, state, lastState: lastState || {} }],
  };
  return seen(t, 'pods', `${KCM}/${NAME}-master-0`, { metadata: { labels: { app: NAME } }, status }, extra);
}

/** The API is away for 25 s. The controller manager exits after 12, and the kubelet's back-off doubles each time. */
function rollout(from, n, others = []) {
  const exit = from + 12 * SECOND;
  const back = from + 25 * SECOND;
  const restart = Math.max(back + SECOND, exit + Math.min(300, 5 * 2 ** n) * SECOND + 10 * SECOND);
  return [
    nodes(from - MINUTE, 'kubeapiservers', n + 2, [n + 1, n + 2], ...others),
    { t: from, outage: true },
    { t: back, gap: { resource: 'pods', namespace: KCM, from } },
    manager(back, n, BACK_OFF, exit, { afterGap: true }),
    { t: back, outage: false },
    nodes(back + 30 * SECOND, 'kubeapiservers', n + 2, n + 2, ...others),
    manager(restart, n + 1, { running: {} }, exit),
  ];
}

const rollouts = (amount, others) =>
  Array.from({ length: amount }, (_, n) => rollout((n + 1) * 6 * MINUTE, n, others)).flat();

function verdicts(entries) {
  const start = [nodes(0, 'kubecontrollermanagers', 1, 1), manager(0, 0, { running: {} }, 0)];
  const ticks = Array.from({ length: 800 }, (_, index) => tick(index * 5 * SECOND + 1));
  const found = judge([...start, ...entries, ...ticks].sort((a, b) => a.t - b.t));
  return [found['no-crash-loop'].verdict, found['controller-manager-up'].verdict];
}

test('healthy rollouts of the only API server are no crash loop, up to the longest back-off', () => {
  for (const amount of [1, 4, 8]) assert.deepEqual(verdicts(rollouts(amount)), ['passed', 'passed']);
});

test('the same exits are a crash loop where other API servers stay up', () => {
  assert.equal(verdicts(rollouts(4, [9, 9]))[0], 'failed');
});

test('the same exits are a crash loop with no rollout', () => {
  const entries = rollouts(4).filter(({ resource }) => resource !== 'kubeapiservers');
  assert.equal(verdicts(entries)[0], 'failed');
});

test('after rollouts, one exit with the API up is tolerated, and a second in a row is not', () => {
  const crash = (t, n) => [manager(t, n, BACK_OFF, t), manager(t + 160 * SECOND, n + 1, { running: {} }, t)];
  assert.equal(verdicts([...rollouts(4), ...crash(27 * MINUTE, 4)])[0], 'passed');
  assert.equal(verdicts([...rollouts(4), ...crash(27 * MINUTE, 4), ...crash(30 * MINUTE, 5)])[0], 'failed');
});

test('a controller manager that never comes back from a rollout fails both checks', () => {
  assert.deepEqual(verdicts(rollouts(2).slice(0, -1)), ['failed', 'failed']);
});

test('a gap longer than the grace of a single node is inconclusive', () => {
  const gap = { t: 7 * MINUTE, gap: { resource: 'pods', namespace: KCM, from: MINUTE } };
  const changed = manager(7 * MINUTE, 1, { running: {} }, 2 * MINUTE, { afterGap: true });
  assert.equal(verdicts([gap, changed])[1], 'inconclusive');
});

test('found backing off, it is excused only for a Lease lost while the API server was replaced', () => {
  const found = (serverAge, message) => {
    const server = seen(0, 'pods', `${KAS}/kube-apiserver-master-0`, {
      metadata: { labels: { app: 'openshift-kube-apiserver', apiserver: 'true' } },
      status: {
        containerStatuses: [
          { name: 'kube-apiserver', restartCount: 0, state: { running: { startedAt: ago(serverAge) } } },
        ],
      },
    });
    const backingOff = manager(0, 4, BACK_OFF, -MINUTE, {}, message);
    return judge([backingOff, server, nodes(0, 'kubeapiservers', 5, 5), tick(0)])['no-crash-loop'].verdict;
  };
  assert.deepEqual(
    [found(MINUTE, LOST), found(MINUTE, 'panic: nil map'), found(20 * MINUTE, LOST)],
    ['passed', 'failed', 'failed'],
  );
});

test('the longest Degraded condition counts from the baseline', () => {
  const config = (t, status) =>
    seen(t, 'kubeapiservers', 'cluster', {
      status: { conditions: [{ type: 'StaticPodsDegraded', status, lastTransitionTime: ago(MINUTE) }] },
    });
  const found = judge([
    config(0, 'True'),
    config(20 * SECOND, 'False'),
    config(25 * SECOND, 'True'),
    { t: 30 * SECOND, phase: 'baseline' },
    config(37 * SECOND, 'False'),
  ]);
  assert.match(found['operators-healthy'].measured, /condition 7(\.0)? s$/);
});

describe('under a real kubelet', needsShared, () => {
  function recorded(name) {
    const text = gunzipSync(readFileSync(join(SHARED, `recordings/kubelet-4.20-${name}.jsonl.gz`))).toString();
    return text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }

  test('a condition that cleared before the baseline is not the longest', () => {
    const [header, ...entries] = recorded('unfixed-csr-delete');
    assert.equal(judge(entries, header)['operators-healthy'].measured, 'longest Degraded condition 7.7 s');
  });

  test("the controller manager's restart is within the grace, even if the gap had hidden it", () => {
    const [header, ...entries] = recorded('token-held');
    const afterGap = entries.find(
      ({ t, resource, object }) => t > 42_420 && resource === 'pods' && object.metadata.labels?.app === NAME,
    );
    afterGap.afterGap = true;
    assert.equal(judge(entries, header)['controller-manager-up'].verdict, 'passed');
  });
});
