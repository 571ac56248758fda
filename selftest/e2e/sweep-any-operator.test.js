import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { configMaps, services } from '../../dist/core/kube/resources.js';
import { assertExit } from '../support/cli.js';
import { announced } from '../support/dumps.js';
import { playedOperator } from '../support/played-operator.js';
import { sweep } from '../support/sweep.js';
import { CONFIRM, testLab } from '../support/test-lab.js';

/** It keeps two ConfigMaps. Its loop begins in the middle of a sweep, and no restart ends it. */
const wombat = playedOperator('wombat', async (played, { log }) => {
  const { client, namespace } = played;
  for (const name of ['burrow', 'grass']) {
    if (await client.get({ resource: configMaps, namespace, name })) continue;
    await client.create(
      configMaps,
      { metadata: { name, namespace }, data: { mode: 'a' } },
      { query: { fieldManager: 'wombat-operator' } },
    );
    log(announced('ConfigMapCreated', `Created ConfigMap/${name} -n ${namespace} because it was missing`));
    played.made = (played.made ?? 0) + 1;
  }
  if (played.made > 2) log(announced('RoleUpdated', `Updated Role/digger -n ${namespace} because it changed`));
});

/**
 * It keeps two Services, and like library-go it overlooks the ports of one. The sweep changes their target port to 0, and
 * the server stores its default in place of that.
 */
const numbat = playedOperator('numbat', async ({ client, namespace }, { log }) => {
  const ports = [{ name: 'https', port: 443, targetPort: 1, protocol: 'TCP' }];
  const asItself = { query: { fieldManager: 'numbat-operator' } };
  for (const name of ['kept', 'overlooked']) {
    const ref = { resource: services, namespace, name };
    const existing = await client.get(ref);
    if (!existing) {
      await client.create(services, { metadata: { name, namespace }, spec: { ports } }, asItself);
      log(announced('ServiceCreated', `Created Service/${name} -n ${namespace} because it was missing`));
    } else if (name === 'kept' && existing.spec.ports[0].targetPort !== 1)
      await client.patch(ref, { spec: { ports } }, asItself);
  }
});

/** Like service-ca, it looks only at the certificate of its pair, and two of its controllers each make a new pair. */
const quoll = playedOperator('quoll', async ({ client, namespace }, { log }) => {
  const ref = { resource: configMaps, namespace, name: 'pair' };
  const asItself = { query: { fieldManager: 'quoll-operator' } };
  const newPair = () => ({ cert: randomUUID(), key: randomUUID() });
  const existing = await client.get(ref);
  if (!existing) {
    await client.create(configMaps, { metadata: { name: 'pair', namespace }, data: newPair() }, asItself);
    log(announced('ConfigMapCreated', `Created ConfigMap/pair -n ${namespace} because it was missing`));
  } else if (!existing.data?.cert) {
    await client.patch(ref, { data: newPair() }, asItself);
    await setTimeout(500);
    await client.patch(ref, { data: newPair() }, asItself);
  }
});

let lab;
before(async () => {
  lab = await testLab({ programs: { ...wombat.programs, ...numbat.programs, ...quoll.programs }, topology: 'single' });
});
after(() => lab?.stop());

test('a changed value inside an item of a list has to be reconciled, and a default of the server is no repair', async () => {
  await numbat.install(lab);
  const ended = await sweep([...lab.flags, ...CONFIRM, '--irreversible', '--only', 'ports'], { operator: 'numbat' });
  assertExit(ended, 1);
  assert.deepEqual(
    ended.failures,
    ['Service openshift-numbat/overlooked, change-item:spec.ports[0], heals-or-says-so'],
    ended.output,
  );
  assert.ok(ended.results.scenarios.some(({ object, verdict }) => object.endsWith('/kept') && verdict === 'passed'));
  const [{ cleanup, cleanupNotes }] = ended.failed;
  assert.equal(cleanup, 'repaired');
  assert.match(cleanupNotes.join(), /overlooked.*had not restored spec\.ports/);
  const undone = await lab.client.get({ resource: services, namespace: numbat.namespace, name: 'overlooked' });
  assert.equal(undone.spec.ports[0].targetPort, 1);
});

test('a late second repair of one case does not pass for a repair of the next', async () => {
  await quoll.install(lab);
  const ended = await sweep([...lab.flags, ...CONFIRM, '--irreversible', '--only', 'drop-key'], { operator: 'quoll' });
  assertExit(ended, 1);
  assert.deepEqual(ended.failures, ['ConfigMap openshift-quoll/pair, drop-key:key, heals-or-says-so'], ended.output);
});

test('a loop that outlasts the undo and a restart is blamed on no case, and the sweep goes on', async () => {
  await wombat.install(lab);
  const ended = await sweep([...lab.flags, ...CONFIRM, '--only', 'delete'], { operator: 'wombat' });
  assertExit(ended, 1);
  assert.deepEqual(ended.failures, ['Role openshift-wombat/digger, none, goes-quiet'], ended.output);

  assert.deepEqual(
    ended.results.scenarios.filter(({ law }) => !law).map(({ object, verdict }) => `${object} ${verdict}`),
    ['ConfigMap openshift-wombat/burrow passed', 'ConfigMap openshift-wombat/grass passed'],
  );
});
