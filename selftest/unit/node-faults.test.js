import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CHECKS } from '../../core/checks/all.js';
import { Judge } from '../../core/checks/judge.js';
import { decide } from '../../core/checks/ledger/verdict.js';
import { kindOf } from '../../core/faults/fault.js';
import { KCM, MINUTE, SECOND, seen, STARTED_AT, tick } from '../support/history.js';

const OPERATOR = 'kube-controller-manager';
const POD = `${OPERATOR}-master-0`;
const FAULT_AT = 10 * SECOND;
const ready = (isReady) => [{ type: 'Ready', status: isReady ? 'True' : 'False' }];

const node = (t, isReady, bootID = 'first') =>
  seen(t, 'nodes', 'master-0', { kind: 'Node', status: { conditions: ready(isReady), nodeInfo: { bootID } } });
const renewals = (from, to) =>
  Array.from({ length: (to - from) / (10 * SECOND) + 1 }, (_, index) =>
    seen(from + index * 10 * SECOND, 'leases', 'kube-node-lease/master-0', { spec: { holderIdentity: 'master-0' } }),
  );
function pod(t, containerID, { isReady = true, restartCount = 0, state = { running: {} }, ...extra } = {}) {
  const containerStatuses = [{ name: OPERATOR, containerID, restartCount, ready: isReady, state }];
  return seen(t, 'pods', `${KCM}/${POD}`, { status: { conditions: ready(isReady), containerStatuses } }, extra);
}
function reports(t, name, { degraded = 'False', available = 'True' } = {}) {
  const conditions = [
    { type: 'Available', status: available },
    { type: 'Degraded', status: degraded },
  ];
  return seen(t, 'clusteroperators', name, { status: { conditions } });
}
const condition = (t, status) =>
  seen(t, 'kubecontrollermanagers', 'cluster', {
    status: { conditions: [{ type: 'NodeControllerDegraded', status }] },
  });

const KILL = {
  kind: 'node',
  onNode: { node: 'master-0', lasts: 0, container: { namespace: KCM, pod: POD, name: OPERATOR, id: 'old' } },
};
const KUBELET_STOP = { kind: 'node', onNode: { node: 'master-0', lasts: 5 * MINUTE } };
const SCRIPT_STEP = { kind: 'opaque' };

/** The outcome of a scenario of half an hour, whose one fault is followed by these entries. */
function outcomeOf(fault, ...entries) {
  const scenario = { id: 'own', operators: [OPERATOR], readOnly: false, allow: {} };
  const judge = new Judge({ t: 0, startedAt: new Date(STARTED_AT).toISOString(), format: 3, scenario }, CHECKS);
  const end = 30 * MINUTE;
  const history = [
    ...[node(0, true), pod(0, 'old'), condition(0, 'False'), reports(0, OPERATOR), reports(0, 'service-ca'), tick(0)],
    { t: 1, phase: 'baseline' },
    { t: FAULT_AT, landed: { object: 'the target', sentAt: FAULT_AT, ...fault } },
    { t: FAULT_AT, stepsEnded: true },
    ...entries.flat(),
    ...Array.from({ length: 360 }, (_, index) => tick((index + 1) * 5 * SECOND)),
    ...[{ phase: 'quiet' }, { keep: [] }, { ended: {} }].map((entry) => ({ t: end, ...entry })),
  ];
  for (const entry of history.toSorted((a, b) => a.t - b.t)) judge.observe(entry);
  return { ...decide(judge), warnings: judge.finish().warnings };
}

/** What a healthy cluster shows while a node is away for five minutes. */
const NODE_AWAY = [
  [node(MINUTE, false), node(6 * MINUTE, true)],
  [pod(MINUTE, 'old', { isReady: false }), pod(6 * MINUTE, 'old')],
  [condition(MINUTE, 'True'), condition(6 * MINUTE, 'False')],
  [reports(3 * MINUTE, OPERATOR, { degraded: 'True' }), reports(6 * MINUTE, OPERATOR)],
  [reports(MINUTE, 'service-ca', { available: 'False' }), reports(4 * MINUTE, 'service-ca')],
].flat();
const KUBELET_BACK = renewals(6 * MINUTE, 30 * MINUTE);
const backingOff = (t, id, restartCount) =>
  pod(t, id, { isReady: false, restartCount, state: { waiting: { reason: 'CrashLoopBackOff' } } });

for (const [title, verdict, fault, ...entries] of [
  ['a killed container comes back', 'passed', KILL, pod(20 * SECOND, 'new', { restartCount: 1 })],
  [
    'a killed container exits twice more, as it does while the API is away',
    'passed',
    KILL,
    backingOff(20 * SECOND, 'second', 1),
    backingOff(40 * SECOND, 'third', 2),
    pod(90 * SECOND, 'new', { restartCount: 3 }),
  ],
  ['the container keeps its id', 'inconclusive', KILL],
  [
    'only the mirror pod was replaced',
    'inconclusive',
    KILL,
    pod(20 * SECOND, 'old', { type: 'DELETED' }),
    pod(21 * SECOND, 'old'),
  ],
  ['a stopped pod never comes back', 'failed', KILL, pod(20 * SECOND, 'old', { type: 'DELETED' })],
  ['the new container is never Ready', 'failed', KILL, pod(20 * SECOND, 'new', { isReady: false, restartCount: 1 })],
  [
    'the new container is Ready too late',
    'failed',
    KILL,
    pod(20 * SECOND, 'new', { isReady: false }),
    pod(6 * MINUTE, 'new'),
  ],
  ['a kubelet comes back, after the usual symptoms', 'passed', KUBELET_STOP, NODE_AWAY, KUBELET_BACK],
  ['the kubelet goes on renewing its Lease', 'inconclusive', KUBELET_STOP, renewals(FAULT_AT, 30 * MINUTE)],
  ['the kubelet never comes back', 'failed', KUBELET_STOP],
  ['the kubelet comes back, and its node is never Ready', 'failed', KUBELET_STOP, node(MINUTE, false), KUBELET_BACK],
  [
    'an operator that the scenario does not name stays Degraded',
    'failed',
    KUBELET_STOP,
    KUBELET_BACK,
    reports(3 * MINUTE, 'service-ca', { degraded: 'True' }),
  ],
  ["an operator's own condition stays Degraded", 'failed', KUBELET_STOP, KUBELET_BACK, condition(MINUTE, 'True')],
  [
    'an operator with static pods is unavailable meanwhile',
    'failed',
    KUBELET_STOP,
    KUBELET_BACK,
    reports(MINUTE, OPERATOR, { available: 'False' }),
    reports(2 * MINUTE, OPERATOR),
  ],
  [
    'an operator turns Degraded long after the recovery',
    'failed',
    KUBELET_STOP,
    KUBELET_BACK,
    reports(12 * MINUTE, OPERATOR, { degraded: 'True' }),
    reports(13 * MINUTE, OPERATOR),
  ],
  ['a script takes a node away, with the usual symptoms', 'passed', SCRIPT_STEP, NODE_AWAY],
  ['a script reboots a node so quickly that it stays Ready', 'passed', SCRIPT_STEP, node(MINUTE, true, 'second')],
  ['a script takes a node away for good', 'failed', SCRIPT_STEP, node(MINUTE, false)],
  [
    'a script hits no node, and an operator turns Degraded',
    'failed',
    SCRIPT_STEP,
    pod(20 * SECOND, 'new', { restartCount: 1 }),
    reports(MINUTE, OPERATOR, { degraded: 'True' }),
    reports(2 * MINUTE, OPERATOR),
  ],
])
  test([verdict, title].map(String).join(': '), () => {
    const outcome = outcomeOf(fault, ...entries);
    assert.equal(outcome.verdict, verdict, outcome.reason);
    if (verdict === 'passed') assert.deepEqual(outcome.warnings, []);
  });

test("a container's id is no way to put a command on the node", () => {
  const container = { ...KILL.onNode.container, id: `cri-o://${'a'.repeat(64)}'; reboot; '` };
  const fault = { verb: 'killContainer', node: 'master-0', lasts: 0, container };
  assert.throws(() => kindOf(fault).describe(fault), /an id of an unknown form/);
});
