import assert from 'node:assert/strict';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { redact } from '../../dist/core/history/redact.js';
import { Scrubber } from '../../dist/core/history/scrubber.js';
import { configMaps, events, pods, resource } from '../../dist/core/kube/resources.js';
import { Watch } from '../../dist/core/kube/watch.js';
import { assertExit, cli, configWith, isolated, run, start } from '../support/cli.js';
import { fill, refTo } from '../support/contents.js';
import { outputsOf } from '../support/leaks.js';
import { scratch } from '../support/scratch.js';
import { CONFIRM, JOURNAL, OPERAND, soon, testLab } from '../support/test-lab.js';

const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const ROUTE_KEY = privateKey.export({ type: 'pkcs8', format: 'pem' });
/** None has a form that gives it away. */
const PLANTED = {
  proxy: 'plum-orchard',
  env: 'pear-orchard',
  client: 'lime-orchard',
  otherClient: 'date-orchard',
  bearer: 'k1wi-orchard',
  unknownField: 'sloe-orchard',
  routeKey: ROUTE_KEY.split('\n')[2],
};
const PROXY = `http://admin:${PLANTED.proxy}@proxy.example.test:3128`;

const spec = `scenario('touch', { title: 'touches what holds credentials' }, async ({ cluster, disrupt }) => {
  const app = cluster.object({ apiVersion: 'apps/v1', kind: 'Deployment', namespace: 'shop', name: 'app' });
  const client = cluster.object({ apiVersion: 'oauth.openshift.io/v1', kind: 'OAuthClient', name: 'named' });
  const route = cluster.object({ apiVersion: 'route.openshift.io/v1', kind: 'Route', namespace: 'shop', name: 'shop' });
  await disrupt.create(cluster.controllerManager.configMap('marker'), {});
  await disrupt.patch(app, [{ op: 'replace', path: '/spec/template/spec/containers/0/env/0/value', value: 'wrong' }]);
  await disrupt.patch(client, { secret: 'wrong' });
  await disrupt.patch(route, { spec: { connection: 'wrong' } });
  await disrupt.delete(route);
  await expect(cluster.namespace('shop').pods).always('to be watched', () => true, { for: '1s' });
});`;

async function define(client, apiVersion, kind, scope) {
  const [defined, [group]] = [resource(apiVersion, kind), apiVersion.split('/')];
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await client.create(resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), {
    metadata: { name: `${defined.plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural: defined.plural },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  });
  await soon(() => client.list({ resource: defined }));
  return defined;
}

async function plant({ client }) {
  const containers = [{ name: 'main', image: 'app', env: [{ name: 'DSN', value: PLANTED.env }] }];
  const template = { metadata: { labels: { app: 'app' } }, spec: { containers } };
  const selector = { matchLabels: { app: 'app' } };
  await fill(client, 'shop', [
    { kind: 'Deployment', metadata: { name: 'app' }, spec: { replicas: 0, selector, template } },
  ]);
  const clients = await define(client, 'oauth.openshift.io/v1', 'OAuthClient', 'Cluster');
  await client.create(clients, { metadata: { name: 'named' }, secret: PLANTED.client });
  await client.create(clients, { metadata: { name: 'other' }, secret: PLANTED.otherClient });
  const routes = await define(client, 'route.openshift.io/v1', 'Route', 'Namespaced');
  const route = { tls: { key: ROUTE_KEY }, connection: PLANTED.unknownField };
  await client.create(routes, { metadata: { name: 'shop', namespace: 'shop' }, spec: route });

  const operator = { resource: resource('operator.openshift.io/v1', 'KubeControllerManager'), name: 'cluster' };
  await client.patch(operator, {
    spec: { observedConfig: { targetconfigcontroller: { proxy: { HTTPS_PROXY: PROXY } } } },
  });
  await client.create(events, {
    metadata: { name: 'proxy', namespace: OPERAND },
    involvedObject: { kind: 'Deployment', namespace: OPERAND, name: 'operator' },
    reason: 'ObserveProxyConfig',
    message: `proxy changed to map[HTTPS_PROXY:${PROXY}]`,
  });

  const pod = { resource: pods, namespace: 'shop', name: 'dying' };
  await soon(() =>
    client.create(pods, {
      metadata: { name: 'dying', namespace: 'shop' },
      spec: { containers },
    }),
  );
  await soon(async () => assert.ok((await client.get(pod)).status.containerStatuses?.[0].ready));
  const terminated = { exitCode: 1, message: `last words: bearer ${PLANTED.bearer}` };
  const status = { name: 'main', image: 'app', imageID: '', ready: false, restartCount: 0, state: { terminated } };
  await client.patch(pod, { status: { containerStatuses: [status] } }, { subresource: 'status' });
  return { resource: routes, namespace: 'shop', name: 'shop' };
}

test('on a cluster', async (t) => {
  const lab = await testLab({ topology: 'single' });
  t.after(() => lab.stop());
  const route = await plant(lab);

  await t.test('planted credentials are in no output and in no ConfigMap of the journal', async () => {
    const stored = [];
    const change = (_, map) => stored.push(['a ConfigMap of the journal', JSON.stringify(map)]);
    const watch = new Watch(lab.client, { resource: configMaps, namespace: JOURNAL }, { change }, 60_000);
    await watch.start();
    const ended = await run([
      'touch',
      ...lab.flags,
      ...CONFIRM,
      ...configWith({ spec, deadlines: { quiet: '200ms' } }),
    ]);
    watch.stop();
    assertExit(ended, 0);
    const outputs = [...outputsOf(ended), ...stored];
    for (const [name, text] of outputs)
      for (const [place, value] of Object.entries(PLANTED)) assert.ok(!text.includes(value), `${name} holds ${place}`);

    const [, recording] = outputs.find(([name]) => name.endsWith('.jsonl.gz'));
    for (const seen of ['http://[redacted]@proxy.example.test', 'bearer [redacted]', '"name":"other"'])
      assert.ok(recording.includes(seen), `the recording shows ${seen}`);
    assert.deepEqual((await lab.client.get(route)).spec, { tls: { key: ROUTE_KEY }, connection: PLANTED.unknownField });
    const app = await lab.client.get(refTo('shop', 'Deployment', 'app'));
    assert.equal(app.spec.template.spec.containers[0].env[0].value, PLANTED.env);
  });

  await t.test('a refusal that quotes the stored object loses it', async () => {
    const refusals = [
      lab.client.patch(refTo('shop', 'Deployment', 'app'), { spec: { replicas: 'many' } }),
      lab.client.patch({ resource: pods, namespace: 'shop', name: 'dying' }, [
        { op: 'remove', path: '/spec/containers/0/env' },
      ]),
    ];
    for (const { reason } of await Promise.allSettled(refusals)) {
      assert.ok(reason.message.includes(PLANTED.env), reason.message);
      assert.ok(!new Scrubber().scrub(reason.message).includes(PLANTED.env), reason.message);
    }
  });

  await t.test("SIGKILL leaves no scratch folder with the spec's source", async () => {
    const [out, TMPDIR] = [scratch(), scratch()];
    const waiting = `scenario('wait', { title: 'waits', readOnly: true }, ({ cluster }) =>
      expect(cluster.namespace('shop').pods).always('to be watched', () => true, { for: '3m' }));`;
    const running = start(['run', 'wait', ...lab.flags, '--out', out, ...configWith({ spec: waiting })], {
      env: isolated({ TMPDIR }),
    });
    await running.until(/wait +begins/);
    assert.equal(readdirSync(TMPDIR).length, 1);
    running.child.kill('SIGKILL');
    await soon(() =>
      assert.deepEqual([...readdirSync(TMPDIR), ...readdirSync(out).filter((name) => name !== 'recordings')], []),
    );
  });
});

test('what a recording leaves out of an object still tells equal from different', () => {
  const scrubber = new Scrubber();
  const widget = (spec, status) =>
    redact({ apiVersion: 'a.test/v1', kind: 'Widget', metadata: { name: 'w' }, spec, status }, scrubber);
  const { contentDigest, spec } = widget({ replicas: 2, colour: 'red' });
  assert.deepEqual(spec, { replicas: 2 });
  assert.equal(widget({ replicas: 2, colour: 'red' }, { note: 'changed' }).contentDigest, contentDigest);
  assert.notEqual(widget({ replicas: 2, colour: 'blue' }).contentDigest, contentDigest);
});

test('credentials are hidden in text, and names and addresses are not', () => {
  const scrubber = new Scrubber();
  const secretLike = [
    'https://u:S3cr/et!@host',
    'u:S3cr-et@proxy:3128',
    'BEARER S3cr-et-1',
    '--password=S3cr',
    '{"clientSecret":"S3cr-et"}',
    'db_token=S3cr-et',
  ];
  for (const text of secretLike) assert.doesNotMatch(scrubber.scrub(`saw ${text} here`), /S3cr/, text);
  const ordinary =
    'https://quay.io:443/a@sha256:9f86 quay.io/a:v1@sha256:9f86 no bearer token; get secret: secrets "a" not found secret="ns/csr-signer"';
  assert.equal(scrubber.scrub(ordinary), ordinary);
  redact({ kind: 'Proxy', metadata: { name: 'cluster' }, spec: { httpProxy: PROXY } }, scrubber);
  assert.equal(scrubber.scrub(`- "${PLANTED.proxy}",`), '- "[redacted]",');
});

test("another tool's files in --out are neither replaced nor removed", async () => {
  const allure = {
    [`allure-results/${randomUUID()}-result.json`]: '{"name":"theirs: a test"}',
    [`allure-results/${randomUUID()}-attachment.txt`]: 'theirs',
  };
  const assertHolds = (out, files) => {
    for (const [name, content] of Object.entries(files)) assert.equal(readFileSync(join(out, name), 'utf8'), content);
  };
  const ours = scratch(allure);
  for (const attempt of ['first', 'second']) {
    const { output } = await cli(['run', '--out', ours]);
    assert.doesNotMatch(output, /did not write/, attempt);
    assertHolds(ours, allure);
  }
  assert.equal(
    readdirSync(join(ours, 'allure-results')).filter((name) => name.endsWith('-result.json')).length > 1,
    true,
  );

  const files = { ...allure, 'index.html': '<title>Coverage</title>', 'results.json': '{"format":1}' };
  const theirs = scratch(files);
  for (const command of [
    ['run', '--lab'],
    ['report', ours],
  ]) {
    const refused = await cli([...command, '--out', theirs]);
    assertExit(refused, 2);
    assert.match(refused.stderr, /holds results.json, index.html, which ocp-recovery did not write/);
    assertHolds(theirs, files);
  }
});
