import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { assertExit, cli, configWith, isolated, run } from './support/cli.js';
import { kubeconfigOf, startProxy } from './support/proxy.js';
import { scratch, scratchFile } from './support/scratch.js';
import { CONFIRM, configMap, testLab } from './support/test-lab.js';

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

  assertExit(ended, 0);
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
