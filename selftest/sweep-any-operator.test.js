import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { configMaps, services } from '../dist/helpers/kube/resources.js';
import { assertExit } from './support/cli.js';
import { announced } from './support/dumps.js';
import { playedOperator } from './support/played-operator.js';
import { sweep } from './support/sweep.js';
import { CONFIRM, testLab } from './support/test-lab.js';

/** It keeps two ConfigMaps. Its loop begins in the middle of a sweep, and no restart ends it. */
const wombat = playedOperator('wombat', async (played, { log }) => {
  const { client, namespace } = played;
  for (const name of ['burrow', 'grass']) {
    if (await client.get({ resource: configMaps, namespace, name })) continue;
    await client.create(configMaps, { metadata: { name, namespace }, data: { mode: 'a' } });
    log(announced('ConfigMapCreated', `Created ConfigMap/${name} -n ${namespace} because it was missing`));
    played.made = (played.made ?? 0) + 1;
  }
  if (played.made > 2) log(announced('RoleUpdated', `Updated Role/digger -n ${namespace} because it changed`));
});

/** It keeps two Services, and like library-go it overlooks the ports of one. */
const numbat = playedOperator('numbat', async ({ client, namespace }, { log }) => {
  const ports = [{ name: 'https', port: 443, targetPort: 8443, protocol: 'TCP' }];
  const asItself = { query: { fieldManager: 'numbat-operator' } };
  for (const name of ['kept', 'overlooked']) {
    const ref = { resource: services, namespace, name };
    const existing = await client.get(ref);
    if (!existing) {
      await client.create(services, { metadata: { name, namespace }, spec: { ports } }, asItself);
      log(announced('ServiceCreated', `Created Service/${name} -n ${namespace} because it was missing`));
    } else if (name === 'kept' && existing.spec.ports[0].targetPort !== 8443)
      await client.patch(ref, { spec: { ports } }, asItself);
  }
});

let lab;
before(async () => (lab = await testLab({ programs: { ...wombat.programs, ...numbat.programs }, topology: 'single' })));
after(() => lab?.stop());

test('a changed value inside an item of a list has to be put right', async () => {
  await numbat.install(lab);
  const ended = await sweep([...lab.flags, ...CONFIRM, '--irreversible', '--only', 'ports'], { operator: 'numbat' });
  assertExit(ended, 1);
  assert.deepEqual(
    ended.failures,
    ['Service openshift-numbat/overlooked, change-item:spec.ports[0], heals-or-says-so'],
    ended.output,
  );
  assert.ok(ended.results.scenarios.some(({ object, verdict }) => object.endsWith('/kept') && verdict === 'passed'));
  const undone = await lab.client.get({ resource: services, namespace: numbat.namespace, name: 'overlooked' });
  assert.equal(undone.spec.ports[0].targetPort, 8443);
});

test('a loop that outlasts the undo and a restart is blamed on no case, and the sweep goes on', async () => {
  await wombat.install(lab);
  const ended = await sweep([...lab.flags, ...CONFIRM, '--only', 'delete'], { operator: 'wombat' });
  assertExit(ended, 1);
  assert.deepEqual(ended.failures, ['Role openshift-wombat/digger, none, goes-quiet'], ended.output);
  assert.match(ended.failed[0].warnings[0], /first seen after a batch, and outlasted our undo and a restart/);
  assert.deepEqual(
    ended.results.scenarios.filter(({ law }) => !law).map(({ object, verdict }) => `${object} ${verdict}`),
    ['ConfigMap openshift-wombat/burrow passed', 'ConfigMap openshift-wombat/grass passed'],
  );
});
