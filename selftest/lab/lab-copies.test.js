import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, before, test } from 'node:test';
import { Client } from '../../dist/core/kube/client.js';
import { configMaps, leases, pathOf, pods, secrets } from '../../dist/core/kube/resources.js';
import { startLab } from '../../dist/lab/index.js';
import { requireNamespaces } from '../../dist/lab/node/isolation/namespaces.js';
import { ROOT } from '../support/needs.js';
import { configMap, OPERAND, soon } from '../support/test-lab.js';

const OURS = join(ROOT, 'selftest/support/greeter-operator');
const skip = await requireNamespaces().then(
  () => false,
  ({ message }) => message,
);
const real = { real: [{ checkout: OURS, binary: join(OURS, 'greeter.cjs') }], inputs: [join(OURS, 'inputs')] };

const connect = (connection) => new Client(connection, { timeout: 20_000, retryFor: 60_000 });
const versionsIn = async (client) => {
  const lists = await Promise.all([pods, configMaps, secrets].map((resource) => client.list({ resource })));
  return lists
    .flatMap(({ items }) => items.map(({ metadata }) => metadata))
    .filter(({ namespace }) => namespace.startsWith('openshift-'))
    .map(({ namespace, name, resourceVersion }) => `${namespace}/${name} ${resourceVersion}`);
};
const holdersIn = async (client) =>
  (await client.list({ resource: leases })).items
    .filter(({ metadata }) => !metadata.name.startsWith('apiserver-'))
    .map(({ spec }) => spec.holderIdentity);

let original, image, versions, holders;
let [copies, clients] = [[], []];

before(async () => {
  original = await startLab({ topology: 'single', fault: 'owned-config-not-restored', ...(!skip && real) });
  const client = connect(original.connection);
  [versions, holders] = [await versionsIn(client), await holdersIn(client)];
  client.close();
  image = await original.snapshot();
  copies = await Promise.all([image.start(), image.start()]);
  clients = copies.map(({ connection }) => connect(connection));
  await image.dispose();
});
after(async () => {
  for (const client of clients) client.close();
  await Promise.all([original, ...copies].map((lab) => lab?.stop()));
  await image?.dispose();
});

test('a copy starts with new leaders, and with no pod, ConfigMap or Secret changed', async () => {
  for (const client of clients) {
    const successors = await holdersIn(client);
    assert.equal(successors.filter((holder) => holder && !holders.includes(holder)).length, holders.length);
    assert.deepEqual(await versionsIn(client), versions);
  }
});

test('the original is gone, and an image that was disposed of starts no more', async () => {
  assert.equal(existsSync(dirname(original.auditLog)), false);
  await assert.rejects(original.snapshot(), /has been stopped/);
  await assert.rejects(image.start(), /disposed of/);
});

test('each copy has its own data, token and audit log', async () => {
  await clients[0].create(configMaps, { metadata: { namespace: 'default', name: 'only-here' } });
  assert.equal(await clients[1].get(configMap('only-here', 'default')), undefined);
  const crossed = connect({ ...copies[0].connection, server: copies[1].connection.server });
  await assert.rejects(
    crossed.list({ resource: pods }).finally(() => crossed.close()),
    /401/,
  );
  const creations = ({ auditLog }) => readFileSync(auditLog, 'utf8').match(/"verb":"create".*only-here/g)?.length ?? 0;
  await soon(() => assert.deepEqual(copies.map(creations), [1, 0]));
  for (const [index, client] of clients.entries()) {
    const { metadata } = await client.get(configMap('ocp-recovery-lab', 'kube-public'));
    assert.equal(metadata.annotations['ocp-recovery/audit-log'], copies[index].auditLog);
  }
});

test("a copy's stand-ins carry on, with the fault and the logs of finished pods", async () => {
  const [client] = clients;
  const pod = (name) => ({ resource: pods, namespace: OPERAND, name });
  assert.match(await client.text('GET', `${pathOf(pod('installer-1-master-0'))}/log`), /Writing static pod manifest/);
  await client.delete(pod('kube-controller-manager-master-0'), { gracePeriodSeconds: 0 });
  for (const name of ['recycler-config', 'config']) await client.delete(configMap(name));
  await soon(async () =>
    assert.ok((await client.get(configMap('config'))) && (await client.get(pod('kube-controller-manager-master-0')))),
  );
  assert.equal(await client.get(configMap('recycler-config')), undefined);
});

test("a copy's real operator carries on, with what its init container left", { skip }, async () => {
  const [, client] = clients;
  const namespace = 'openshift-greeter';
  await client.delete(configMap('greeting', namespace));
  await soon(async () => assert.equal((await client.get(configMap('greeting', namespace)))?.data.text, 'hello, world'));
  const [{ metadata }] = (await client.list({ resource: pods, namespace })).items;
  const log = await client.text('GET', `${pathOf({ resource: pods, ...metadata })}/log?container=operator`);
  assert.equal(JSON.parse(log.split('\n')[0]).note, 'prepared\n');
});
