import assert from 'node:assert/strict';
import { test } from 'node:test';
import { judge, KAS, MINUTE, nodes, SECOND, seen, tick } from '../support/history.js';

const [T, F] = ['True', 'False'];
const summary = (t, available) =>
  seen(t, 'clusteroperators', 'openshift-apiserver', {
    status: { conditions: [{ type: 'Available', status: available }] },
  });
const config = (t, progressing, degraded = F, reason = 'UnavailablePod') =>
  seen(t, 'openshiftapiservers', 'cluster', {
    status: {
      conditions: [
        { type: 'APIServerDeploymentProgressing', status: progressing },
        { type: 'APIServerDeploymentDegraded', status: degraded, reason },
      ],
    },
  });
const backOff = (t, name, restartCount) =>
  seen(t, 'pods', `${KAS}/kube-apiserver-node-0`, {
    status: { containerStatuses: [{ name, restartCount, state: { waiting: { reason: 'CrashLoopBackOff' } } }] },
  });
const running = (t, name, restartCount) =>
  seen(t, 'pods', `${KAS}/kube-apiserver-node-0`, {
    status: { containerStatuses: [{ name, restartCount, state: { running: {} } }] },
  });

/** "failed", "warned" or "silent". A tick follows each entry, and one comes each ten seconds besides. */
function outcome(check, entries) {
  const start = [summary(0, T), config(0, F), nodes(0, 'kubeapiservers', 1, 1, 1, 1)];
  const times = [
    ...entries.map(({ t }) => t + 1),
    ...Array.from({ length: 120 }, (_, index) => index * 10 * SECOND + 2),
  ];
  const found = judge([...start, ...entries, ...times.map(tick)].sort((a, b) => a.t - b.t));
  if (found[check].verdict === 'failed') return 'failed';
  return found.warnings.some((line) => line.startsWith(check) && line.includes('during a rollout'))
    ? 'warned'
    : 'silent';
}

const SIDECAR = 'kube-apiserver-check-endpoints';
const rolling = nodes(SECOND, 'kubeapiservers', 2, [1, 2], 1, 1);
const exits = (name, amount) =>
  Array.from({ length: amount }, (_, index) => backOff((index + 1) * 20 * SECOND, name, index));

const CASES = {
  'operators-healthy': {
    'unavailable for 4 s of a rollout': ['warned', config(SECOND, T), summary(MINUTE, F), summary(64 * SECOND, T)],
    'unavailable for 30 s of a rollout': ['failed', config(SECOND, T), summary(MINUTE, F), summary(90 * SECOND, T)],
    'unavailable for 4 s with no rollout': ['failed', summary(MINUTE, F), summary(64 * SECOND, T)],
    'unavailable a minute after a rollout': [
      'failed',
      config(SECOND, T),
      config(MINUTE, F),
      summary(2 * MINUTE, F),
      summary(121 * SECOND, T),
    ],
    'its last pod is missing for 3 min': ['warned', config(SECOND, T), config(MINUTE, F, T), config(4 * MINUTE, F)],
    'its last pod is missing for 7 min': ['failed', config(SECOND, T), config(MINUTE, F, T), config(8 * MINUTE, F)],
    'a pod is missing for 3 min with no rollout': ['failed', config(MINUTE, F, T), config(4 * MINUTE, F)],
    'Degraded for another reason in a rollout': [
      'failed',
      config(SECOND, T),
      config(MINUTE, T, T, 'NoDeployment'),
      config(4 * MINUTE, F),
    ],
  },
  'no-crash-loop': {
    'a sidecar exits four times in a rollout': [
      'warned',
      rolling,
      ...exits(SIDECAR, 4),
      running(3 * MINUTE, SIDECAR, 4),
    ],
    'a sidecar stays down in a rollout': ['failed', rolling, ...exits(SIDECAR, 4)],
    'a sidecar exits six times in a rollout': [
      'failed',
      rolling,
      ...exits(SIDECAR, 6),
      running(3 * MINUTE, SIDECAR, 6),
    ],
    'a sidecar exits four times with no rollout': ['failed', ...exits(SIDECAR, 4), running(3 * MINUTE, SIDECAR, 4)],
    'the server exits four times in a rollout': [
      'failed',
      rolling,
      ...exits('kube-apiserver', 4),
      running(3 * MINUTE, 'kube-apiserver', 4),
    ],
  },
};

for (const [check, cases] of Object.entries(CASES)) {
  for (const [name, [expected, ...entries]] of Object.entries(cases))
    test(`${name}: ${JSON.stringify(expected)}`, () => assert.equal(outcome(check, entries), expected));
}
