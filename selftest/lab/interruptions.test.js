import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { configMaps, events, leases, resource, secrets } from '../../dist/core/kube/resources.js';
import { assertExit, cli, configWith, run, startRun } from '../support/cli.js';
import { collectSecrets, outputsOf } from '../support/leaks.js';
import {
  audited,
  configMap,
  CONFIRM,
  JOURNAL,
  JOURNAL_HOME,
  OPERAND,
  secret,
  soon,
  testLab,
} from '../support/test-lab.js';

const PASSWORD = 'correct horse battery';
const HOSTILE = '</script>]]> `id` $(id) \u001b[2J\u001b]0;x\u0007';
const TOKEN = secret('localhost-recovery-client-token');
const OPERATOR = { resource: resource('operator.openshift.io/v1', 'KubeControllerManager'), name: 'cluster' };
const HOLDING = /hold +done +Patch Secret \S+\/localhost-recovery-client-token/;

/** Makes one change of each kind, and then waits for the test to end it. */
const spec = `
scenario('hold', { title: 'holds', allow: { conditions: ['RevisionControllerDegraded'] } }, async ({ cluster, disrupt }) => {
  const operator = cluster.controllerManager;
  await disrupt.setLogLevel(operator, 'Debug');
  await disrupt.delete(operator.secret('password'));
  await disrupt.create(operator.configMap('extra'), { data: { a: 'b' } });
  await disrupt.patch(operator.secret('localhost-recovery-client-token'), { immutable: true, data: { token: '' } });
  await expect(operator.configMap('extra')).always('to stay', ({ data }) => data?.a === 'b', { for: '3m' });
});
scenario('later', { title: 'never starts' }, async ({ cluster, disrupt }) => {
  await disrupt.delete(cluster.controllerManager.secret('csr-signer'));
});`;

let lab, leaks, flags;
before(async () => {
  lab = await testLab();
  await lab.client.create(secrets, {
    metadata: { name: 'password', namespace: OPERAND },
    data: { password: btoa(PASSWORD) },
  });
  leaks = await collectSecrets(lab);
  flags = [...lab.flags, ...CONFIRM, ...configWith({ spec, deadlines: { lease: '6s' } })];
});
after(async () => {
  leaks.stop();
  await lab.stop();
});

async function hold() {
  const running = startRun(['hold', 'later', ...flags]);
  await running.until(HOLDING);
  return running;
}

/** Quotes secrets where a cluster might: in an Event and in an annotation. */
async function tellSecrets() {
  const { headers } = await lab.connection.credentials(false);
  const told = `${PASSWORD} ${btoa(PASSWORD)} ${Object.values(headers)[0].slice(7)} ${(await lab.client.get(secret('csr-signer'))).data['tls.key']}`;
  const involvedObject = { kind: 'Secret', namespace: OPERAND, name: 'password' };
  const event = {
    involvedObject,
    type: 'Warning',
    reason: 'Told',
    count: 1,
    lastTimestamp: new Date().toISOString(),
    message: `${HOSTILE} ${told}`,
  };
  await lab.client.create(events, { metadata: { generateName: 'told-', namespace: OPERAND }, ...event });
  await lab.client.patch(configMap('extra'), { metadata: { annotations: { told } } });
}

async function assertAsBefore({ logLevel = 'Normal', password = PASSWORD } = {}) {
  const token = await lab.client.get(TOKEN);
  assert.deepEqual([Boolean(token.data?.token), token.immutable], [true, undefined]);
  assert.equal((await lab.client.get(OPERATOR)).spec.operatorLogLevel, logLevel);
  assert.equal(atob((await lab.client.get(secret('password'))).data.password), password);
  assert.equal(await lab.client.get(configMap('extra')), undefined);
  await soon(async () => assert.equal(await lab.client.get(JOURNAL_HOME), undefined));
}

for (const signals of [['SIGINT'], ['SIGTERM'], ['SIGHUP'], ['SIGINT', 'SIGTERM']]) {
  test(`${signals.join(' then ')}: undoes, writes the reports, exits 130 and leaks nothing`, async () => {
    const running = await hold();
    await tellSecrets();
    for (const signal of signals) running.child.kill(signal);
    const ended = await running.finished();
    assertExit(ended, 130);
    assert.deepEqual(
      ended.results.scenarios.map(({ verdict, cleanup }) => [verdict, cleanup]),
      [
        ['inconclusive', 'repaired'],
        ['inconclusive', 'clean'],
      ],
    );
    for (const file of ['index.html', 'recovery-summary.html', 'junit_recovery.xml', 'verification.md'])
      assert.ok(existsSync(join(ended.out, file)), file);
    await assertAsBefore();
    await leaks.assertAbsentFrom(ended);
  });
}

test('a failing run leaks nothing, and an Event stays text in its every output', async () => {
  const running = await hold();
  await tellSecrets();
  await lab.client.patch(configMap('extra'), { data: { a: 'changed' } });
  const ended = await running.finished();
  assertExit(ended, 1);
  assert.equal(ended.of.later.verdict, 'blocked');
  await leaks.assertAbsentFrom(ended);
  assert.match(JSON.stringify(ended.of.hold.evidence), /<\/script>]]> `id` \$\(id\) .*\[redacted]/);
  for (const [name, text] of outputsOf(ended)) {
    assert.ok(!text.includes('\u001b[2J') && !text.includes('\u0007'), `${name} holds an escape`);
    if (/^[^/]*\.(html|xml)$/.test(name)) assert.ok(!text.includes('</script>]]>'), `${name} holds markup`);
  }
  await assertAsBefore();
});

test('a live run keeps others out; a dead one blocks until restore, which spares later changes', async () => {
  const running = await hold();
  const stored = await Promise.all(
    [secrets, configMaps].map(async (kind) => (await lab.client.list({ resource: kind, namespace: JOURNAL })).items),
  );
  const [inSecrets, inConfigMaps] = stored.map((items, index) =>
    items.map(({ data }) => (index === 0 ? atob(data['entry.json']) : JSON.stringify(data))).join(),
  );
  assert.ok(
    inSecrets.includes(btoa(PASSWORD)) && !inConfigMaps.includes(btoa(PASSWORD)),
    "a Secret's backup is a Secret",
  );
  assert.doesNotMatch(inSecrets + inConfigMaps, /"token\\?":\\?"\w/, 'no token is copied');

  const second = await run(['csr-signer-delete', ...flags]);
  assertExit(second, 3);
  assert.match(second.results.reason, /Another run .* holds the Lease/);
  assertExit(await cli(['restore', ...lab.flags, ...CONFIRM]), 3);

  running.child.kill('SIGKILL');
  await running.done;
  const blocked = await soon(async () => {
    const ended = await audited(lab, () => run(['csr-signer-delete', ...flags]));
    assert.match(
      ended.results.reason,
      /An earlier run left 4 changes .* run: ocp-recovery restore --confirm ocp-recovery-lab/,
    );
    return ended;
  });
  assert.deepEqual([blocked.code, blocked.writes], [3, []]);

  await lab.client.patch(OPERATOR, { spec: { operatorLogLevel: 'Trace' } });
  await lab.client.create(secrets, {
    metadata: { name: 'password', namespace: OPERAND },
    data: { password: btoa('regenerated') },
  });
  const restored = await cli(['restore', ...lab.flags, ...CONFIRM]);
  assertExit(restored, 0);
  assert.match(restored.stdout, /Left spec.operatorLogLevel .* alone/);
  await assertAsBefore({ logLevel: 'Trace', password: 'regenerated' });
});

test('a run that loses its Lease stops writing', async () => {
  const running = startRun([
    'token-blank-loop',
    ...lab.flags,
    ...CONFIRM,
    ...configWith({ deadlines: { repeatInterval: '300ms' } }),
  ]);
  await running.until(/done +Expect the cluster to be healthy/);
  await soon(async () => assert.ok(await lab.client.get(secret('undo-00001', JOURNAL))));
  await lab.client.patch(
    { resource: leases, namespace: JOURNAL, name: 'ocp-recovery' },
    { spec: { holderIdentity: 'someone else' } },
  );
  const ended = await audited(lab, () => running.finished());
  assertExit(ended, 4);
  assert.match(ended.of['token-blank-loop'].reason, /lost its Lease/);
  // One write may have been on its way, and a renewal is how the loss can come to light.
  assert.ok(
    ended.writes.filter((write) => !write.startsWith('patch /apis/coordination')).length <= 1,
    ended.writes.join('\n'),
  );
});
