// A live `check` on a bare kube-apiserver, which each test takes one step further from plain Kubernetes.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { after, before, test } from 'node:test';
import { Client } from '../../dist/core/kube/client.js';
import { configMaps, namespaces, nodes, pods, resource } from '../../dist/core/kube/resources.js';
import { locateBinaries } from '../../dist/lab/binaries/locate.js';
import { EGRESS_SOCKET } from '../../dist/lab/control-plane/api-server.js';
import { startBareControlPlane } from '../../dist/lab/control-plane/bare.js';
import { ADMIN, connectionFor, kubeconfigFor } from '../../dist/lab/control-plane/credentials.js';
import { Sandbox } from '../../dist/lab/host/sandbox.js';
import { assertExit, check, configWith } from '../support/cli.js';
import { served } from '../support/contents.js';
import { BACKING_OFF } from '../support/dumps.js';
import { scratchFile } from '../support/scratch.js';
import { soon } from '../support/test-lab.js';

const CONFIG = 'config.openshift.io/v1';
const sandbox = new Sandbox();
let client;
let flags;

before(async () => {
  const { apiServer, credentials } = await startBareControlPlane(sandbox, await locateBinaries());
  client = new Client(connectionFor(apiServer.url, credentials, ADMIN), { timeout: 20_000, retryFor: 60_000 });
  flags = ['--kubeconfig', scratchFile('kubeconfig', kubeconfigFor(apiServer.url, credentials, ADMIN))];
});
after(() => (client?.close(), sandbox.close()));

const dayAgo = new Date(Date.now() - 86_400_000).toISOString().replace(/\.\d+/, '');
const conditionsOf = (statuses) => ({
  conditions: Object.entries(statuses).map(([type, status]) => ({ type, status, lastTransitionTime: dayAgo })),
});
const passedIn = ({ report }) =>
  report.findings.filter(({ verdict }) => verdict === 'passed').map(({ check: id }) => id);
const problemsOf = ({ report }) => report.problems.map(({ check: id, object }) => `${id} ${object}`);

/** Returns the function that sets the status of its one container. */
async function podIn(namespace, { name = 'a', nodeName } = {}) {
  await client.create(namespaces, { metadata: { name: namespace } });
  await client.create(resource('v1', 'ServiceAccount'), { metadata: { name: 'default', namespace } });
  await client.create(pods, {
    metadata: { name, namespace },
    spec: { nodeName, containers: [{ name: 'main', image: 'a' }] },
  });
  return (container) => {
    const containerStatuses = [{ name: 'main', image: 'a', imageID: '', ready: false, restartCount: 0, ...container }];
    const status = { phase: 'Running', containerStatuses };
    return client.patch({ resource: pods, namespace, name }, { status }, { subresource: 'status' });
  };
}
const RUNNING = { ready: true, state: { running: { startedAt: dayAgo } } };

test('plain Kubernetes has nothing to judge, until the config describes an operator', async () => {
  const setContainer = await podIn('widgets');
  await setContainer(RUNNING);
  const bare = await check(flags);
  assertExit(bare, 3);
  assert.deepEqual(passedIn(bare), []);
  assert.equal(bare.report.read[0].layout, 'a live cluster, plain Kubernetes');

  const described = [...flags, ...configWith({ operators: [{ name: 'widgets', namespaces: ['widgets'] }] })];
  const healthy = await check(described);
  assertExit(healthy, 0);
  assert.deepEqual(passedIn(healthy), ['no-crash-loop']);
  await setContainer(BACKING_OFF);
  assert.deepEqual(problemsOf(await check(described)), ['no-crash-loop Pod widgets/a']);
});

test("MicroShift's operands are judged, although no ClusterOperator claims them", async (t) => {
  const marker = { name: 'microshift-version', namespace: 'kube-public' };
  await soon(() => client.create(configMaps, { metadata: marker }));
  t.after(() => client.delete({ resource: configMaps, ...marker }));
  const setContainer = await podIn('openshift-dns');
  await setContainer(BACKING_OFF);
  const ended = await check(flags);
  assert.match(ended.report.read[0].layout, /MicroShift/);
  assert.deepEqual(problemsOf(ended), ['no-crash-loop Pod openshift-dns/a']);
  await setContainer(RUNNING);
});

test("a hosted cluster's stand-in ClusterOperators prove nothing, and a real one that is Degraded fails", async () => {
  const [clusterOperator, clusterVersion, infrastructure] = await Promise.all(
    ['ClusterOperator', 'ClusterVersion', 'Infrastructure'].map((kind) => served(client, CONFIG, kind)),
  );
  await clusterVersion('version', conditionsOf({ Available: 'True' }));
  await infrastructure('cluster', { controlPlaneTopology: 'External' });
  await clusterOperator('kube-apiserver', conditionsOf({ Available: 'True', Degraded: 'False' }));
  const ended = await check(flags);
  assert.match(ended.report.read[0].layout, /hosted control plane/);
  assert.deepEqual(passedIn(ended), ['no-crash-loop']);

  await clusterOperator('ingress', conditionsOf({ Available: 'True', Degraded: 'True' }));
  const degraded = await check(flags);
  assertExit(degraded, 1);
  assert.deepEqual(problemsOf(degraded), ['operators-healthy ClusterOperator ingress']);
});

test('a dead control-plane node, a Degraded pool and an unavailable hosted cluster fail, as in a dump', async () => {
  const metadata = { name: 'a', labels: { 'node-role.kubernetes.io/control-plane': '' } };
  await client.create(nodes, { metadata, status: conditionsOf({ Ready: 'Unknown' }) });
  const pool = await served(client, 'machineconfiguration.openshift.io/v1', 'MachineConfigPool');
  await pool('infra', conditionsOf({ Degraded: 'True' }));
  const hostedCluster = await served(client, 'hypershift.openshift.io/v1beta1', 'HostedCluster', 'Namespaced');
  await hostedCluster('alpha', conditionsOf({ Available: 'False' }), 'widgets');
  assert.deepEqual(
    (await check(flags)).report.problems.map(({ object }) => object),
    ['Node a', 'HostedCluster widgets/alpha', 'MachineConfigPool infra', 'ClusterOperator ingress'],
  );
});

test('a kubelet that never answers is waited for once, and not for each operator on its node', async (t) => {
  const calls = [];
  const kubelet = createServer((socket) => calls.push(socket.on('error', () => undefined)));
  // A lab's API server reaches every kubelet through this socket.
  await once(kubelet.listen(sandbox.socketPath(EGRESS_SOCKET)), 'listening');
  t.after(() => {
    for (const socket of calls) socket.destroy();
    kubelet.close();
  });
  const status = {
    addresses: [{ type: 'InternalIP', address: '127.0.0.1' }],
    daemonEndpoints: { kubeletEndpoint: { Port: 10_250 } },
  };
  await client.create(nodes, { metadata: { name: 'dead' }, status });
  const names = ['one', 'two', 'three', 'four', 'five', 'six'];
  for (const name of names) await (await podIn(name, { name: `${name}-operator-1-a`, nodeName: 'dead' }))(RUNNING);

  const operators = names.map((name) => ({ name, deployment: { namespace: name, name: `${name}-operator` } }));
  const began = Date.now();
  const ended = await check([...flags, ...configWith({ operators })]);
  assert.equal(ended.of['no-panic'].verdict, 'inconclusive');
  // Waiting for each in turn, 30 s at least, takes three minutes. Waiting once takes 15 s.
  assert.ok(calls.length > 0 && Date.now() - began < 150_000);
});
