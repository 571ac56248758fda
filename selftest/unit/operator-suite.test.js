import assert from 'node:assert/strict';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { outcomeOf } from '../../cli/extension/outcome.js';
import { withInstances } from '../../cli/run/choice.js';
import { select } from '../../cli/run/selection.js';
import { scenariosOfShard } from '../../cli/run/shards.js';
import { OperatorIndex } from '../../core/openshift/operators/operator-index.js';
import { discoverOperators } from '../../core/openshift/operators/discover.js';
import { profileOperators } from '../../core/openshift/operators/profile.js';
import { overall } from '../../core/report/outcome.js';
import { cli } from '../support/cli.js';
import { needsShared, SHARED } from '../support/needs.js';
import { passing, resultsOf } from '../support/sample-results.js';

describe('the suite for a real 4.18 cluster', needsShared, () => {
  const dump = join(SHARED, 'dumps/objects-4.18.tar.xz');
  let rows, operators;
  before(async () => {
    rows = JSON.parse((await cli(['list', '--suite', 'operators', '--from', dump, '--json'])).stdout);
    operators = [...new Set(rows.map(({ operator }) => operator))];
  });
  const testsOf = (generic) => rows.filter(({ id }) => id.startsWith(`${generic}.`));
  const having = (generic) => testsOf(generic).map(({ operator }) => operator);
  const lacking = (generic) => operators.filter((name) => !having(generic).includes(name));

  test('has 150 scenarios or more, and some for each of the 33 ClusterOperators and the cluster-version operator', () => {
    assert.ok(rows.length >= 150, `${rows.length}`);
    assert.equal(operators.length, 34);
    assert.deepEqual(lacking('operator-pod-delete'), []);
  });

  test('never stops the cluster-version operator, nor asks for what an operator lacks', () => {
    assert.deepEqual(lacking('operator-scale-to-zero'), ['cluster-version']);
    assert.deepEqual(lacking('cluster-operator-delete'), ['cluster-version']);
    assert.deepEqual(lacking('serving-certificate-delete'), ['csi-snapshot-controller']);
    assert.deepEqual(having('network-policies-delete'), []);
  });

  test('spares static pods, the OAuth servers, and whatever configures nodes', () => {
    const staticPods = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'];
    const spared = [...staticPods, 'authentication', 'machine-api', 'machine-config', 'node-tuning'];
    for (const generic of ['operand-pod-delete', 'operand-workload-change']) {
      assert.deepEqual(
        spared.filter((name) => having(generic).includes(name)),
        [],
      );
      assert.ok(having(generic).includes('ingress'));
    }
    assert.deepEqual(
      rows.filter(({ labOnly }) => labOnly),
      [],
    );
  });

  test('asks for --irreversible before an outage or a new key', () => {
    const irreversible = (generic) => testsOf(generic).flatMap((row) => (row.irreversible ? row.operator : []));
    assert.deepEqual(irreversible('serving-certificate-delete'), having('serving-certificate-delete'));
    assert.deepEqual(irreversible('operand-pod-delete'), ['kube-storage-version-migrator', 'service-ca', 'storage']);
    assert.deepEqual(irreversible('operator-scale-to-zero'), ['control-plane-machine-set']);
  });

  test('has a reversible part that is expected to fit four shards of two hours', () => {
    const reversible = rows
      .filter(({ irreversible }) => !irreversible)
      .map(({ id, expectedSeconds }) => ({ id, expectedSeconds, expected: `${expectedSeconds}s` }));
    const shards = [1, 2, 3, 4].map((index) => scenariosOfShard(reversible, { index, total: 4 }));
    assert.deepEqual(new Set(shards.flat()), new Set(reversible));
    for (const shard of shards) assert.ok(shard.reduce((sum, row) => sum + row.expectedSeconds, 0) <= 2 * 3600);
  });
});

describe("an operator's profile", () => {
  const [HOME, OPERAND] = ['openshift-shop-operator', 'openshift-shop'];
  const object = (kind, namespace, name, manager, rest = {}) => ({
    apiVersion: 'v1',
    kind,
    metadata: { namespace, name, managedFields: [{ manager }] },
    ...rest,
  });
  const workload = (kind, namespace, name, manager, replicas, pod = {}) =>
    object(kind, namespace, name, manager, {
      spec: { replicas, selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec: pod } },
      status: { desiredNumberScheduled: replicas },
    });
  const operand = (kind, name, replicas, pod) => workload(kind, OPERAND, name, 'shop-operator', replicas, pod);

  function profileWith(others, { overrides, managementState } = {}) {
    const relatedObjects = [
      ...[HOME, OPERAND].map((name) => ({ resource: 'namespaces', name })),
      { group: 'operator.openshift.io', resource: 'shops', name: 'cluster' },
    ];
    const objects = [
      object('ClusterVersion', undefined, 'version', 'oc', { spec: { overrides } }),
      object('ClusterOperator', undefined, 'shop', 'oc', { status: { relatedObjects } }),
      object('Shop', undefined, 'cluster', 'oc', { apiVersion: 'operator.openshift.io/v1', spec: { managementState } }),
      workload('Deployment', HOME, 'shop-operator', 'cluster-version-operator', 1),
      ...others,
    ];
    return profileOperators(new OperatorIndex(discoverOperators(objects)), objects, false)[0];
  }

  test('is absent if the operator is Unmanaged', () => {
    assert.equal(profileWith([], { managementState: 'Managed' }).name, 'shop');
    assert.equal(profileWith([], { managementState: 'Unmanaged' }), undefined);
  });

  test('says that the release does not restore what an override lists', () => {
    assert.equal(profileWith([]).isRestoredByRelease, true);
    assert.equal(profileWith([], { overrides: [{ namespace: HOME, unmanaged: true }] }).isRestoredByRelease, false);
  });

  test("has no operand that is a node's agent, holds stored data, has no pods, or is a person's", () => {
    const unfit = [
      operand('DaemonSet', 'agent', 6, { hostNetwork: true }),
      operand('Deployment', 'registry', 2, { volumes: [{ name: 'registry-storage', emptyDir: {} }] }),
      operand('Deployment', 'idle', 0),
      workload('Deployment', OPERAND, 'by-hand', 'kubectl-create', 2),
    ];
    assert.equal(profileWith(unfit).operand, undefined);
    const fit = [operand('Deployment', 'alone', 1), operand('Deployment', 'replicated', 2)];
    assert.equal(profileWith([...unfit, ...fit]).operand.name, 'replicated');
  });

  test("has the NetworkPolicies that deny first, and none of a person's", () => {
    const policy = (name, manager, spec) => object('NetworkPolicy', OPERAND, name, manager, { spec });
    const policies = [
      policy('allow', 'shop-operator', { ingress: [{}] }),
      policy('deny', 'shop-operator', {}),
      policy('mine', 'kubectl-create', {}),
    ];
    assert.deepEqual(
      profileWith(policies).networkPolicies.map(({ name }) => name),
      ['deny', 'allow'],
    );
  });
});

describe('selection', () => {
  const instanceFor = (profile) => ({
    id: `pod.${profile.name}`,
    bugs: [],
    suite: 'operators',
    generic: { scenario: 'pod', profile },
  });
  const catalog = [
    { id: 'old', bugs: [] },
    { id: 'pod', bugs: [], suite: 'operators', instanceFor },
  ];
  const all = withInstances(catalog, [{ name: 'dns' }, { name: 'etcd' }]);
  const chosen = (wanted) => select(all, { names: [], exclude: [], ...wanted }, catalog).chosen.map(({ id }) => id);

  test('goes by the suite, unless there are names', () => {
    assert.deepEqual(chosen({}), ['old']);
    assert.deepEqual(chosen({ suite: 'operators' }), ['pod.dns', 'pod.etcd']);
    assert.deepEqual(chosen({ suite: 'all' }), ['old', 'pod.dns', 'pod.etcd']);
    assert.deepEqual(chosen({ names: ['pod.dns'] }), ['pod.dns']);
    assert.deepEqual(chosen({ names: ['pod'] }), ['pod.dns', 'pod.etcd']);
  });

  test('may exclude a test that this cluster does not have, and may not name one', () => {
    assert.deepEqual(chosen({ suite: 'operators', exclude: ['pod.dns', 'pod.insights'] }), ['pod.etcd']);
    assert.throws(() => chosen({ names: ['pod.insights'] }), /pod suits: dns, etcd\./);
  });
});

test("shards are balanced by expected time, and a file's scenarios stay together", () => {
  const scenarios = Object.entries({ a: '5m', b1: '20m', b2: '20m', c: '30m', d: '5m' }).map(([id, expected]) => ({
    id,
    expected,
    file: id[0],
  }));
  const idsOf = (index) => scenariosOfShard(scenarios, { index, total: 2 }).map(({ id }) => id);
  assert.deepEqual(
    [idsOf(1), idsOf(2)],
    [
      ['b1', 'b2'],
      ['a', 'c', 'd'],
    ],
  );
});

test('the tests extension reports only a clean pass as passed', () => {
  const resultOf = (fields) => {
    const scenarios = [passing('a', fields)];
    return outcomeOf(resultsOf(scenarios, overall(scenarios, false))).result;
  };
  assert.equal(resultOf({}), 'passed');
  assert.equal(resultOf({ verdict: 'not-applicable' }), 'skipped');
  for (const verdict of ['failed', 'inconclusive', 'blocked']) assert.equal(resultOf({ verdict }), 'failed');
  assert.equal(resultOf({ cleanup: 'failed' }), 'failed');
});
