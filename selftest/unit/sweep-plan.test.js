import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { updateBaseline } from '../../cli/run/baseline.js';
import { planAll } from '../../cli/run/sweep-admission.js';
import { fixedAmong } from '../../cli/sweep/known-failures.js';
import { plansOfShard } from '../../cli/sweep/narrowing.js';
import { dumpSource } from '../../cli/sweep/targets/source.js';
import { Scrubber } from '../../core/history/scrubber.js';
import { assertExit, cli } from '../support/cli.js';
import { needsShared, SHARED } from '../support/needs.js';
import { scratchFile } from '../support/scratch.js';

async function planOf(operators, dump, ...flags) {
  const ended = await cli(['sweep', ...operators, '--dry-run', '--from', dump, '--json', ...flags]);
  assertExit(ended, 0);
  return JSON.parse(ended.stdout);
}

const matching = ({ cases }, pattern) =>
  cases.map(({ object, disturbance }) => `${object} ${disturbance}`).filter((each) => pattern.test(each));

describe('the plan for every operator of a real 4.18 cluster', needsShared, () => {
  const dump = join(SHARED, 'dumps/objects-4.18.tar.xz');
  let usual, wide;
  before(async () => {
    const found = JSON.parse((await cli(['operators', dump, '--json'])).stdout);
    const names = found.filter(({ deployment }) => deployment).map(({ name }) => name);
    assert.ok(names.length >= 33);
    [usual, wide] = await Promise.all([planOf(names, dump), planOf(names, dump, '--irreversible')]);
  });

  test('by default takes down no workload, traffic, login or key, and is still worth running', () => {
    assert.deepEqual(matching(usual, /^(?!(ConfigMap|PodDisruptionBudget|PrometheusRule|ServiceMonitor) )/), []);
    assert.deepEqual(matching(usual, / (?!delete|strip-)[^ ]+$/), []);
    assert.deepEqual(matching(usual, /-ca(-bundle)? |applied-cluster/), []);
    assert.ok(usual.cases.length > 100);
    assert.equal(matching(usual, /kube-controller-manager\/config delete/).length, 1);
  });

  test('at neither level touches trust, settings, nodes or what others own', () => {
    for (const pattern of [
      / (openshift-config(-managed)?|kube-system)\//,
      /signer |client-ca |serving-cert(key)? (?<=openshift-kube-apiserver.*)/,
      /^(ControllerConfig|MachineConfig(Pool)?|Machine|MachineSet|Infrastructure|Proxy|StorageClass) /,
      /^(ConfigMap|Secret|DaemonSet|Deployment) openshift-machine-config-operator\//,
      /^(Service|Deployment) openshift-ingress\/router-default delete/,
      /^ServiceAccount openshift-(oauth-)?apiserver\//,
    ])
      assert.deepEqual(matching(wide, pattern), [], String(pattern));
    assert.deepEqual(
      wide.cases.filter(({ role }) => role !== 'owned'),
      [],
    );
  });

  test('lists what it spares, with the reason', () => {
    const reasonsFor = (name) =>
      usual.spared
        .filter(({ object }) => object === name)
        .map(({ reason }) => reason)
        .join();
    assert.match(reasonsFor('DaemonSet openshift-dns/dns-default'), /needs --irreversible/);
    assert.match(reasonsFor('Service openshift-ingress/router-default'), /--irreversible|only in a lab/);
    assert.match(reasonsFor('ConfigMap openshift-config/admin-kubeconfig-client-ca'), /only in a lab/);
  });

  test('has, under --quick, one case of each kind and disturbance', async () => {
    const [whole, quick] = await Promise.all(
      [[], ['--quick']].map((flags) => planOf(['dns'], dump, '--irreversible', ...flags)),
    );
    const pairsIn = ({ cases }) =>
      cases.map(({ object, disturbance }) => `${object.split(' ')[0]} ${disturbance.split(':')[0]}`);
    assert.ok(quick.cases.length < whole.cases.length);
    assert.deepEqual(new Set(pairsIn(quick)), new Set(pairsIn(whole)));
    assert.equal(quick.cases.length, new Set(pairsIn(whole)).size);
  });

  test('refuses a pattern that matches nothing, even beside one that does', async () => {
    for (const flag of ['--only', '--exclude']) {
      const ended = await cli(['sweep', 'dns', '--dry-run', '--from', dump, flag, 'delete,dns-defualt']);
      assertExit(ended, 2);
      assert.ok(ended.stderr.includes(`No case matches ${flag} dns-defualt`), ended.stderr);
    }
    await planOf(['dns'], dump, '--exclude', 'operator-faults,stale-read');
  });

  test('reads field managers rightly', async () => {
    const [ocm, ccm] = await Promise.all(
      ['openshift-controller-manager', 'cloud-controller-manager'].map((name) =>
        planOf([name], dump, '--irreversible'),
      ),
    );
    assert.deepEqual(matching(ocm, /gcp-cloud-controller-manager/), []);
    assert.ok(matching(ccm, /^Deployment .*gcp-cloud-controller-manager/).length > 0);
    assert.ok(matching(wide, /ovnkube-node change-field/).length > 0);
  });
});

describe('the plan for an operator whose field manager is called manager', () => {
  const [home, namespace] = ['openshift-emu-operator', 'openshift-emu'];
  const by = (manager, fieldsV1, subresource) => ({ manager, operation: 'Update', fieldsV1, subresource });
  const own = (kind, name, content, metadata = {}) => ({
    apiVersion: 'v1',
    kind,
    ...content,
    metadata: {
      name,
      namespace,
      uid: name,
      managedFields: [by('manager', { 'f:data': { '.': {}, 'f:key': {} }, 'f:spec': {} })],
      ...metadata,
    },
  });
  const data = { data: { key: 'a value' } };
  const LONG = 'n'.repeat(230);
  const template = { metadata: { labels: { app: 'emu' } }, spec: { containers: [{ name: 'emu' }] } };
  const items = [
    {
      apiVersion: 'config.openshift.io/v1',
      kind: 'ClusterOperator',
      metadata: { name: 'emu', managedFields: [by('manager', { 'f:status': {} }, 'status')] },
      status: {
        relatedObjects: [home, namespace]
          .map((name) => ({ group: '', resource: 'namespaces', name }))
          .concat({ group: 'rbac.authorization.k8s.io', resource: 'clusterroles', name: '--all' }),
      },
    },
    {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'emu-operator', namespace: home },
      spec: { selector: { matchLabels: { app: 'emu' } }, template },
    },
    own('ConfigMap', 'plain', data),
    own('ConfigMap', LONG, data),
    own('ConfigMap', 'binary', { ...data, binaryData: { key2: 'AAAA' } }),
    own('ConfigMap', 'owner', data),
    own(
      'Secret',
      'ca',
      { data: { key: 'AAAA' } },
      { ownerReferences: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'owner', uid: 'owner' }] },
    ),
    own('Service', 'balancer', { spec: { type: 'LoadBalancer' } }),
    own(
      'ConfigMap',
      'shared',
      { data: { key: 'a', added: 'b' } },
      {
        managedFields: [
          by('manager', { 'f:data': { '.': {}, 'f:key': {} } }),
          by('kubectl-edit', { 'f:data': { 'f:added': {} } }),
        ],
      },
    ),
    own('ConfigMap', 'overwritten', data, {
      managedFields: [by('manager', { 'f:data': {} }), by('kubectl-edit', { 'f:data': { 'f:key': {} } })],
    }),
    own('StorageClass', 'theirs', { apiVersion: 'storage.k8s.io/v1', spec: {} }, { namespace: undefined }),
    own('ClusterRole', '--all', { apiVersion: 'rbac.authorization.k8s.io/v1', rules: [] }, { namespace: undefined }),
  ];
  const dump = () => scratchFile('objects.json', JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));

  test('--update-baseline takes an entry out only if every case that it covers has run and passed', async () => {
    const source = dumpSource([...items, own('ConfigMap', 'other-plain', data)], [], new Scrubber());
    const known = [
      { object: `ConfigMap ${namespace}/*plain`, disturbance: 'delete', reason: 'both' },
      { object: `ConfigMap ${namespace}/plain`, disturbance: 'delete', reason: 'one' },
      { object: `ConfigMap ${namespace}/plain`, disturbance: '*', reason: 'also those that need --irreversible' },
    ];
    async function keptAfter(filter, shard = { index: 1, total: 1 }) {
      const whole = await planAll(
        source,
        { names: ['emu'], ignoredOperators: [] },
        { level: 'default', only: [], exclude: [], ...filter },
      );
      const [{ cases, omitted }] = plansOfShard(whole, shard);
      const results = cases.map(({ target, name }) => ({ object: target.name, disturbance: name, verdict: 'passed' }));
      const fixed = fixedAmong(results, known, omitted).map(([entry]) => entry);
      const file = scratchFile('config.json', JSON.stringify({ knownFailures: known }));
      updateBaseline(file, { known, fixed }, results);
      return JSON.parse(readFileSync(file, 'utf8')).knownFailures.map((entry) =>
        known.findIndex(({ reason }) => reason === entry.reason),
      );
    }
    assert.deepEqual(await keptAfter({}), [2]);
    assert.deepEqual(await keptAfter({ level: 'irreversible', only: ['plain'] }), []);
    assert.deepEqual(await keptAfter({ only: ['/plain'] }), [0, 2]);
    assert.deepEqual(await keptAfter({ exclude: ['other-plain'] }), [0, 2]);
    assert.deepEqual(await keptAfter({ only: ['plain'] }, { index: 1, total: 2 }), [0, 1, 2]);
    assert.deepEqual(await keptAfter({ only: ['plain'] }, { index: 2, total: 2 }), [0, 2]);
  });

  test("by default spares a balancer, binary data, an owner, and what has another's fields", async () => {
    const { cases, spared } = await planOf(['emu'], dump());
    assert.deepEqual(
      cases.map(({ object }) => object),
      [LONG, 'plain'].map((name) => `ConfigMap ${namespace}/${name}`),
    );
    for (const name of ['balancer', 'binary', 'owner', 'shared'])
      assert.ok(
        spared.some(({ object }) => object.endsWith(`/${name}`)),
        name,
      );
  });

  test('takes no object outside its namespaces by that name alone, and a name is just a name', async () => {
    assert.deepEqual(matching(await planOf(['emu'], dump(), '--irreversible'), /StorageClass/), []);
    const { stdout } = await cli(['sweep', 'emu', '--dry-run', '--from', dump(), '--irreversible']);
    assert.match(stdout, /oc delete clusterroles\S*\/--all$/m);
  });
});
