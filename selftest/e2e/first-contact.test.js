import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { resource } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, isolated, run } from '../support/cli.js';
import { kubeconfigOf, startProxy } from '../support/proxy.js';
import { scratch, scratchFile } from '../support/scratch.js';
import { CONFIRM, configMap, testLab } from '../support/test-lab.js';

let lab, ca, withoutAuthority;

before(async () => {
  lab = await testLab({ topology: 'single' });
  const credentials = await lab.connection.credentials(false);
  ca = credentials.ca;
  const token = credentials.headers.authorization.replace('Bearer ', '');
  const kubeconfig = kubeconfigOf({ server: lab.connection.server }, { token });
  withoutAuthority = ['--kubeconfig', scratchFile('kubeconfig', JSON.stringify(kubeconfig))];
});
after(() => lab.stop());

test("a kubeconfig without an authority relies on the system's trust store", async () => {
  const store = scratch({ 'lab.pem': ca });
  const checkWith = (variables) => cli(['check', ...withoutAuthority], { env: isolated(variables) });
  const [file, folder, neither] = await Promise.all([
    checkWith({ SSL_CERT_FILE: join(store, 'lab.pem') }),
    checkWith({ SSL_CERT_DIR: store }),
    checkWith({}),
  ]);
  assertExit(file, 0);
  assertExit(folder, 0);
  assert.notEqual(neither.code, 0);
  assert.match(neither.stderr, /certificate/);
});

test('401s that pass, as while oauth-apiserver rolls, stop neither a step nor its undo', async (t) => {
  const proxy = await startProxy(lab);
  t.after(() => proxy.close());
  const ref = configMap('settings', 'default');
  await lab.client.create(ref.resource, {
    metadata: { namespace: 'default', name: 'settings' },
    data: { mode: 'good' },
  });
  const spec = `
    scenario('own', { title: 'a value is changed', expected: '1m' }, async ({ cluster, disrupt }) => {
      const settings = cluster.namespace('default').configMap('settings');
      await disrupt.patch(settings, { data: { mode: 'bad' } });
      await expect(settings).eventually('to be bad', ({ data }) => data?.mode === 'bad');
    });`;

  const refused = new Set();
  let isRolling = false;
  proxy.before = (request) => {
    const write = request.body.includes('bad') ? 'step' : 'undo';
    if (request.isDisturbance && request.url.includes('settings') && !refused.has(write)) {
      refused.add(write);
      isRolling = true;
      proxy.cut(request);
      void setTimeout(2000).then(() => (isRolling = false));
    }
    return isRolling ? 401 : undefined;
  };
  const ended = await run(['own', ...proxy.flags, ...CONFIRM, ...configWith({ spec })]);

  assert.deepEqual(new Set(ended.of.own.steps.map(({ outcome }) => outcome)), new Set(['done']), ended.output);
  assert.equal(ended.of.own.cleanup, 'clean');
  assert.deepEqual([...refused], ['step', 'undo']);
  assert.deepEqual((await lab.client.get(ref)).data, { mode: 'good' });
});

test('credentials that never worked are refused at once', async (t) => {
  const proxy = await startProxy(lab);
  t.after(() => proxy.close());
  const urls = [];
  proxy.before = ({ url }) => (urls.push(url), 401);
  const ended = await cli(['check', ...proxy.flags]);
  assert.match(ended.stderr, /does not accept the kubeconfig's credentials/);
  assert.deepEqual(urls, [...new Set(urls)], 'no request is repeated');
});

test('a cluster that is encrypted with KMS is not forced to rotate', async () => {
  // Otherwise the lab's API server would restart in order to encrypt.
  const operator = { resource: resource('operator.openshift.io/v1', 'KubeAPIServer'), name: 'cluster' };
  await lab.client.patch(operator, { spec: { managementState: 'Unmanaged' } });
  await lab.client.patch(
    { resource: resource('config.openshift.io/v1', 'APIServer'), name: 'cluster' },
    { spec: { encryption: { type: 'KMS' } } },
  );
  const { stdout } = await cli([
    'run',
    'encryption-key-rotation',
    ...lab.flags,
    ...CONFIRM,
    '--irreversible',
    '--dry-run',
  ]);
  assert.match(stdout, /not-applicable: This cluster is encrypted with KMS/);
});

test('outside a lab, signing-key-held-empty runs only when it is named', async () => {
  const plan = async (name) =>
    (await cli(['run', name, ...lab.flags, ...CONFIRM, '--irreversible', '--dry-run'])).stdout;
  const HOLD = /Empty the next signing key/;
  assert.match(await plan('1900635'), HOLD);

  await lab.client.delete(configMap('ocp-recovery-lab', 'kube-public'));
  const byBug = await plan('1900635');
  assert.doesNotMatch(byBug, HOLD);
  assert.match(byBug, /runs only when it is named: ocp-recovery run signing-key-held-empty/);
  assert.match(await plan('signing-key-held-empty'), HOLD);
});
