import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { configMaps, namespaces, resource } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, resultsIn, run, start, startRun } from '../support/cli.js';
import { defineKind } from '../support/contents.js';
import { outputsOf } from '../support/leaks.js';
import { startProxy } from '../support/proxy.js';
import { scratch } from '../support/scratch.js';
import { audited, CONFIRM, OPERAND, secret, soon, testLab } from '../support/test-lab.js';

let lab;
before(async () => (lab = await testLab({ topology: 'single' })));
after(() => lab.stop());

test("a plan reads no tenant's namespace, and leaves out a kind whose list fails", async (t) => {
  await lab.client.create(namespaces, { metadata: { name: 'tenant' } });
  await defineKind(lab.client, 'Broken');
  const proxy = await startProxy(lab);
  t.after(() => proxy.close());
  proxy.before = ({ url }) => (url.includes('/brokens') ? 500 : undefined);
  const ended = await audited(lab, () =>
    cli(['sweep', 'kube-controller-manager', '--dry-run', '--json', ...proxy.flags]),
  );
  assertExit(ended, 0);
  assert.match(
    JSON.parse(ended.stdout).spared.find(({ object }) => object.startsWith('Brokens')).reason,
    /could not be listed/,
  );
  const secretLists = ended.requests.filter(
    ({ verb, objectRef }) => verb === 'list' && objectRef.resource === 'secrets',
  );
  assert.ok(secretLists.length > 0);
  assert.deepEqual(
    secretLists.filter(({ objectRef }) => !objectRef.namespace || objectRef.namespace === 'tenant'),
    [],
  );
});

test('a ConfigMap that nobody disturbs is recorded as digests', async () => {
  const data = { 'app.ini': '[db]\npassword = xyzzy1', DB_PASS: 'plugh2' };
  await lab.client.create(configMaps, { metadata: { name: 'bystander', namespace: OPERAND }, data });
  const spec = `scenario('looks', { title: 'looks', readOnly: true, disturbs: ['kube-controller-manager'] }, ({ cluster }) => expect(cluster).toKeep('no-crash-loop'));`;
  const ended = await run(['looks', ...lab.flags, ...configWith({ spec })]);
  assertExit(ended, 0);
  const outputs = outputsOf(ended);
  assert.ok(outputs.some(([, text]) => text.includes('"DB_PASS":"redacted:')));
  for (const [name, text] of outputs) assert.doesNotMatch(text, /xyzzy1|plugh2/, name);
});

test('restore outwaits an API server that is away, and finishes a rotation of the signing key that was cut short', async (t) => {
  const active = secret('bound-service-account-signing-key', 'openshift-kube-apiserver');
  const server = { resource: resource('operator.openshift.io/v1', 'KubeAPIServer'), name: 'cluster' };
  const { data } = await lab.client.get(active);
  const running = startRun([
    'signing-key-rotation',
    '--irreversible',
    ...lab.flags,
    ...CONFIRM,
    ...configWith({ deadlines: { lease: '3s' } }),
  ]);
  await running.until(/done +Delete Secret \S+next-bound/);
  running.child.kill('SIGKILL');
  await running.done;

  const proxy = await startProxy(lab);
  t.after(() => proxy.close());
  proxy.before = () => 503;
  const restoring = start(['restore', ...proxy.flags, ...CONFIRM]);
  await restoring.until(/Waiting up to .* for the API server/);
  proxy.before = () => undefined;
  const restored = await restoring.done;
  assertExit(restored, 0);
  assert.match(restored.stdout, /so that the new key signs/);
  assert.notDeepEqual((await lab.client.get(active)).data, data);
  assert.match((await lab.client.get(server)).spec.forceRedeploymentReason, /a new signing key/);
});

/** The process ids of the children of a process. */
const childrenOf = (pid) => readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
const descendantsOf = (pid) => childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);

test('a case whose lab crashes gets another, is inconclusive if that crashes too, and the operator is not blamed', async () => {
  const out = scratch();
  const flags = [
    '--lab',
    '--topology',
    'single',
    '--workers',
    '1',
    '--fault',
    'csr-signer-not-restored',
    ...configWith({ deadlines: { heal: '2m', nudge: '2m' } }),
  ];
  const sweeping = start([
    'sweep',
    'kube-controller-manager',
    ...flags,
    '--only',
    `${OPERAND}/csr-signer delete`,
    '--out',
    out,
  ]);
  const isEtcd = (pid) => readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === 'etcd';
  for (const waiting of [/it is missing/, /INCONCLUSIVE[^]*it is missing/]) {
    await sweeping.until(waiting);
    process.kill(
      Number(await soon(() => descendantsOf(sweeping.child.pid).find(isEtcd) ?? assert.fail('no etcd'))),
      'SIGKILL',
    );
  }
  assertExit(await sweeping.done, 3);
  const [{ verdict, reason }] = resultsIn(out).scenarios;
  assert.equal(verdict, 'inconclusive');
  assert.match(reason, /The lab has crashed/);
});
