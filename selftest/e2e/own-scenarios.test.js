import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { configMaps, namespaces, resource, secrets } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, run } from '../support/cli.js';
import { collectSecrets } from '../support/leaks.js';
import { audited, configMap, CONFIRM, JOURNAL, OPERAND, soon, testLab } from '../support/test-lab.js';

const OCTOPUS = { resource: resource('example.test/v1', 'Octopus', 'octopodes'), namespace: 'shop', name: 'one' };

const spec = `
const settings = (cluster) => cluster.namespace('shop').configMap('settings');
const countsWrites = { id: 'counts-writes', start: () => {
  let writes = 0;
  return { observe: (entry) => { if ('write' in entry) writes++; }, finish: () => ({ verdict: 'passed', message: writes + ' writes' }) };
} };

scenario('custom', { title: 'a custom resource', checks: [countsWrites] }, async ({ cluster, disrupt }) => {
  const where = { apiVersion: 'example.test/v1', kind: 'Octopus', namespace: 'shop' };
  const octopus = cluster.object({ ...where, name: 'one' });
  await expect(cluster.objects(where)).toChangeAtMost(2, { for: '0s', during: async () => {
    await disrupt.patch(octopus, { spec: { arms: 7, extra: { colour: 'red' } } });
    await disrupt.patch(octopus, [{ op: 'replace', path: '/spec/arms', value: 6 }]);
  } });
  await expect(octopus).eventually('to have six arms', (now, before) => now.spec.arms === 6 && before.spec.arms === 8);
  expect((await octopus.read()).spec.arms).toBe(6);
});
scenario('refused-patch', { title: 'a 422 that quotes a Secret' }, async ({ cluster, disrupt }) => {
  await disrupt.patch(cluster.namespace('shop').secret('key'), { data: { other: 5 } });
});
scenario('asserts-nothing', { title: 'only disturbs' }, async ({ cluster, disrupt }) => {
  await disrupt.patch(settings(cluster), { data: { mode: 'b' } });
});
scenario('disturbs-nothing', { title: 'only expects' }, async ({ cluster }) => {
  await expect(settings(cluster)).toHaveValue('mode');
});
scenario('misses', { title: 'its target is absent' }, async ({ cluster, disrupt }) => {
  await disrupt.delete(cluster.namespace('shop').configMap('absent'));
});
scenario('throws', { title: 'has a bug of its own', readOnly: true }, async () => { throw new TypeError('oops'); });
scenario('no-such-kind', { title: 'needs another cluster', readOnly: true }, async ({ cluster }) => {
  await cluster.object({ apiVersion: 'example.test/v1', kind: 'Squid', name: 'one' }).read();
});
scenario('overruns', { title: 'takes too long', limit: '1s' }, async ({ cluster, disrupt }) => {
  await disrupt.patch(settings(cluster), { data: { mode: 'b' } });
  await expect(settings(cluster)).eventually('to mend itself', ({ data }) => data.mode === 'a', { within: '1m' });
});
scenario('plain-value', { title: 'a matcher fails', readOnly: true }, async ({ cluster }) => {
  expect((await cluster.namespace('shop').secret('key').read()).data.key).toBe('guess');
});
scenario('unawaited', { title: 'forgets to await', readOnly: true }, async ({ cluster }) => {
  void expect(settings(cluster)).eventually('to be odd', () => false, { within: '1s' });
  await expect(settings(cluster)).toHaveValue('mode');
});
scenario('blink', { title: 'a state that lasts an instant' }, async ({ cluster, disrupt }) => {
  await expect(settings(cluster)).always('to stay in mode a', ({ data }) => data.mode === 'a', { during: async () => {
    await disrupt.patch(settings(cluster), { data: { mode: 'b' } });
    await disrupt.patch(settings(cluster), { data: { mode: 'a' } });
  } });
});`;

const EXPECTED = {
  custom: ['passed', /the cluster held .*counts-writes/],
  'refused-patch': ['inconclusive', /answered 422/],
  'asserts-nothing': ['inconclusive', /nothing was seen to react/],
  'disturbs-nothing': ['inconclusive', /disturbed nothing/],
  misses: ['inconclusive', /shop\/absent does not exist/],
  throws: ['inconclusive', /own code threw: oops/],
  'no-such-kind': ['not-applicable', /no Squid/],
  overruns: ['inconclusive', /overall limit of 1 s/],
  'plain-value': ['failed', /guess/],
  unawaited: ['failed', /to be odd within 1 s/],
  blink: ['failed', /to stay in mode a/],
};

let lab;
before(async () => {
  lab = await testLab();
  const version = {
    name: 'v1',
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
  };
  const definition = {
    group: 'example.test',
    scope: 'Namespaced',
    names: { kind: 'Octopus', plural: 'octopodes' },
    versions: [version],
  };
  await lab.client.create(resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition'), {
    metadata: { name: 'octopodes.example.test' },
    spec: definition,
  });
  await lab.client.create(namespaces, { metadata: { name: 'shop' } });
  await lab.client.create(configMaps, { metadata: { name: 'settings', namespace: 'shop' }, data: { mode: 'a' } });
  await lab.client.create(secrets, {
    metadata: { name: 'key', namespace: 'shop' },
    data: { key: btoa('open sesame') },
  });
  await soon(() =>
    lab.client.create(OCTOPUS.resource, { metadata: { name: 'one', namespace: 'shop' }, spec: { arms: 8 } }),
  );
});
after(() => lab.stop());

describe("a user's scenarios", () => {
  let leaks, ended;
  before(async () => {
    leaks = await collectSecrets(lab);
    ended = await run([
      ...Object.keys(EXPECTED),
      ...lab.flags,
      ...CONFIRM,
      ...configWith({ spec, deadlines: { quiet: '1s', preflightQuiet: '0s' } }),
    ]);
  });
  after(() => leaks.stop());

  for (const [id, [verdict, reason]] of Object.entries(EXPECTED)) {
    test(`${id} is ${verdict}`, () => {
      assert.equal(ended.of[id].verdict, verdict, ended.of[id].reason);
      assert.match(ended.of[id].reason, reason);
    });
  }

  test('get their own checks, a timeline and undo without asking', async () => {
    assert.equal(ended.of.custom.findings.find(({ check }) => check === 'counts-writes').message, '2 writes');
    assert.ok(ended.of.custom.timeline);
    assert.deepEqual((await lab.client.get(OCTOPUS)).spec, { arms: 8 });
    assert.deepEqual((await lab.client.get(configMap('settings', 'shop'))).data, { mode: 'a' });
  });

  test('leak no Secret, through an API error or a matcher', () => leaks.assertAbsentFrom(ended));
});

const REFUSED = {
  'a write with no undo': [
    '{}',
    `disrupt.patch(cluster.apiServerConfig, { spec: { encryption: { type: 'aescbc' } } })`,
    /has no undo.*irreversible: true/,
  ],
  'an irreversible step in a reversible scenario': [
    '{}',
    `disrupt.delete(cluster.namespace('shop').secret('key'), { irreversible: true })`,
    /must be declared irreversible/,
  ],
  'a write in a read-only scenario': [
    '{ readOnly: true }',
    `disrupt.delete(cluster.namespace('shop').secret('key'))`,
    /declared readOnly/,
  ],
  'deleting a revision status': [
    `{ irreversible: 'x' }`,
    `disrupt.deleteAll(cluster.controllerManager.configMaps, { irreversible: true })`,
    /No scenario may delete ConfigMap \S+revision-status-/,
  ],
  'planting a signing key': [
    '{}',
    `disrupt.patch(cluster.kubeApiServer.configMap('bound-sa-token-signing-certs'), { data: { 'x.pub': '' } })`,
    /No scenario may patch/,
  ],
  'an unknown check': ['{}', `expect(cluster).toKeep('no-such-check')`, /no check "no-such-check".*no-hot-loop/],
};

for (const [name, [options, step, message]] of Object.entries(REFUSED)) {
  test(`${name} is refused before anything is written`, async () => {
    const config = configWith({
      spec: `scenario('bad', { title: 'bad', ...${options} }, ({ cluster, disrupt }) => ${step});`,
    });
    const ended = await audited(lab, () =>
      cli(['run', 'csr-signer-delete', 'bad', ...lab.flags, ...CONFIRM, '--irreversible', ...config]),
    );
    assertExit(ended, 2);
    assert.match(ended.stderr, message);
    assert.deepEqual(ended.writes, []);
  });
}

test('10,000 unrelated Secrets are never read, lists are paged, and a backup goes when the original is back', async () => {
  const create = (namespace, n) =>
    lab.client.create(secrets, { metadata: { name: `bulk-${n}x`, namespace }, data: { n: btoa(`value number ${n}`) } });
  const fill = (namespace, count) =>
    Promise.all(
      Array.from({ length: 20 }, async (_, first) => {
        for (let n = first; n < count; n += 20) await create(namespace, n);
      }),
    );
  await fill('shop', 10_000);
  await fill(`${OPERAND}-operator`, 300);

  const ended = await audited(lab, () => run(['csr-signer-delete', ...lab.flags, ...CONFIRM]));
  assertExit(ended, 0);
  const reads = ended.requests.filter(({ verb }) => ['list', 'watch'].includes(verb));
  const scopes = new Set(
    reads.filter(({ objectRef }) => objectRef.resource === 'secrets').map(({ objectRef }) => objectRef.namespace),
  );
  assert.deepEqual(
    scopes,
    new Set(['openshift-kube-controller-manager', 'openshift-kube-controller-manager-operator', JOURNAL]),
  );
  for (const { verb, requestURI } of reads) if (verb === 'list') assert.match(requestURI, /[?&]limit=/);
  assert.ok(reads.some(({ requestURI }) => requestURI.includes('continue=')));

  const place = (pattern) => ended.writes.findIndex((write) => pattern.test(write));
  const order = [
    /^create .*journal\/secrets/,
    /^delete .*\/csr-signer$/,
    /^delete .*journal\/secrets/,
    /^delete .*ocp-recovery-probe/,
  ].map(place);
  assert.deepEqual(
    order,
    order.filter((index) => index >= 0).toSorted((a, b) => a - b),
  );
});
