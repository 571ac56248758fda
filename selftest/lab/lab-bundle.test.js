import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { sharedAbort } from '../../dist/core/base/pause.js';
import { Client } from '../../dist/core/kube/client.js';
import { configMaps, daemonSets, events, namespaces, pathOf, pods, resource } from '../../dist/core/kube/resources.js';
import { discoverLiveOperators } from '../../dist/core/openshift/operators/discover-live.js';
import { startLab } from '../../dist/lab/index.js';
import { requireNamespaces } from '../../dist/lab/node/isolation/namespaces.js';
import { assertExit, cli } from '../support/cli.js';
import { needs, ROOT } from '../support/needs.js';
import { scratch } from '../support/scratch.js';
import { configMap, secret, soon } from '../support/test-lab.js';

const OURS = join(ROOT, 'selftest/support/herald-operator');
const namespace = 'herald';
const notices = (version = 'v1') => resource(`herald.example.com/${version}`, 'Notice');
const skip = await requireNamespaces().then(
  () => false,
  ({ message }) => message,
);

describe('a copy of a lab with an operator from its bundle', { skip }, () => {
  const said = [];
  let image, lab, client;

  before(async () => {
    const request = {
      apiVersion: 'cloudcredential.openshift.io/v1',
      kind: 'CredentialsRequest',
      metadata: { namespace, name: 'cloud' },
      spec: { secretRef: { namespace, name: 'cloud' }, providerSpec: { kind: 'GCPProviderSpec' } },
    };
    const original = await startLab({
      topology: 'single',
      real: [{ checkout: OURS, binary: join(OURS, 'herald.cjs') }],
      inputs: [scratch({ 'request.json': JSON.stringify(request) })],
      progress: (line) => said.push(line),
    });
    image = await original.snapshot();
    lab = await image.start();
    client = new Client(lab.connection, { timeout: 20_000, retryFor: 60_000 });
  });
  after(async () => {
    client?.close();
    await lab?.stop();
    await image?.dispose();
  });

  test('runs its command as written, and has the kinds that it asks rights to', async () => {
    const [{ metadata }] = (await client.list({ resource: pods, namespace })).items;
    const log = await client.text('GET', `${pathOf({ resource: pods, ...metadata })}/log?container=manager`);
    assert.deepEqual(JSON.parse(log.split('\n')[0]), {
      calledAs: '/usr/local/bin/manager',
      routes: 'RouteList',
      hasTrustFolder: true,
    });
  });

  test('has what OLM gives an operator', async () => {
    const [{ metadata, spec }] = (await client.list({ resource: pods, namespace })).items;
    assert.equal(metadata.annotations['operatorframework.io/suggested-namespace'], namespace);
    const { value: name } = spec.containers[1].env.find((variable) => variable.name === 'OPERATOR_CONDITION_NAME');
    assert.ok(
      await client.get({ resource: resource('operators.coreos.com/v2', 'OperatorCondition'), namespace, name }),
    );
  });

  test('has the examples that its webhook admits, and that work', async () => {
    const { items } = await client.list({ resource: notices() });
    assert.deepEqual(
      items.map(({ metadata }) => metadata.name),
      ['news'],
    );
    assert.match(said.join('\n'), /example is left out.*Notice herald\/locked has Ready=False/);
    assert.deepEqual((await client.get(configMap('news', namespace))).data, { text: 'new' });
    assert.match(said.join('\n'), /example is left out.*Notice herald\/sketch.*it says nothing/);
  });

  test('has the API server call its webhooks', async () => {
    await assert.rejects(client.create(notices(), { metadata: { namespace, name: 'mute' } }), /it says nothing/);
    assert.equal((await client.get({ resource: notices('v1alpha1'), namespace, name: 'news' })).converted, true);
  });

  test('tells the suite of it', async () => {
    const operators = await discoverLiveOperators(client, [], sharedAbort().signal);
    const { namespaces: own, deployment, config } = operators.find(({ name }) => name === 'herald');
    assert.deepEqual(
      [own, deployment, config.resource.kind, config.name],
      [[namespace], 'herald-controller-manager', 'Notice', 'news'],
    );
  });

  test('has what every cluster has', async () => {
    assert.ok(await client.get({ resource: namespaces, name: 'openshift-infra' }));
    assert.ok(await client.get(configMap('client-ca', 'openshift-kube-apiserver')));
    assert.deepEqual(Object.keys((await client.get(secret('cloud', namespace))).data), ['service_account.json']);
    const labels = { 'config.openshift.io/inject-trusted-cabundle': 'true' };
    await client.create(configMaps, { metadata: { namespace, name: 'trust', labels } });
    await soon(async () =>
      assert.ok(new X509Certificate((await client.get(configMap('trust', namespace))).data['ca-bundle.crt']).ca),
    );
    const { items } = await client.list({ resource: configMaps, namespace: 'openshift-config-managed' });
    const bundles = items.flatMap(({ data }) => data?.['ca-bundle.crt'] ?? []);
    assert.ok(bundles.length >= 6);
    assert.equal(new Set(bundles).size, bundles.length);
  });

  test('runs the pods of a node that the user has added', async () => {
    const [nodes, added] = [resource('v1', 'Node'), { resource: pods, namespace, name: 'added' }];
    await client.create(nodes, { metadata: { name: 'worker-0' } });
    const spec = { nodeName: 'worker-0', containers: [{ name: 'idle', image: 'idle' }] };
    await client.create(pods, { metadata: { namespace, name: added.name }, spec });
    await soon(async () => assert.equal((await client.get(added)).status.phase, 'Running'));
    await client.delete({ resource: nodes, name: 'worker-0' });
  });

  test('runs DaemonSets and StatefulSets, and says what their pods wait for', async () => {
    const workload = (name, container, volumes) => ({
      metadata: { namespace: 'default', name },
      spec: {
        selector: { matchLabels: { name } },
        template: {
          metadata: { labels: { name } },
          spec: { containers: [{ name, image: name, ...container }], volumes },
        },
      },
    });
    const statefulSets = resource('apps/v1', 'StatefulSet');
    const volumes = [{ name: 'settings', configMap: { name: 'late' } }];
    await client.create(
      daemonSets,
      workload('daemon', { volumeMounts: [{ name: 'settings', mountPath: '/a' }] }, volumes),
    );
    await client.create(statefulSets, workload('store', { envFrom: [{ configMapRef: { name: 'late' } }] }));
    await soon(async () => {
      const { items } = await client.list({ resource: events, namespace: 'default' });
      const warnings = items.filter(({ source }) => source.component === 'kubelet');
      assert.deepEqual(warnings.map(({ reason, message }) => `${reason}: ${message}`).sort(), [
        'Failed: Error: configmap "late" not found',
        'FailedMount: MountVolume.SetUp failed for volume "settings" : configmap "late" not found',
      ]);
    });
    await client.create(configMaps, { metadata: { namespace: 'default', name: 'late' } });
    const statusOf = async (kind, name) => (await client.get({ resource: kind, namespace: 'default', name })).status;
    await soon(async () => assert.equal((await statusOf(daemonSets, 'daemon')).numberReady, 1));
    await soon(async () => assert.equal((await statusOf(statefulSets, 'store')).readyReplicas, 1));
  });
});

test('an example whose webhook never answers is named, and left out', { skip }, async () => {
  const webhook = {
    name: 'operand.example.com',
    clientConfig: { service: { namespace, name: 'operand' } },
    rules: [{ apiGroups: ['herald.example.com'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['notices'] }],
    matchConditions: [{ name: 'one', expression: 'object.metadata.name == "locked"' }],
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
  };
  const configuration = {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: 'operand' },
    webhooks: [webhook],
  };
  const said = [];
  const lab = await startLab({
    topology: 'single',
    real: [{ checkout: OURS, binary: join(OURS, 'herald.cjs') }],
    inputs: [scratch({ 'webhook.json': JSON.stringify(configuration) })],
    progress: (line) => said.push(line),
  });
  await lab.stop();
  assert.match(said.join('\n'), /Waiting for a webhook.*locked[^]*example is left out.*locked.*operand\.example\.com/);
});

test('an operator with only a kustomize tree gets a plan', { skip: skip || needs('kubectl').skip }, async () => {
  const cases = join(ROOT, 'selftest/cases/operators');
  const real = `${cases}/kettle-kustomize=${cases}/kettle/manager.cjs`;
  const ended = await cli(['sweep', 'kettle', '--lab', '--real', real, '--topology', 'single', '--dry-run', '--json']);
  assertExit(ended, 0);
  assert.ok(
    JSON.parse(ended.stdout).cases.some(({ object }) => object === 'ConfigMap kettle/sound'),
    ended.stdout,
  );
});
