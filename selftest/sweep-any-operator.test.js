import assert from 'node:assert/strict';
import { test } from 'node:test';
import { configMaps } from '../dist/helpers/kube/resources.js';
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

test('a loop that outlasts the undo and a restart is blamed on no case, and the sweep goes on', async (t) => {
  const lab = await testLab({ programs: wombat.programs, topology: 'single' });
  t.after(() => lab.stop());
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
