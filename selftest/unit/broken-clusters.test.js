// What is wrong although no ClusterOperator says so, beside what looks alike on a healthy cluster.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { likelyCauseFirst } from '../../core/checks/likely-cause.js';
import { judgePath } from '../../cli/commands/check-path.js';
import { loggedUpdate } from '../../core/history/logged-updates.js';
import { Scrubber } from '../../core/history/scrubber.js';
import * as made from '../support/dumps.js';
import { ago, judge, seen, tick } from '../support/history.js';
import { scratch } from '../support/scratch.js';

const { announced, before, clusterOperator, event, klog, listOf, series, DAY, HOUR, MINUTE, SECOND } = made;
const HOME = 'openshift-dns-operator';
const since = (ms, type, status, more) => ({ type, status, lastTransitionTime: before(ms), ...more });
const object = (apiVersion, kind, metadata, rest) => ({ apiVersion, kind, metadata, ...rest });

function node(name, role, notReadyFor) {
  const conditions = [since(notReadyFor ?? DAY, 'Ready', notReadyFor ? 'Unknown' : 'True')];
  return object(
    'v1',
    'Node',
    { name, labels: { [`node-role.kubernetes.io/${role}`]: '' } },
    { status: { conditions } },
  );
}

function release(conditions, upgradingFor) {
  const history = [{ state: 'Completed', startedTime: before(9 * DAY), completionTime: before(9 * DAY - HOUR) }];
  if (upgradingFor) history.unshift({ state: 'Partial', version: '4.20.1', startedTime: before(upgradingFor) });
  const status = { history, conditions: [since(9 * DAY, 'Available', 'True'), ...conditions] };
  return object('config.openshift.io/v1', 'ClusterVersion', { name: 'version' }, { status });
}

function pod(name, status, { owner = 'ReplicaSet', age = HOUR } = {}) {
  const metadata = { name, namespace: HOME, creationTimestamp: before(age), ownerReferences: [{ kind: owner }] };
  return object('v1', 'Pod', metadata, { spec: { containers: [{ name: 'main' }] }, status });
}
const unready = (ms) => ({ phase: 'Running', conditions: [since(ms, 'Ready', 'False')] });
const READY = { phase: 'Running', conditions: [since(DAY, 'Ready', 'True')] };
const UNSCHEDULED = {
  phase: 'Pending',
  conditions: [since(HOUR, 'PodScheduled', 'False', { reason: 'Unschedulable' })],
};

function exited(ms, exitCode, message) {
  const lastState = { terminated: { exitCode, message, startedAt: before(DAY), finishedAt: before(ms) } };
  return pod('dns-operator-1', { ...READY, containerStatuses: [{ name: 'main', restartCount: 1, lastState }] });
}
const STACK = 'main.sync(0x0)\n\t/src/main.go:52 +0x1c\n';

const deployment = (replicas, status) =>
  object('apps/v1', 'Deployment', { name: 'dns-operator', namespace: HOME }, { spec: { replicas }, status });
const turned = (change) => `Status for clusteroperator/dns changed: ${change}`;
const flaps = (change, count, over, until = 0) =>
  event(HOME, 'OperatorStatusChanged', turned(change), until, { count, firstTimestamp: before(until + over) });
const pool = (ms) =>
  object(
    'machineconfiguration.openshift.io/v1',
    'MachineConfigPool',
    { name: 'master' },
    { status: { conditions: [since(ms, 'Degraded', 'True')] } },
  );
const DEGRADED = 'Degraded changed from False to True ("a")';
const updates = (times, every) =>
  series(times, every, (ms) => klog(ms, 'updated dns daemonset openshift-dns/dns-default'));

/** Each is the outcome, and then the objects and the lines of the operator's log. */
const CASES = {
  'a control-plane node is down for an hour': ['operators-healthy', node('a', 'master', HOUR), node('b', 'master')],
  'an arbiter is down for an hour': ['operators-healthy', node('a', 'arbiter', HOUR), node('b', 'master')],
  'a control-plane node restarts': ['warning', node('a', 'control-plane', 10 * MINUTE), node('b', 'master')],
  'one worker is down for a day': ['warning', node('a', 'worker', DAY), node('b', 'worker')],
  'all workers of a hosted cluster are down': ['operators-healthy', node('a', 'worker', DAY), node('b', 'worker', DAY)],
  'an upgrade takes two hours': ['nothing', release([], 2 * HOUR)],
  'an upgrade takes a day': ['rollout-progresses', release([], DAY)],
  'the release is Failing for a day': ['operators-healthy', release([since(DAY, 'Failing', 'True')])],
  'the release is Failing in an upgrade': ['warning', release([since(3 * HOUR, 'Failing', 'True')], 4 * HOUR)],
  'a release is refused': ['warning', release([since(DAY, 'ReleaseAccepted', 'False')])],
  'a pool is Degraded for a minute': ['warning', pool(MINUTE)],
  'a pool is Degraded for a day': ['operators-healthy', pool(DAY)],
  'the only pod fits no node': ['rollout-progresses', pod('dns-operator-1', UNSCHEDULED)],
  'the only pod runs and is never Ready': ['rollout-progresses', pod('dns-operator-1', unready(HOUR))],
  'the only pod is starting': ['nothing', pod('dns-operator-1', unready(2 * MINUTE))],
  'one pod of two is not Ready': ['warning', pod('a', unready(HOUR)), pod('b', READY)],
  "a Job's pod is not Ready": ['nothing', pod('a', unready(HOUR), { owner: 'Job' })],
  'the operator is scaled to 0': ['rollout-progresses', deployment(0, { observedGeneration: 2 })],
  "the operator's pod cannot be created": [
    'rollout-progresses',
    deployment(1, { conditions: [since(HOUR, 'Available', 'False')] }),
  ],
  'Available flaps': ['operators-healthy', flaps('Available changed from True to False ("a")', 30, HOUR)],
  'Degraded flaps, by the log': [
    'operators-healthy',
    ...series(15, 4 * MINUTE, (ms) => klog(ms, announced('OperatorStatusChanged', turned(DEGRADED)))),
  ],
  'Degraded flapped until two hours ago': ['warning', flaps(DEGRADED, 30, HOUR / 2, 2 * HOUR)],
  'Degraded turned 30 times in a month': ['nothing', flaps(DEGRADED, 30, 30 * DAY)],
  'Degraded turned 12 times in an upgrade': ['nothing', flaps(DEGRADED, 12, HOUR), release([], 2 * HOUR)],
  'only the message keeps changing': ['nothing', flaps('Degraded message changed from "a" to "b"', 400, HOUR)],
  'Progressing flaps': ['warning', flaps('Progressing changed from False to True ("a")', 400, HOUR)],
  'the last run ended in a stack': ['no-panic', exited(MINUTE, 2, STACK)],
  "the last run ended in klog's stack": ['nothing', exited(MINUTE, 255, STACK)],
  'the last run panicked yesterday': ['warning', exited(DAY, 2, `panic: a\n${STACK}`)],
  'a panic is in the log and in the status': [
    'no-panic',
    exited(MINUTE, 2, 'panic: a\n'),
    klog(MINUTE, 'a'),
    'panic: a',
  ],
  'a panic is in a log with no times': ['no-panic', 'starting', 'panic: a'],
  'it logs 50 updates in a minute': ['no-hot-loop', ...updates(50, SECOND)],
  'it logs 25 updates in a minute': ['nothing', ...updates(25, SECOND)],
  'it logs an update at each resync': ['warning', ...updates(100, 10 * MINUTE)],
};

describe('in a dump where', () => {
  for (const [name, [expected, ...content]] of Object.entries(CASES)) {
    test(`${name}: ${expected}`, async () => {
      const lines = content.filter((each) => typeof each === 'string');
      const objects = content.filter((each) => typeof each !== 'string');
      const folder = scratch({
        timestamp: made.TIMESTAMP,
        'all.json': JSON.stringify(listOf(clusterOperator('dns', { namespaces: [HOME] }), ...objects)),
        [`pods/${HOME}_dns-operator-1_main.log`]: lines.join('\n'),
      });
      const [{ problems, warnings }] = (await judgePath(folder, {}, new Scrubber())).judged;
      const failed = problems.map(({ check, object: about }) =>
        about.startsWith('Node') ? 'operators-healthy' : check,
      );
      const outcome = failed.length > 0 ? [...new Set(failed)].join() : warnings.length > 0 ? 'warning' : 'nothing';
      assert.equal(outcome, expected);
      if (expected === 'no-panic') assert.equal(problems.length, 1);
    });
  }
});

test('under a watch, a pod fails once it has been unready for too long, but not in a scenario', () => {
  const path = 'openshift-etcd-operator/etcd-operator-1';
  const at = (t, status) =>
    seen(t, 'pods', path, { status: { conditions: [{ type: 'Ready', status, lastTransitionTime: ago(-t) }] } });
  const verdict = (entries, header) => judge([...entries, tick(20 * MINUTE)], header)['rollout-progresses'].verdict;
  const scenario = { id: 'a', operators: ['etcd'], readOnly: false, allow: {} };
  assert.equal(verdict([at(MINUTE, 'False')]), 'failed');
  assert.notEqual(verdict([at(MINUTE, 'False'), at(9 * MINUTE, 'True')]), 'failed');
  assert.notEqual(verdict([{ t: 1, phase: 'baseline' }, at(MINUTE, 'False')], { scenario }), 'failed');
});

test("an update is recognized in any logger's words, and talk of one is not", () => {
  const LINES = {
    'INFO\tcanary/service.go:29\tupdated canary service\t{"namespace": "a1", "name": "b1", "diff": "Name: c1"}':
      'Service a1/b1',
    'time="2026-05-12T13:56:00Z" level=info msg="updated dns daemonset a1/b1: diff"': 'DaemonSet a1/b1',
    '{"level":"info","msg":"Updating Deployment","name":"owner","Deployment.Namespace":"a1","Deployment.Name":"b1"}':
      'Deployment a1/b1',
    'I0512 13:56:00.000000 1 a.go:1] "Updated config map" configMap="a1/b1"': 'ConfigMap a1/b1',
    'I0512 13:56:00.000000 1 a.go:1] Secret a1/b1 was updated': 'Secret a1/b1',
    'a.go:1] object *v1.Deployment, Namespace=a1, Name=b1 updated: changed:spec.replicas': 'Deployment a1/b1',
    'a.go:1] object *v1.DaemonSet, Namespace=a1, Name=b1 updated: ': undefined,
    'a.go:1] error updating deployment a1/b1': undefined,
    'a.go:1] Service port a1/b1:https updated: 3 endpoints': undefined,
    'msg="updated deployment status" name=b1': undefined,
  };
  for (const [line, expected] of Object.entries(LINES)) assert.equal(loggedUpdate(line), expected, line);
});

test("a node's problem comes before those of the operators that it took down", () => {
  const [first] = likelyCauseFirst([
    { operator: 'etcd', began: 0 },
    { object: 'Node a', began: MINUTE },
  ]);
  assert.equal(first.object, 'Node a');
});

test('what went wrong first is the likely cause, unless the times are close or unknown', () => {
  const order = (onsets) =>
    likelyCauseFirst(Object.entries(onsets).map(([operator, began]) => ({ operator, began })))
      .map(({ operator }) => operator)
      .join();
  assert.equal(order({ etcd: HOUR, ingress: 0, console: 2 * HOUR }), 'ingress,etcd,console');
  assert.equal(order({ authentication: 0, etcd: 3 * MINUTE }), 'etcd,authentication');
  assert.equal(order({ console: undefined, ingress: 0, etcd: undefined }), 'etcd,ingress,console');
});
